/* The rows of a problem, listed class by class. */
#pragma once

#include "select/problem.h"

/* Stratum s is rows[starts[s]] to rows[starts[s + 1] - 1]. Classes are in the order of their first
 * rows. Rows of weight 0 come last as a stratum of their own, so that they move no others. */
typedef struct hr_strata {
    int64_t n;
    int64_t *rows, *starts;
} hr_strata;

/* Without `by_class` all rows with weight are one stratum. Rows ascend within each. The caller
 * clears `strata`, also on failure. */
hr_status hr_strata_find(hr_context *ctx, const hr_problem *problem, bool by_class,
                         hr_strata *strata);
void hr_strata_clear(hr_context *ctx, hr_strata *strata);

/* Puts the rows of each stratum in a random order. */
void hr_strata_shuffle(const hr_strata *strata, uint64_t key);

static inline int64_t hr_stratum_size(const hr_strata *strata, int64_t s) {
    return strata->starts[s + 1] - strata->starts[s];
}
