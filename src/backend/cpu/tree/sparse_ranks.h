/* The ranks of a sparse matrix's non-zeros, column by column. The columns that have any are
 * numbered from 0 as lists, so that memory follows the entries whatever the width. */
#pragma once

#include "backend/cpu/tree/rank.h"
#include "data/column_table.h"

typedef struct hr_sparse_ranks {
    hr_column_table table; /* For each column, its list plus one. */
    hr_used_columns used;  /* For each list, its column. */

    int64_t *starts;           /* Of each list's entries, and then their end. */
    int32_t *rows;             /* They rise within a list. */
    hr_rank_cell *cells;       /* Their ranks. */
    uint32_t *zeros, *missing; /* For each list, the ranks of those. */
    float *values;             /* See hr_sparse_ranks_values(). */

    int64_t *row_starts; /* The other way round: for each row, the lists that it is in. */
    int32_t *row_lists;
} hr_sparse_ranks;

/* Ranks a CSR matrix. Returns HR_ERR_NUMERIC if a value is infinite as a float. The caller clears
 * `ranks`, also on failure. */
hr_status hr_sparse_ranks_new(hr_context *ctx, const hr_matrix *m, hr_sparse_ranks *ranks);
void hr_sparse_ranks_clear(hr_context *ctx, hr_sparse_ranks *ranks);

/* A column's list, or -1 if it is all zeros. */
static inline int64_t hr_sparse_ranks_list(const hr_sparse_ranks *ranks, int64_t column) {
    return hr_column_number(&ranks->table, column) - 1;
}

/* The value of each rank. A list has room for those of its entries, zero and the missing one. */
static inline float *hr_sparse_ranks_values(const hr_sparse_ranks *ranks, int64_t list) {
    return ranks->values + ranks->starts[list] + 2 * list;
}
