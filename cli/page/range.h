/* The values that a scale spans. */
#pragma once

#include <math.h>

typedef struct range {
    double low, high;
} range;

#define EMPTY_RANGE ((range){INFINITY, -INFINITY})

static inline void range_include(range *r, double value) {
    if (isfinite(value)) *r = (range){fmin(r->low, value), fmax(r->high, value)};
}

/* From 0 at the low end to 1 at the high one; the middle if they meet. Halves cannot overflow. */
static inline double range_share(range r, double value) {
    const double half_span = r.high / 2 - r.low / 2;
    return half_span > 0.0 ? (value / 2 - r.low / 2) / half_span : 0.5;
}
