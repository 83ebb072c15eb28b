/* How good a cut is, and what a node stores. Valid as C17 and as CUDA.
 *
 * Whatever is summed over rows or classes is an integer, and a score is a fixed formula of those
 * sums. So a back end may reach the sums in any way, and may skip a cut that provably loses. */
#pragma once

#include <float.h>
#include <math.h>

#include "forest/plan.h"
#include "tree/exact.h"

/* Below every score. */
#define HR_NO_SCORE (-DBL_MAX)

enum { HR_ENTROPY_BITS = 26 };

/* Some rows, as one output sees them. With w a row's weight and q its target, `sum` is
 *   gini, entropy            the sum over the classes of hr_class_term(the class's weight)
 *   squared error, poisson   the sum of w q
 *   absolute error           the sum of w |q - m|, where m is any weighted median of q. */
typedef struct hr_side {
    int64_t weight, sum;
} hr_side;

/* c log2 c in fixed point. */
HR_HD int64_t hr_entropy_term(int64_t c) {
    if (c < 2) return 0;
    return (int64_t)hr_mul((double)(c << HR_ENTROPY_BITS), hr_log2((double)c));
}

HR_HD int64_t hr_class_term(hr_criterion criterion, int64_t weight) {
    return criterion == HR_GINI ? weight * weight : hr_entropy_term(weight);
}

HR_HD double hr_mean(int64_t sum, int64_t weight) { return (double)sum / (double)weight; }

HR_HD double hr_poisson_term(hr_side side) {
    return hr_mul((double)side.sum, hr_log2(hr_mean(side.sum, side.weight)));
}

HR_HD double hr_gini_score(double sum_left, double w_left, double sum_right, double w_right) {
    return (hr_mul(sum_left, w_right) + hr_mul(sum_right, w_left)) / hr_mul(w_left, w_right);
}

/* The score of a cut for one output; higher is better. Both sides have weight. */
HR_HD double hr_cut_score(hr_criterion criterion, hr_side left, hr_side right) {
    const double w_left = (double)left.weight;
    const double w_right = (double)right.weight;
    const double across_left = hr_mul((double)left.sum, w_right);
    const double across_right = hr_mul((double)right.sum, w_left);
    switch (criterion) {
    case HR_GINI: return hr_gini_score((double)left.sum, w_left, (double)right.sum, w_right);
    case HR_ENTROPY:
        return (double)(left.sum - hr_entropy_term(left.weight) + right.sum -
                        hr_entropy_term(right.weight));
    case HR_SQUARED_ERROR: /* From the difference of the means, so a common offset cancels. */
        return hr_mul(across_left - across_right, across_left - across_right) /
               hr_mul(w_left, w_right);
    case HR_POISSON:
        if (left.sum == 0 || right.sum == 0) return HR_NO_SCORE;
        return hr_poisson_term(left) + hr_poisson_term(right);
    default: return (double)-(left.sum + right.sum);
    }
}

/* The score of a cut that would gain nothing, in a node that has a cut. */
HR_HD double hr_node_score(hr_criterion criterion, hr_side node) {
    switch (criterion) {
    case HR_GINI: return hr_mean(node.sum, node.weight);
    case HR_ENTROPY: return (double)(node.sum - hr_entropy_term(node.weight));
    case HR_SQUARED_ERROR: return 0.0;
    case HR_POISSON: return hr_poisson_term(node);
    default: return (double)-node.sum;
    }
}

/* Adds the next output's score to a total that starts at 0. Classes have an emphasis of 1. */
HR_HD double hr_add_score(double total, double emphasis, double score) {
    if (total == HR_NO_SCORE || score == HR_NO_SCORE) return HR_NO_SCORE;
    return total + hr_mul(emphasis, score);
}

/* A split's gain: in proportion to the impurity that it takes out of the whole tree. */
HR_HD float hr_gain(hr_criterion criterion, double cut_score, double node_score,
                    int64_t node_weight, int64_t root_weight) {
    const int64_t divisor = criterion == HR_SQUARED_ERROR ? node_weight * root_weight : root_weight;
    const double gain = (cut_score - node_score) / (double)divisor;
    return gain < FLT_MIN ? 0.0F : (float)gain;
}

HR_HD int64_t hr_min_leaf_weight(double min_leaf_share, int64_t root_weight) {
    return (int64_t)ceil(hr_mul(min_leaf_share, (double)root_weight));
}

HR_HD float hr_cover(double cover_unit, int64_t weight) {
    return (float)hr_mul(cover_unit, (double)weight);
}

/* A leaf's value, from the hr_mean() or the median of its targets. */
HR_HD double hr_leaf_value(hr_target_scale scale, double level) {
    return scale.centre + hr_mul(level, scale.step);
}

/* Halfway between two medians, or two levels. */
HR_HD double hr_midway(double a, double b) { return hr_mul(a + b, 0.5); }
