/* Summing the counts of columns' values over the ranks. */
#include "boost/pool.h"

#include <stdlib.h>

#include "core/memory.h"

hr_status hr_pool_add(hr_context *ctx, hr_pool *pool, int32_t column, const hr_value_count *counts,
                      int64_t n) {
    HR_CHECK(HR_RESIZE(ctx, &pool->counts, pool->n_counts + n));
    for (int64_t i = 0; i < n; i++)
        pool->counts[pool->n_counts++] = (hr_pooled_count){column, counts[i]};
    return HR_OK;
}

static int by_column_and_value(const void *left, const void *right) {
    const hr_pooled_count *a = left;
    const hr_pooled_count *b = right;
    if (a->column != b->column) return a->column - b->column;
    return (a->of.value > b->of.value) - (a->of.value < b->of.value);
}

hr_status hr_pool_gather(hr_context *ctx, hr_pool *pool) {
    HR_CHECK(HR_GATHER(ctx, &pool->counts, &pool->n_counts));
    int64_t n_own = 0;
    for (int64_t i = 0; i < pool->n_counts; i++)
        if (hr_pool_is_own(ctx, pool->counts[i].column)) pool->counts[n_own++] = pool->counts[i];
    pool->n_counts = n_own;
    qsort(pool->counts, pool->n_counts, sizeof *pool->counts, by_column_and_value);
    return HR_OK;
}

int64_t hr_pool_take(hr_pool *pool, int32_t column, hr_value_count *counts) {
    int64_t n = 0;
    for (; pool->n_taken < pool->n_counts && pool->counts[pool->n_taken].column == column;
         pool->n_taken++) {
        const hr_value_count next = pool->counts[pool->n_taken].of;
        if (n > 0 && counts[n - 1].value == next.value) counts[n - 1].count += next.count;
        else counts[n++] = next;
    }
    return n;
}
