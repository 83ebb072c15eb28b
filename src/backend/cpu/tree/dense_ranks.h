/* The rank of every cell of a matrix, column by column, in the narrowest type that each allows. */
#pragma once

#include "backend/cpu/specialise.h"
#include "data/matrix.h"

#define HR_NO_RANK UINT32_MAX

typedef struct hr_dense_column {
    float *values; /* Of each rank. The ranks share this allocation. */
    const char *ranks;
    int32_t width; /* Of a rank: 1, 2 or 4 bytes. */
    uint32_t missing;
    uint32_t common; /* A present value that a good share of the rows have, or HR_NO_RANK. */
    bool has_missing;
} hr_dense_column;

typedef struct hr_dense_ranks {
    int64_t n_rows, n_cols;
    hr_dense_column *columns;
} hr_dense_ranks;

/* Ranks a host matrix. Returns HR_ERR_NUMERIC if a value is infinite as a float. The caller clears
 * `ranks`, also on failure. */
hr_status hr_dense_ranks_new(hr_context *ctx, const hr_matrix *m, hr_dense_ranks *ranks);
void hr_dense_ranks_clear(hr_context *ctx, hr_dense_ranks *ranks);

HR_SPECIALISED uint32_t hr_load_rank(const char *at, int width) {
    if (width == 1) return *(const uint8_t *)at;
    return width == 2 ? *(const uint16_t *)at : *(const uint32_t *)at;
}

HR_SPECIALISED void hr_store_rank(char *at, int width, uint32_t rank) {
    if (width == 1) *(uint8_t *)at = (uint8_t)rank;
    else if (width == 2) *(uint16_t *)at = (uint16_t)rank;
    else *(uint32_t *)at = rank;
}
