/* Summing the counts of columns' values over the ranks. */
#pragma once

#include "boost/cuts.h"
#include "core/ranks.h"

typedef struct hr_pooled_count {
    int32_t column;
    hr_value_count of;
} hr_pooled_count;

/* Starts as zeros. The caller frees `counts`, also on failure. */
typedef struct hr_pool {
    hr_pooled_count *counts;
    int64_t n_counts, n_taken;
} hr_pool;

/* Adds this rank's counts of a column. */
hr_status hr_pool_add(hr_context *ctx, hr_pool *pool, int32_t column, const hr_value_count *counts,
                      int64_t n);

/* The ranks take turns at the columns. */
static inline bool hr_pool_is_own(const hr_context *ctx, int64_t column) {
    return column % hr_n_ranks(ctx) == hr_own_rank(ctx);
}

/* Brings in those of all other ranks, and keeps the ones of this rank's columns. */
hr_status hr_pool_gather(hr_context *ctx, hr_pool *pool);

/* Then, for one of those after another: lists its values in rising order with the sums of their
 * counts, and returns how many they are. */
int64_t hr_pool_take(hr_pool *pool, int32_t column, hr_value_count *counts);
