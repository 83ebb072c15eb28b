/* The trees of a fit so far, as a model stores them. */
#pragma once

#include "boost/backend.h"
#include "boost/tuner.h"

typedef struct hr_stock {
    hr_tree *trees;
    int64_t n_trees, capacity;
    int64_t n_bytes;
} hr_stock;

/* Adds a round, or on failure nothing, and says what each of its trees gained. Gains are stored as
 * working loss for each of `n_rows` rows. */
hr_status hr_stock_add(hr_context *ctx, const hr_boost_setup *setup, const hr_thicket *thicket,
                       double n_rows, hr_stock *stock, hr_yield *yields);

/* Adds a round of lone leaves that change nothing. */
hr_status hr_stock_add_idle(hr_context *ctx, const hr_boost_setup *setup, hr_stock *stock);

/* Keeps only the first `n_trees`. */
void hr_stock_cut(hr_context *ctx, hr_stock *stock, int64_t n_trees);
void hr_stock_clear(hr_context *ctx, hr_stock *stock);
