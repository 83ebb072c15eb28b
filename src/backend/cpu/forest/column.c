/* Reading a node's ranks in one column. */
#include "backend/cpu/forest/column.h"

#include "backend/cpu/forest/categories.h"

static float value_of(const hr_reading *r, uint32_t rank) {
    if (!r->is_categorical) return r->values[rank];
    return rank == r->missing ? NAN : (float)rank;
}

/* Returns whether the column varies. Rows without an entry have the rank `*rest`. */
static bool find_entries(hr_grower *g, bool every_row, hr_reading *r, uint32_t *rest) {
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

static bool read_ranks(hr_grower *g, int64_t n_rows, bool every_row, hr_reading *r) {
    hr_keys *ranks = &r->ranks;
    ranks->items = g->keys.items + 1; /* With room for the rest. */
    ranks->spare = g->keys.spare;
    uint32_t rest = 0;
    if (!find_entries(g, every_row, r, &rest)) return false;
    r->has_rest = ranks->n < n_rows && !every_row;
    if (r->has_rest) {
        *--ranks->items = hr_keyed_of(rest, HR_REST);
        ranks->n++;
    } else if (ranks->n < n_rows) {
        fill_in_rows(ranks, n_rows, rest);
    }
    return true;
}

static uint32_t highest_present(const hr_reading *r) {
    if (!r->has_missing) return r->ranks.high;
    uint32_t high = 0;
    for (int64_t i = 0; i < r->ranks.n; i++) {
        const uint32_t rank = hr_keyed_key(r->ranks.items[i]);
        high = rank > high && rank != r->missing ? rank : high;
    }
    return high;
}

/* Draws the column's one cut, and replaces each rank by its side. */
static void draw_cut(const hr_node *node, hr_reading *r) {
    const uint64_t key = hr_column_key(node->key, r->column);
    const float low = value_of(r, r->ranks.low);
    const float high = value_of(r, highest_present(r));
    const float threshold = low < high ? hr_random_threshold(key, low, high) : HR_ABOVE_ALL;
    const bool missing_right = low < high ? hr_random_missing_right(key) : true;
    const hr_reading before = *r;
    for (int64_t i = 0; i < before.ranks.n; i++) {
        const hr_keyed item = before.ranks.items[i];
        const uint32_t rank = hr_keyed_key(item);
        const bool right =
            (value_of(&before, rank) > threshold) | ((rank == before.missing) & missing_right);
        before.ranks.items[i] = hr_keyed_of(right, hr_keyed_position(item));
    }
    r->ranks.low = 0;
    r->ranks.high = 1;
    r->missing = 2;

    r->drawn_threshold = threshold;
    r->drawn_missing_right = missing_right;
}

bool hr_read_column(hr_grower *g, const hr_node *node, int64_t column, bool every_row,
                    hr_reading *reading) {
    const hr_forest_plan *plan = g->plan;
    reading->column = column;

    reading->tallies = node->tallies;
    reading->is_categorical = plan->categorical && plan->categorical[column];
    reading->is_drawn = plan->random_cuts;
    if (!read_ranks(g, hr_mass_rows(node->mass), every_row || reading->is_categorical, reading))
        return false;
    reading->has_missing = reading->ranks.high == reading->missing;
    if (reading->is_categorical) hr_place_categories(g, node, reading);
    if (reading->is_drawn) draw_cut(node, reading);
    return true;
}

float hr_cut_threshold(const hr_reading *reading, const hr_cut *cut) {
    if (reading->is_drawn) return reading->drawn_threshold;
    if (cut->high == reading->missing) return HR_ABOVE_ALL;
    return hr_threshold_between(value_of(reading, cut->low), value_of(reading, cut->high));
}
