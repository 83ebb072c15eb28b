/* Applying max_leaf_nodes and ccp_alpha to grown trees. */
#pragma once

#include "forest/setup.h"

static inline bool hr_forest_is_trimmed(const hr_forest_setup *setup) {
    return setup->pruning.max_leaves < INT64_MAX || setup->pruning.split_cost > 0.0;
}

/* Replaces `*tree`, which has that number, by a pruned one in `grove`. Threads may do so side by
 * side. With absolute error the plan's matrix must be on the host. */
hr_status hr_forest_trim(hr_context *ctx, const hr_forest_setup *setup, int64_t number,
                         hr_grove *grove, hr_tree *tree);
