/* Taking dense rows down trees, many walks at once. Each function stores the node that a walk ends
 * in. */
#pragma once

#include "tree/backend.h"

enum { HR_MOST_WALKS = 64 };

/* Rows of `n_cols` floats, one after another. */
typedef struct hr_float_rows {
    const float *values;
    int64_t n_rows;
    bool has_missing;
    const uint64_t *masks; /* With categorical columns, the tree's: see masks.h. */
} hr_float_rows;

/* Up to HR_MOST_WALKS rows through one tree. */
void hr_walk_rows(const hr_ensemble *trees, int64_t tree, hr_float_rows rows, uint32_t *nodes);

/* One row, not recoded, through up to HR_MOST_WALKS trees. */
void hr_walk_trees(const hr_ensemble *trees, hr_span range, const float *row, uint32_t *nodes);

/* The link of a tree's node. */
static inline hr_link hr_node_link(const hr_ensemble *trees, int64_t tree, uint32_t node) {
    if (node == 0) return trees->roots[tree];
    return trees->splits[trees->starts[tree].split + (node - 1) / 2].child[(node - 1) % 2];
}
