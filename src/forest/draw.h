/* A forest's random choices. Each follows from the seed, the tree's number and the path to the
 * node, so it does not matter who asks, or when. Valid as C17 and as CUDA. */
#pragma once

#include <math.h>

#include "core/random.h"
#include "tree/exact.h"
#include "tree/tree.h"

/* ---- Keys ---- */

HR_HD uint64_t hr_sample_key(uint64_t seed, int64_t tree) {
    return hr_random(hr_random(seed, 0), (uint64_t)tree);
}
HR_HD uint64_t hr_root_key(uint64_t seed, int64_t tree) {
    return hr_random(hr_random(seed, 1), (uint64_t)tree);
}
HR_HD uint64_t hr_child_key(uint64_t node_key, int side) {
    return hr_random(node_key, (uint64_t)side);
}
HR_HD uint64_t hr_column_key(uint64_t node_key, int64_t column) {
    return hr_random(node_key, 2 + (uint64_t)column);
}

/* ---- Rows ---- */

/* The row of draw number `draw`. `chances` is the plan's, or a copy of it. */
HR_HD int64_t hr_drawn_row(uint64_t sample_key, int64_t draw, int64_t n_rows,
                           const uint64_t *chances) {
    const uint64_t bits = hr_random(sample_key, (uint64_t)draw);
    if (!chances) return (int64_t)hr_random_below(bits, (uint64_t)n_rows);
    const uint64_t point = hr_random_below(bits, chances[n_rows - 1]);
    int64_t row = 0; /* Becomes the first whose running sum is above the point. */
    for (int64_t n = n_rows; n > 1; n -= n / 2)
        row += chances[row + n / 2 - 1] <= point ? n / 2 : 0;
    return row;
}

enum { HR_BALANCED_WEIGHT = 1 << 30 };

/* The weight of one draw of a class that was drawn so often, if all classes are to weigh alike. */
HR_HD int32_t hr_balancing_factor(int64_t n_classes, int64_t n_draws_of_class) {
    return (int32_t)hr_max(1, HR_BALANCED_WEIGHT / n_classes / n_draws_of_class);
}

/* ---- Columns ----
 * A node's order of the columns is a permutation that its key selects: a Feistel network on a grid
 * that just covers them, applied again while the result is no column (Black and Rogaway, 2002),
 * and then a rotation, which makes every column equally likely at every position. */

typedef struct hr_column_grid {
    uint32_t n_cols, height, width;
} hr_column_grid;

enum { HR_FEISTEL_ROUNDS = 4 };

HR_HD hr_column_grid hr_column_grid_of(int64_t n_cols) {
    const int64_t height = (int64_t)ceil(sqrt((double)n_cols));
    const hr_column_grid grid = {(uint32_t)n_cols, (uint32_t)height,
                                 (uint32_t)hr_ceil_div(n_cols, height)};
    return grid;
}

HR_HD uint32_t hr_scale_below(uint32_t bits, uint32_t n) {
    return (uint32_t)((uint64_t)bits * n >> 32U);
}

/* a + b modulo n, for a sum below 2n. */
HR_HD uint32_t hr_add_modulo(uint32_t a, uint32_t b, uint32_t n) {
    return a + b < n ? a + b : a + b - n;
}

HR_HD uint32_t hr_feistel_shift(uint64_t node_key, uint32_t round, uint32_t other, uint32_t n) {
    uint32_t bits = ((other * HR_FEISTEL_ROUNDS + round) ^ (uint32_t)node_key) * 0x9E3779B1U;
    bits = (bits ^ bits >> 15U ^ (uint32_t)(node_key >> 16U)) * 0x85EBCA6BU;
    return hr_scale_below(bits, n);
}

HR_HD uint32_t hr_column_rotation(hr_column_grid grid, uint64_t node_key) {
    return hr_scale_below((uint32_t)(node_key >> 32U), grid.n_cols);
}

/* The column at a position, from 0, of a node's order. */
HR_HD int32_t hr_column_at(hr_column_grid grid, uint64_t node_key, int64_t position) {
    uint32_t y = (uint32_t)position / grid.width;
    uint32_t x = (uint32_t)position % grid.width;
    do {
        for (uint32_t round = 0; round < HR_FEISTEL_ROUNDS; round += 2) {
            y = hr_add_modulo(y, hr_feistel_shift(node_key, round, x, grid.height), grid.height);
            x = hr_add_modulo(x, hr_feistel_shift(node_key, round + 1, y, grid.width), grid.width);
        }
    } while (y * grid.width + x >= grid.n_cols);
    return (int32_t)hr_add_modulo(y * grid.width + x, hr_column_rotation(grid, node_key),
                                  grid.n_cols);
}

/* The inverse, with which a node of sparse rows can order just the columns that it has. */
HR_HD int32_t hr_position_of(hr_column_grid grid, uint64_t node_key, int64_t column) {
    const uint32_t cell = hr_add_modulo(
        (uint32_t)column, grid.n_cols - hr_column_rotation(grid, node_key), grid.n_cols);
    uint32_t y = cell / grid.width;
    uint32_t x = cell % grid.width;
    do {
        for (uint32_t round = HR_FEISTEL_ROUNDS; round > 0; round -= 2) {
            x = hr_add_modulo(x, grid.width - hr_feistel_shift(node_key, round - 1, y, grid.width),
                              grid.width);
            y = hr_add_modulo(y,
                              grid.height - hr_feistel_shift(node_key, round - 2, x, grid.height),
                              grid.height);
        }
    } while (y * grid.width + x >= grid.n_cols);
    return (int32_t)(y * grid.width + x);
}

/* ---- Random cuts ---- */

/* The threshold in a column whose values in the node span [low, high], with low < high. */
HR_HD float hr_random_threshold(uint64_t column_key, float low, float high) {
    const double wanted = low + hr_mul(hr_random_unit(column_key), (double)high - (double)low);
    return hr_threshold_near(wanted, low, high);
}

HR_HD bool hr_random_missing_right(uint64_t column_key) { return column_key & 1U; }

/* What a category is ordered by. */
HR_HD double hr_random_category_mean(uint64_t column_key, int64_t category) {
    return hr_random_unit(hr_random(column_key, (uint64_t)category));
}
