/* What held-out rows say of a booster's errors. */
#include "boost/calibration.h"

#include "boost/intervals.h"
#include "boost/temperature.h"
#include "core/memory.h"

hr_status hr_boost_calibrate(hr_context *ctx, const hr_booster *booster, const hr_held_out *rows,
                             hr_arrays *arrays) {
    double largest = rows->weights ? 0.0 : 1.0;
    for (int64_t row = 0; rows->weights && row < rows->n_rows; row++)
        if (rows->weights[row] > largest) largest = rows->weights[row];
    if (rows->n_rows == 0 || largest == 0.0 || booster->loss == HR_LOSS_LISTNET) return HR_OK;

    /* Only the weights' ratios count, and their squares must not overflow. */
    double *weights = NULL;
    HR_CHECK(HR_ALLOC(ctx, &weights, rows->n_rows));
    for (int64_t row = 0; row < rows->n_rows; row++)
        weights[row] = rows->weights ? rows->weights[row] / largest : 1.0;
    hr_held_out scaled = *rows;
    scaled.weights = weights;
    const hr_status status = rows->class_starts ? hr_temperatures_fit(ctx, booster, &scaled, arrays)
                                                : hr_intervals_fit(ctx, booster, &scaled, arrays);
    hr_free(ctx, weights);
    return status;
}
