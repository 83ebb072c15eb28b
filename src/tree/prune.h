/* Pruning a grown tree by the gains of its splits. */
#pragma once

#include "tree/grove.h"

typedef struct hr_pruning {
    /* The splits that best-first growth would have made by the time it had so many leaves stay:
     * always the open one of the highest gain, or the earliest of equals. */
    int64_t max_leaves;
    /* Of those, the smallest subtree stays that maximises its gains less this cost for each split
     * (Breiman et al., 1984). 0 keeps them all. */
    double split_cost;
} hr_pruning;

/* Replaces `*tree` by a pruned one in `grove`. A new leaf is the mean, by cover, of the leaves that
 * it replaces. `shape` gives the columns, outputs and classes. Threads may prune side by side. */
hr_status hr_tree_prune(hr_context *ctx, const hr_ensemble *shape, hr_pruning pruning,
                        hr_grove *grove, hr_tree *tree);
