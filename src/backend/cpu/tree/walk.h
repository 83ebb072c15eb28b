/* Taking dense rows down trees, many walks at once. */
#pragma once

#include "tree/backend.h"

enum { HR_MOST_WALKS = 64 };

/* Where a walk ends: its leaf's link or, if that is wanted, the number of its node. */
typedef int32_t hr_walk_end;

static inline hr_walk_end hr_end_of(bool wants_nodes, int64_t node, hr_link leaf) {
    return wants_nodes ? (hr_walk_end)node : leaf;
}

/* Rows of `n_cols` floats, one after another, and a list of those that are to be walked. */
typedef struct hr_float_rows {
    const float *values;
    const uint32_t *listed;
    int64_t n_listed;
    bool has_missing, wants_nodes;
    const uint64_t *masks; /* With categorical columns, the tree's: see masks.h. */
} hr_float_rows;

/* How many numbers of scratch the next needs. */
int64_t hr_walk_scratch(int64_t n_listed);

/* The listed rows through one tree. Each end is stored at its row's number. */
void hr_walk_rows(const hr_ensemble *trees, int64_t tree, hr_float_rows rows, uint32_t *scratch,
                  hr_walk_end *ends);

/* One row, not recoded, through up to HR_MOST_WALKS trees. */
void hr_walk_trees(const hr_ensemble *trees, hr_span range, const float *row, bool wants_nodes,
                   hr_walk_end *ends);
