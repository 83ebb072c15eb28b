/* Whether the categories of a column differ by more than chance, by an analysis of variance.
 *
 * Ordering many small categories by their means fits noise so well that such a column would win
 * most splits. So a node trusts the means only with evidence, and otherwise takes a random order.
 */
#pragma once

#include "forest/score.h"

/* Sums over a node's rows, each counted once, of values that are measured from the first row's. */
typedef struct hr_scatter {
    int64_t n_rows, n_categories, sum;
    double squares, squares_of_means;
} hr_scatter;

static inline void hr_scatter_add_row(hr_scatter *s, int64_t value) {
    s->squares += hr_mul((double)value, (double)value);
}

static inline void hr_scatter_add_category(hr_scatter *s, int64_t sum, int64_t n_rows) {
    s->n_rows += n_rows;
    s->n_categories++;
    s->sum += sum;
    s->squares_of_means += hr_mul((double)sum, hr_mean(sum, n_rows));
}

/* The share of the variance that lies between the categories, or 0 if chance could explain it.
 * For noise, the ratio of the two variances is about 1, and scatters by 1 / sqrt(degrees of
 * freedom). The margin is wide because every node tests again; it was set on held-out scores. */
static inline double hr_category_evidence(hr_scatter s) {
    if (s.n_categories < 2 || s.n_categories == s.n_rows) return 0.0;
    const double between = s.squares_of_means - hr_mul((double)s.sum, hr_mean(s.sum, s.n_rows));
    const double within = fmax(0.0, s.squares - s.squares_of_means);
    const double free_between = (double)(s.n_categories - 1);
    const double free_within = (double)(s.n_rows - s.n_categories);
    const double least_ratio = 1.0 + 20.0 / sqrt(fmin(free_between, free_within));
    const bool evident = between / free_between > hr_mul(least_ratio, within / free_within);
    return evident ? between / (between + within) : 0.0;
}
