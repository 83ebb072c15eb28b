/* A quantile of a leaf's residuals, from their integer weights in bins an eighth of an octave wide.
 * A leaf takes only a step towards it, so that is exact enough. Valid as C17 and as CUDA. */
#pragma once

#include "boost/node.h"

enum {
    HR_RESIDUAL_BINS = 1024,
    HR_RESIDUAL_ZERO = HR_RESIDUAL_BINS / 2,
    HR_RESIDUAL_NODES = 64, /* That a back end weighs at once. */
    HR_RESIDUAL_SHIFT = 20,
    HR_RESIDUAL_FLOOR = (127 - 32) << 3 /* The upper bits of 2^-32. */
};

HR_HD int hr_residual_bin(float residual) {
    const int64_t upper = hr_float_bits(fabsf(residual)) >> HR_RESIDUAL_SHIFT;
    const int size = (int)hr_min(hr_max(upper - HR_RESIDUAL_FLOOR, 0), HR_RESIDUAL_ZERO - 1);
    return HR_RESIDUAL_ZERO + (residual < 0.0F ? -size : size);
}

/* Takes the end of the quantile's bin that is nearer to 0, and keeps within the leaf's bounds. */
HR_HD float hr_quantile_value(const hr_boost_plan *plan, const hr_tree_rule *rule,
                              const hr_bud *bud, const int64_t *weights) {
    int bin = 0;
    for (int64_t below = weights[0]; (double)below < bud->sums.h * plan->quantile;)
        below += weights[++bin];
    const int size = bin < HR_RESIDUAL_ZERO ? HR_RESIDUAL_ZERO - bin : bin - HR_RESIDUAL_ZERO;
    const float edge = hr_bits_float((uint32_t)(size + HR_RESIDUAL_FLOOR) << HR_RESIDUAL_SHIFT);
    const double value =
        bin == 0 || size == 0 ? 0.0 : (bin < HR_RESIDUAL_ZERO ? -edge : edge) * plan->step;
    return (float)fmin(fmax(value, bud->low * rule->value_unit), bud->high * rule->value_unit);
}
