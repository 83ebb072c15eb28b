/* Trees grown and walked by the definition in docs/forest.md, slowly, for back ends to be held to.
 * Any thread may call these. */
#pragma once

#include "forest/backend.h"

/* One feature of a host matrix, as trees see it. */
float plain_feature(const hr_matrix *m, int64_t row, int64_t column);

/* Each row's weight in a tree; the caller frees them. */
int64_t *plain_weights(const hr_forest_plan *plan, int64_t number);

/* A tree of a plan whose matrix is on the host. */
hr_tree plain_tree(const hr_forest_plan *plan, int64_t number);
void plain_tree_free(hr_tree *tree);

/* Grows a tree and gives it to the queue, as a back end does. */
hr_status plain_deliver(const hr_forest_plan *plan, hr_tree_queue *queue, int64_t number);

/* The node that a row ends in, and its link. */
int64_t plain_walk(const hr_ensemble *trees, int64_t tree, const hr_matrix *m, int64_t row,
                   hr_link *leaf);
