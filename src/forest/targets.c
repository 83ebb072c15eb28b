/* Regression targets in fixed point, with as many bits as the sums over a tree's rows allow. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/order.h"
#include "forest/setup.h"

enum { SUM_BITS = 61, MOST_BITS = 52, N_SAMPLES = 1024 };

/* One output's targets. Rows of weight 0 take no part. */
typedef struct column {
    const double *targets, *weights;
    int64_t n_rows, stride;
} column;

static bool counts(const column *y, int64_t row) { return !y->weights || y->weights[row] > 0.0; }

static hr_status check_poisson(hr_context *ctx, const hr_data *data, const column *y, double high) {
    for (int64_t row = 0; row < y->n_rows; row++)
        if (y->targets[row * y->stride] < 0.0)
            return hr_fail(
                ctx, HR_ERR_DATA,
                "%s: the target %s is negative, which the criterion poisson does not allow",
                hr_target_place(data, row).text, hr_format_real(y->targets[row * y->stride]).text);
    if (high > 0.0) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA,
                   "every target is 0, and the criterion poisson needs a positive one");
}

/* The distinct targets of evenly spaced rows, rising. Those that differ only in their last bits, as
 * 0.3 and 0.1 + 0.2 do, are one. */
static int64_t sample_distinct(const column *y, double sample[N_SAMPLES]) {
    int64_t n = 0;
    for (int64_t row = 0; row < y->n_rows; row += hr_ceil_div(y->n_rows, N_SAMPLES))
        if (counts(y, row)) sample[n++] = y->targets[row * y->stride];
    qsort(sample, n, sizeof *sample, hr_by_double);
    int64_t n_distinct = n > 0;
    for (int64_t i = 1; i < n; i++)
        if (sample[i] - sample[n_distinct - 1] > 64 * DBL_EPSILON * fabs(sample[i]))
            sample[n_distinct++] = sample[i];
    return n_distinct;
}

static bool is_exact(hr_target_scale scale, double target) {
    const double offset = target - scale.centre;
    return rint(offset / scale.step) * scale.step == offset;
}

/* A few huge targets can leave too few bits for the rest: a thousand steps or fewer for some
 * quarter of the distinct ones. */
static void warn_if_coarse(hr_context *ctx, const column *y, hr_target_scale scale) {
    double sample[N_SAMPLES];
    const int64_t n = sample_distinct(y, sample);
    for (int64_t low = 0, high = hr_max(1, n / 4); high < n; low++, high++) {
        const double spread = sample[high] - sample[low];
        if (spread > 1000 * scale.step) continue;
        if (is_exact(scale, sample[low]) && is_exact(scale, sample[high])) continue;
        hr_warn(ctx, HR_WARN_DATA,
                "the target's range makes it round to steps of %.3g, though a quarter of its "
                "distinct values lie within %.3g; look for outliers, or take its logarithm",
                scale.step, spread);
        return;
    }
}

static hr_status fix_output(hr_context *ctx, const hr_training *training, int64_t output,
                            hr_forest_setup *setup) {
    const column y = {training->targets + output, setup->row_weights, training->data->matrix.n_rows,
                      training->n_outputs};
    const bool poisson = setup->plan.criterion == HR_POISSON;
    double low = INFINITY;
    double high = -INFINITY;
    for (int64_t row = 0; row < y.n_rows; row++) {
        const double target = y.targets[row * y.stride];
        if (counts(&y, row) && target < low) low = target;
        if (counts(&y, row) && target > high) high = target;
    }
    if (poisson) HR_CHECK(check_poisson(ctx, training->data, &y, high));
    if (fmax(-low, high) > DBL_MAX / INT32_MAX) /* Predictions add up the trees. */
        return hr_fail(ctx, HR_ERR_NUMERIC, "a target is as large as %g: scale them",
                       fmax(-low, high));

    /* The point of the range nearest to 0, and a step that is a power of two, keep whole targets
     * exact. */
    const double centre = poisson || (low <= 0.0 && high >= 0.0) ? 0.0 : low > 0.0 ? low : high;
    int span_bits = 0;
    int weight_bits = 0;
    frexp(fmax(fmax(high - centre, centre - low), DBL_MIN), &span_bits);
    frexp((double)setup->most_weight, &weight_bits);
    const int exponent =
        (int)hr_max(span_bits - hr_min(SUM_BITS - weight_bits, MOST_BITS), DBL_MIN_EXP);
    const double step = ldexp(1.0, exponent);
#pragma omp parallel for num_threads(hr_threads_for(ctx, y.n_rows))
    for (int64_t row = 0; row < y.n_rows; row++)
        setup->targets[row * y.stride + output] =
            counts(&y, row) ? llrint((y.targets[row * y.stride] - centre) / step) : 0;
    setup->scales[output] = (hr_target_scale){.centre = centre, .step = step};
    setup->unit_exponent = output == 0 ? exponent : (int)hr_max(setup->unit_exponent, exponent);
    warn_if_coarse(ctx, &y, setup->scales[output]);
    return HR_OK;
}

hr_status hr_forest_fix_targets(hr_context *ctx, const hr_training *training,
                                hr_forest_setup *setup) {
    enum { LEAST_EXPONENT = -500 }; /* Far below any effect, and far above denormal numbers. */
    const int64_t m = training->n_outputs;
    HR_CHECK(HR_ALLOC(ctx, &setup->targets, training->data->matrix.n_rows * m));
    HR_CHECK(HR_ALLOC(ctx, &setup->scales, m));
    for (int64_t o = 0; o < m; o++) HR_CHECK(fix_output(ctx, training, o, setup));

    const int power = setup->plan.criterion == HR_SQUARED_ERROR ? 2 : 1;
    for (int64_t o = 0; o < m; o++) {
        const int exponent = power * (ilogb(setup->scales[o].step) - setup->unit_exponent);
        setup->scales[o].emphasis = ldexp(1.0, (int)hr_max(exponent, LEAST_EXPONENT));
    }
    setup->plan.targets = setup->targets;
    setup->plan.scales = setup->scales;
    return HR_OK;
}
