/* Applying max_leaf_nodes and ccp_alpha to grown trees. */
#pragma once

#include "forest/setup.h"

static inline bool hr_forest_is_trimmed(const hr_forest_setup *setup) {
    return setup->pruning.max_leaves < INT64_MAX || setup->pruning.split_cost > 0.0;
}

/* Prunes the first `n_trees` of a grove, whose first has the number `first`. With absolute error
 * the plan's matrix must be on the host. */
hr_status hr_forest_trim(hr_context *ctx, const hr_forest_setup *setup, int64_t first,
                         int64_t n_trees, hr_grove *grove);
