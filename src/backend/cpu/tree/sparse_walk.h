/* Taking a block of very sparse rows down a tree together. */
#pragma once

#include "backend/cpu/tree/walk.h"

enum { HR_SPARSE_BLOCK_ROWS = 64 };

/* Rows of a CSR matrix. A set of them has a bit for each. */
typedef struct hr_sparse_block {
    const hr_matrix *matrix;
    hr_span rows;
    /* For each column modulo `n_slots`, a power of two: the rows that have an entry there. */
    uint64_t *slots;
    int64_t n_slots;
} hr_sparse_block;

/* A good number of slots for the blocks of a matrix. */
int64_t hr_sparse_block_slots(const hr_matrix *m);

/* Fills in the slots. Returns false if a value is infinite as a float. */
bool hr_sparse_block_read(const hr_sparse_block *block);

/* Stores where each row ends. */
void hr_sparse_block_walk(const hr_sparse_block *block, const hr_ensemble *trees, int64_t tree,
                          bool wants_nodes, hr_walk_end *ends);
