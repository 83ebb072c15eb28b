/* The rank of every cell of a matrix, in the narrowest type that its column allows.
 *
 * Many rows are read fastest from a column, and a few from a second copy that is stored by rows,
 * where they stay in the cache for all of the columns and for all of the nodes below. */
#pragma once

#include "backend/cpu/tree/sort.h"
#include "data/matrix.h"

typedef struct hr_dense_column {
    float *values; /* Of each rank. The ranks share this allocation. */
    void *ranks;
    int64_t offset; /* Within a row of the second copy. */
    uint32_t missing;
    int32_t width; /* Of a rank: 1, 2 or 4 bytes. */
} hr_dense_column;

typedef struct hr_dense_ranks {
    int64_t n_rows, n_cols;
    hr_dense_column *columns;
    char *by_rows; /* NULL if there is no second copy. */
    int64_t row_bytes;
    int64_t few_rows; /* Up to so many are read from it. */
} hr_dense_ranks;

/* Ranks a host matrix. Returns HR_ERR_NUMERIC if a value is infinite as a float. The caller clears
 * `ranks`, also on failure. */
hr_status hr_dense_ranks_new(hr_context *ctx, const hr_matrix *m, hr_dense_ranks *ranks);
void hr_dense_ranks_clear(hr_context *ctx, hr_dense_ranks *ranks);

/* The size of the second copy, or 0 if that would gain nothing; and the making of it. */
int64_t hr_dense_ranks_copy_bytes(const hr_dense_ranks *ranks);
hr_status hr_dense_ranks_copy(hr_context *ctx, hr_dense_ranks *ranks);

/* Gives `keys` the ranks that its `n` rows have in a column, and their exact bounds. */
void hr_dense_ranks_read(const hr_dense_ranks *ranks, int64_t column, const int32_t *rows,
                         hr_keys *keys);
