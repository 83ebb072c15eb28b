/* Reading a node's ranks in one column. */
#include "backend/cpu/forest/column.h"

#include "backend/cpu/forest/categories.h"

static float value_of(const hr_column_reading *r, uint32_t rank) {
    return r->is_categorical ? (float)rank : r->values[rank];
}

/* Returns whether the column varies. Rows without an entry have the rank `*rest`. */
static bool find_entries(hr_grower *g, bool every_row, hr_column_reading *r, uint32_t *rest) {
    if (!g->plan->sparse) {
        const hr_dense_column *column = &g->ground->dense.columns[r->column];
        r->missing = column->missing;
        r->values = column->values;
        *rest = column->common;
        return hr_dense_find(&g->dense, r->column, every_row, &r->ranks);
    }
    const hr_sparse_ranks *sparse = &g->ground->sparse;
    const int64_t list = hr_sparse_ranks_list(sparse, r->column);
    if (list < 0 || !hr_sparse_find(&g->sparse, list, &r->ranks)) return false;
    r->missing = sparse->missing[list];
    r->values = hr_sparse_ranks_values(sparse, list);
    *rest = sparse->zeros[list];
    return true;
}

static void fill_in_rows(hr_keys *ranks, int64_t n_rows, uint32_t rest) {
    const hr_keys entries = *ranks;
    for (int64_t i = 0; i < n_rows; i++) entries.spare[i] = hr_keyed_of(rest, i);
    for (int64_t e = 0; e < entries.n; e++)
        entries.spare[hr_keyed_position(entries.items[e])] = entries.items[e];
    hr_keys_swap(ranks);
    ranks->n = n_rows;
}

static void add_rest(hr_column_reading *r, uint32_t rank) {
    *--r->ranks.items = hr_keyed_of(rank, HR_REST);
    r->ranks.n++;
    r->has_rest = true;
}

static bool read_ranks(hr_grower *g, int64_t n_rows, bool every_row, hr_column_reading *r) {
    hr_keys *ranks = &r->ranks;
    ranks->items = g->keys.items + 1; /* With room for the rest. */
    ranks->spare = g->keys.spare;
    uint32_t rest = 0;
    if (!find_entries(g, every_row, r, &rest)) return false;
    r->has_rest = false;
    if (ranks->n == n_rows) return true;
    if (every_row) fill_in_rows(ranks, n_rows, rest);
    else add_rest(r, rest);
    return true;
}

static uint32_t highest_present(const hr_column_reading *r) {
    if (!r->has_missing) return r->ranks.high;
    uint32_t high = 0;
    for (int64_t i = 0; i < r->ranks.n; i++) {
        const uint32_t rank = hr_keyed_key(r->ranks.items[i]);
        high = rank > high && rank != r->missing ? rank : high;
    }
    return high;
}

/* A rank that parts the items as a threshold does; `top` is the highest present one. Each step of a
 * search waits for the last, so a few items are quicker to look up, all at once. */
static uint32_t rank_at(const hr_column_reading *r, uint32_t top, float threshold) {
    enum { ITEMS_PER_STEP = 6 };
    if (r->is_categorical) return (uint32_t)fmin(threshold, top);
    uint32_t rank = r->ranks.low;
    uint32_t n_ranks = top - rank + 1;
    if (r->ranks.n > ITEMS_PER_STEP * (32 - __builtin_clz(n_ranks))) {
        for (; n_ranks > 1; n_ranks -= n_ranks / 2)
            rank += n_ranks / 2 & (0U - (r->values[rank + n_ranks / 2] <= threshold));
        return rank;
    }
    for (int64_t i = 0; i < r->ranks.n; i++) {
        const uint32_t key = hr_keyed_key(r->ranks.items[i]);
        const uint32_t if_left = key & (0U - (r->values[key] <= threshold));
        rank = if_left > rank ? if_left : rank;
    }
    return rank;
}

/* Makes one side the rest, and leaves items for just the other. */
static void keep_one_side(hr_column_reading *r, hr_right_ranks right) {
    const bool rest_right = r->has_rest && hr_goes_right(right, r->ranks.items[0]);
    hr_keyed *entries = r->ranks.items + r->has_rest;
    int64_t n_kept = 0;
    for (int64_t i = 0, n = r->ranks.n - r->has_rest; i < n; i++) {
        const hr_keyed entry = entries[i];
        entries[n_kept] = hr_keyed_of(!rest_right, hr_keyed_position(entry));
        n_kept += hr_goes_right(right, entry) != rest_right;
    }
    r->ranks.n = n_kept;
    r->ranks.items = entries;
    add_rest(r, rest_right);
}

/* Draws the column's one cut, and replaces each rank by its side. */
static void draw_cut(const hr_node *node, bool every_row, hr_column_reading *r) {
    const uint64_t key = hr_column_key(node->key, r->column);
    const uint32_t top = highest_present(r);
    const float low = value_of(r, r->ranks.low);
    const float high = value_of(r, top);
    r->drawn_threshold = low < high ? hr_random_threshold(key, low, high) : HR_ABOVE_ALL;
    r->drawn_missing_right = low < high ? hr_random_missing_right(key) : true;
    const hr_right_ranks right =
        hr_ranks_above(r, rank_at(r, top, r->drawn_threshold), r->drawn_missing_right);
    if (every_row) {
        hr_keyed *items = r->ranks.items;
        for (int64_t i = 0, n = r->ranks.n; i < n; i++)
            items[i] = hr_keyed_of(hr_goes_right(right, items[i]), i);
    } else {
        keep_one_side(r, right);
    }
    r->ranks.low = 0;
    r->ranks.high = 1;
    r->missing = 2;
}

bool hr_read_column(hr_grower *g, const hr_node *node, int64_t column, bool every_row,
                    hr_column_reading *reading) {
    const hr_forest_plan *plan = g->plan;
    reading->column = column;
    reading->tallies = node->tallies;
    reading->is_categorical = plan->categorical && plan->categorical[column];
    reading->is_drawn = plan->random_cuts;
    every_row |= reading->is_categorical;
    if (!read_ranks(g, hr_mass_rows(node->mass), every_row, reading)) return false;
    reading->has_missing = reading->ranks.high == reading->missing;
    if (reading->is_categorical) hr_place_categories(g, node, reading);
    if (reading->is_drawn) draw_cut(node, every_row, reading);
    return true;
}

float hr_cut_threshold(const hr_column_reading *reading, const hr_cut *cut) {
    if (reading->is_drawn) return reading->drawn_threshold;
    if (cut->high == reading->missing) return HR_ABOVE_ALL;
    return hr_threshold_between(value_of(reading, cut->low), value_of(reading, cut->high));
}
