/* How a regression's errors are spread. */
#include "select/residuals.h"

#include <math.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/random.h"
#include "model/targets.h"

enum { MOST_POINTS = 1000, N_BINS = 40 };

/* Every set of rows with weight is as likely as any other (Knuth's selection sampling). */
static hr_status add_points(hr_context *ctx, const hr_data *data, const double *targets,
                            const double *predicted, hr_arrays *curves) {
    int64_t n_left = 0;
    for (int64_t row = 0; row < data->matrix.n_rows; row++) n_left += hr_row_weight(data, row) > 0;
    int64_t n_wanted = hr_min(n_left, MOST_POINTS);
    double *points = NULL;
    HR_CHECK(hr_arrays_add(ctx, curves, "points", HR_F64, HR_MATRIX(n_wanted, 3), &points));
    for (int64_t row = 0; n_wanted > 0; row++) {
        if (hr_row_weight(data, row) == 0.0) continue;
        if ((int64_t)hr_random_below(hr_random(0, row), n_left--) >= n_wanted) continue;
        *points++ = predicted[row];
        *points++ = targets[row];
        *points++ = targets[row] - predicted[row];
        n_wanted--;
    }
    return HR_OK;
}

static hr_status add_histogram(hr_context *ctx, const hr_data *data, const double *targets,
                               const double *predicted, hr_arrays *curves) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        if (hr_row_weight(data, row) == 0.0) continue;
        low = fmin(low, targets[row] - predicted[row]);
        high = fmax(high, targets[row] - predicted[row]);
    }
    if (!isfinite(high - low))
        return hr_fail(ctx, HR_ERR_NUMERIC, "the residuals overflow: scale the targets");
    if (low == high) {
        const double half = fmax(0.5, fabs(low) / 1024);
        low -= half;
        high += half;
    }
    double *edges = NULL;
    double *weights = NULL;
    HR_CHECK(hr_arrays_add(ctx, curves, "residual_edges", HR_F64, HR_VECTOR(N_BINS + 1), &edges));
    HR_CHECK(hr_arrays_add(ctx, curves, "residual_weights", HR_F64, HR_VECTOR(N_BINS), &weights));
    for (int b = 0; b <= N_BINS; b++) edges[b] = low + (high - low) / N_BINS * b;
    memset(weights, 0, N_BINS * sizeof *weights);
    for (int64_t row = 0; row < data->matrix.n_rows; row++) {
        const double place = (targets[row] - predicted[row] - low) / (high - low) * N_BINS;
        weights[(int)fmin(fmax(place, 0.0), N_BINS - 1)] += hr_row_weight(data, row);
    }
    return HR_OK;
}

hr_status hr_residuals_add(hr_context *ctx, const hr_model *model, const hr_data *data,
                           hr_arrays *curves) {
    hr_status status = HR_OK;
    const double *targets = NULL;
    double *predicted = NULL;
    HR_TRY(hr_target_numbers(ctx, data, 1, &targets));
    HR_TRY(HR_ALLOC(ctx, &predicted, data->matrix.n_rows));
    HR_TRY(hr_model_predict(ctx, model, data, predicted));
    HR_TRY(add_points(ctx, data, targets, predicted, curves));
    status = add_histogram(ctx, data, targets, predicted, curves);
done:
    hr_free(ctx, predicted);
    return status;
}
