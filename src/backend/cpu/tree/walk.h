/* Taking rows down trees, many walks at once. Each function stores the node that a walk ends in. */
#pragma once

#include "tree/backend.h"

enum { HR_MOST_WALKS = 256, HR_SIEVE_BITS = 1 << 14 };

/* Rows of `n_cols` floats, one after another. */
typedef struct hr_float_rows {
    const float *values;
    int64_t n_rows;
    bool has_missing;
} hr_float_rows;

/* A row of a CSR matrix. Most of the columns that it lacks are known by a clear bit. */
typedef struct hr_sieved_row {
    const hr_matrix *matrix;
    hr_span entries;
    uint64_t sieve[HR_SIEVE_BITS / 64]; /* Bit column % HR_SIEVE_BITS of each entry is set. */
} hr_sieved_row;

/* Returns false if a value of the row is infinite as a float. */
bool hr_sieve_row(const hr_matrix *m, int64_t row, hr_sieved_row *sieved);

/* Up to HR_MOST_WALKS rows through one tree. */
void hr_walk_rows(const hr_ensemble *trees, int64_t tree, hr_float_rows rows, uint32_t *nodes);

/* One row through up to HR_MOST_WALKS trees. */
void hr_walk_trees(const hr_ensemble *trees, hr_span range, const float *row, uint32_t *nodes);
void hr_walk_trees_sparse(const hr_ensemble *trees, hr_span range, const hr_sieved_row *row,
                          uint32_t *nodes);

/* The link of a tree's node. */
static inline hr_link hr_node_link(const hr_ensemble *trees, int64_t tree, uint32_t node) {
    if (node == 0) return trees->roots[tree];
    return trees->splits[trees->starts[tree].split + (node - 1) / 2].child[(node - 1) % 2];
}
