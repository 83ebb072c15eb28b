/* Growing the trees of a forest with a crew of workers. */
#pragma once

#include "core/crew.h"
#include "forest/setup.h"
#include "io/journal.h"
#include "tree/grove.h"

typedef struct hr_growth {
    const hr_forest_plan *plan;
    const hr_forest_setup *trimming; /* If trees are to be pruned as they arrive; else NULL. */
    int64_t first;                   /* The number of the grove's first tree. */
    hr_cost cost;
    hr_journal *journal; /* That gets each new tree, or NULL. */

    /* The result: all of the grove's trees or, past the deadline, at least its first. */
    int64_t n_grown;
    int64_t per_worker[HR_MAX_WORKERS]; /* Of this rank. */
} hr_growth;

/* Grows the trees that the grove lacks, together with any other ranks.
 * A worker's failure is a warning if others finish its trees, and otherwise the result. */
hr_status hr_forest_grow(hr_context *ctx, const hr_crew *crew, hr_growth *growth, hr_grove *grove);

/* Rough times for so many trees. */
hr_cost hr_forest_cost(const hr_forest_plan *plan, int64_t n_trees);
