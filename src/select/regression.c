/* Weighted means of errors, and their share of the target's variance. */
#include "select/regression.h"

#include <math.h>

#include "select/metrics.h"

enum { WEIGHT, OFFSET, SPREAD, ABSOLUTE_ERROR, SQUARED_ERROR, N_SUMS };

/* Weighted sums over all ranks. OFFSET and SPREAD are of the target less `centre`, and its square.
 */
static hr_status sum_rows(hr_context *ctx, const hr_collective *collective, const hr_data *data,
                          const double *predicted, double centre, double *sums) {
    for (int i = 0; i < N_SUMS; i++) sums[i] = 0.0;
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double weight = hr_row_weight(data, row);
        if (weight == 0.0) continue;
        const double offset = data->target.numbers[row] - centre;
        const double error = data->target.numbers[row] - predicted[row];
        sums[WEIGHT] += weight;
        sums[OFFSET] += weight * offset;
        sums[SPREAD] += weight * offset * offset;
        sums[ABSOLUTE_ERROR] += weight * fabs(error);
        sums[SQUARED_ERROR] += weight * error * error;
    }
    return collective->sum(ctx, sums, N_SUMS);
}

hr_status hr_score_values(hr_context *ctx, const hr_collective *collective, const hr_data *data,
                          const double *predicted, hr_arrays *scores) {
    /* The first pass finds the mean and the second removes its rounding, so that in the third a
     * constant target has a spread of exactly 0. */
    double sums[N_SUMS];
    double mean = 0.0;
    for (int pass = 0; pass < 3; pass++) {
        HR_CHECK(sum_rows(ctx, collective, data, predicted, mean, sums));
        HR_CHECK(hr_check_total_weight(ctx, sums[WEIGHT]));
        mean += sums[OFFSET] / sums[WEIGHT];
    }
    if (!isfinite(sums[SPREAD]) || !isfinite(sums[SQUARED_ERROR]))
        return hr_fail(ctx, HR_ERR_NUMERIC, "the squares of the targets overflow: scale them");

    const double r2 = sums[SPREAD] > 0.0 ? 1.0 - sums[SQUARED_ERROR] / sums[SPREAD]
                                         : (double)(sums[SQUARED_ERROR] == 0.0);
    HR_CHECK(hr_put_score(ctx, scores, "rmse", sqrt(sums[SQUARED_ERROR] / sums[WEIGHT])));
    HR_CHECK(hr_put_score(ctx, scores, "mae", sums[ABSOLUTE_ERROR] / sums[WEIGHT]));
    return hr_put_score(ctx, scores, "r2", r2);
}
