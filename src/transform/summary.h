/* What the rows that have weight hold in a column. */
#pragma once

#include "data/data.h"
#include "transform/feature.h"

/* Of the finite values. Without any, `weight` is 0 and the rest means nothing. */
typedef struct hr_summary {
    double weight, mean, squares, least, most;
    bool has_gaps;
} hr_summary;

#define HR_EMPTY_SUMMARY ((hr_summary){.least = INFINITY, .most = -INFINITY})

/* Welford's update, which loses nothing where the mean dwarfs the spread, as that of dates does. */
static inline void hr_summary_add(hr_summary *s, const hr_data *data, int64_t row, double value) {
    if (!hr_row_counts(data, row)) return;
    s->has_gaps |= isnan(value) != 0;
    if (!isfinite(value)) return;
    const double weight = hr_row_weight(data, row);
    const double offset = value - s->mean;
    s->weight += weight;
    s->mean += offset * (weight / s->weight);
    s->squares += weight * offset * (value - s->mean);
    s->least = value < s->least ? value : s->least;
    s->most = value > s->most ? value : s->most;
}

/* The standard deviation, or 1 where dividing by it would be meaningless. */
static inline double hr_summary_spread(const hr_summary *s) {
    const double spread = sqrt(s->squares / s->weight);
    return s->most > s->least && spread != 0.0 ? spread : 1.0;
}

/* Adds the summary of other rows (Chan, Golub and LeVeque, 1979). */
static inline void hr_summary_join(hr_summary *s, const hr_summary *other) {
    s->has_gaps |= other->has_gaps;
    if (other->weight == 0.0) return;
    const double offset = other->mean - s->mean;
    const double share = other->weight / (s->weight + other->weight);
    s->squares += other->squares + s->weight * share * offset * offset;
    s->mean += offset * share;
    s->weight += other->weight;
    s->least = fmin(s->least, other->least);
    s->most = fmax(s->most, other->most);
}
