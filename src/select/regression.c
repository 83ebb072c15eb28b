/* Weighted means of errors, and their share of the target's variance. */
#include "select/regression.h"

#include "core/ranks.h"

#include <math.h>

#include "core/unit.h"
#include "select/total_weight.h"

enum { WEIGHT, OFFSET, SPREAD, ABSOLUTE_ERROR, SQUARED_ERROR, N_SUMS };

typedef struct units {
    double target, error;
} units;

/* Units that all ranks share, from the summed sizes of the targets and of the errors. */
static hr_status find_units(hr_context *ctx, const hr_data *data, const double *predicted,
                            units *unit) {
    double sizes[2] = {0.0, 0.0};
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        if (hr_row_weight(data, row) == 0.0) continue;
        sizes[0] += fabs(data->target.numbers[row]);
        sizes[1] += fabs(data->target.numbers[row] - predicted[row]);
    }
    HR_CHECK(hr_ranks_sum(ctx, sizes, HR_COUNT_OF(sizes)));
    if (!isfinite(sizes[0]) || !isfinite(sizes[1]))
        return hr_fail(ctx, HR_ERR_NUMERIC, "the sums of the targets overflow: scale them");
    *unit = (units){hr_unit_for(sizes[0]), hr_unit_for(sizes[1])};
    return HR_OK;
}

/* Weighted sums over all ranks, in those units. OFFSET and SPREAD are of the target less `centre`,
 * and its square. */
static hr_status sum_rows(hr_context *ctx, const hr_data *data, const double *predicted, units unit,
                          double centre, double *sums) {
    for (int i = 0; i < N_SUMS; i++) sums[i] = 0.0;
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double weight = hr_row_weight(data, row);
        if (weight == 0.0) continue;
        const double offset = data->target.numbers[row] / unit.target - centre;
        const double error = (data->target.numbers[row] - predicted[row]) / unit.error;
        sums[WEIGHT] += weight;
        sums[OFFSET] += weight * offset;
        sums[SPREAD] += weight * offset * offset;
        sums[ABSOLUTE_ERROR] += weight * fabs(error);
        sums[SQUARED_ERROR] += weight * error * error;
    }
    return hr_ranks_sum(ctx, sums, N_SUMS);
}

hr_status hr_score_values(hr_context *ctx, const hr_data *data, const double *predicted,
                          hr_arrays *scores) {
    units unit = {0};
    HR_CHECK(find_units(ctx, data, predicted, &unit));

    /* The first pass finds the mean and the second removes its rounding, so that in the third a
     * constant target has a spread of exactly 0. */
    double sums[N_SUMS];
    double mean = 0.0;
    for (int pass = 0; pass < 3; pass++) {
        HR_CHECK(sum_rows(ctx, data, predicted, unit, mean, sums));
        HR_CHECK(hr_check_total_weight(ctx, sums[WEIGHT]));
        mean += sums[OFFSET] / sums[WEIGHT];
    }
    if (!isfinite(sums[SPREAD]) || !isfinite(sums[SQUARED_ERROR]))
        return hr_fail(ctx, HR_ERR_NUMERIC, "the weighted sums overflow: scale the weights");

    const int exponent = 2 * (ilogb(unit.error) - ilogb(unit.target));
    const double r2 = sums[SPREAD] > 0.0 ? 1.0 - ldexp(sums[SQUARED_ERROR] / sums[SPREAD], exponent)
                                         : (double)(sums[SQUARED_ERROR] == 0.0);
    HR_CHECK(hr_arrays_put_real(ctx, scores, "rmse",
                                sqrt(sums[SQUARED_ERROR] / sums[WEIGHT]) * unit.error));
    HR_CHECK(
        hr_arrays_put_real(ctx, scores, "mae", sums[ABSOLUTE_ERROR] / sums[WEIGHT] * unit.error));
    return hr_arrays_put_real(ctx, scores, "r2", r2);
}
