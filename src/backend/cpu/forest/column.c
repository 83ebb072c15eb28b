/* Reading a node's ranks in one column. */
#include "backend/cpu/forest/column.h"

#include "backend/cpu/forest/categories.h"

static float value_of(const hr_reading *r, uint32_t rank) {
    if (!r->is_categorical) return r->values[rank];
    return rank == r->missing ? NAN : (float)rank;
}

static bool read_dense(hr_grower *g, const hr_node *node, hr_reading *r) {
    const hr_dense_ranks *dense = &g->ground->dense;
    if (g->is_constant[r->column]) return false;
    hr_dense_ranks_read(dense, r->column, node->rows, &r->ranks);
    r->missing = dense->columns[r->column].missing;
    r->values = dense->columns[r->column].values;
    if (r->ranks.low < r->ranks.high) return true;
    g->is_constant[r->column] = true;
    g->constant[g->n_constant++] = (int32_t)r->column;
    return false;
}

static bool read_sparse(hr_grower *g, const hr_node *node, hr_reach reach, hr_reading *r) {
    const hr_sparse_ranks *sparse = &g->ground->sparse;
    const int64_t list = hr_sparse_ranks_list(sparse, r->column);
    hr_keyed *entries = g->sorter.spare;
    const int64_t n_entries = list < 0 ? 0 : hr_sparse_find(&g->reader, list, entries);
    if (n_entries == 0) return false;
    r->missing = sparse->missing[list];
    r->values = hr_sparse_ranks_values(sparse, list);
    uint32_t *ranks = r->ranks.keys;
    r->has_rest = reach == HR_ENTRIES_SUFFICE && !r->is_categorical && n_entries < r->ranks.n;
    if (r->has_rest) {
        for (int64_t e = 0; e < n_entries; e++) {
            ranks[e] = hr_keyed_key(entries[e]);
            g->merged[e] = node->tallies[hr_keyed_position(entries[e])];
        }
        ranks[n_entries] = sparse->zeros[list];
        r->ranks.n = n_entries + 1;
        r->tallies = g->merged;
    } else {
        for (int64_t i = 0; i < r->ranks.n; i++) ranks[i] = sparse->zeros[list];
        for (int64_t e = 0; e < n_entries; e++)
            ranks[hr_keyed_position(entries[e])] = hr_keyed_key(entries[e]);
    }
    hr_keys_bound(&r->ranks);
    return r->ranks.low < r->ranks.high;
}

static uint32_t highest_present(const hr_reading *r) {
    if (!r->has_missing) return r->ranks.high;
    uint32_t high = 0;
    for (int64_t i = 0; i < r->ranks.n; i++) {
        const uint32_t rank = r->ranks.keys[i] == r->missing ? 0 : r->ranks.keys[i];
        high = rank > high ? rank : high;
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
        const uint32_t rank = before.ranks.keys[i];
        before.ranks.keys[i] =
            (value_of(&before, rank) > threshold) | ((rank == before.missing) & missing_right);
    }
    r->ranks.low = 0;
    r->ranks.high = 1;
    r->missing = 2;
    r->is_drawn = true;
    r->drawn_threshold = threshold;
    r->drawn_missing_right = missing_right;
}

bool hr_read_column(hr_grower *g, const hr_node *node, int64_t column, hr_reach reach,
                    hr_reading *reading) {
    const hr_forest_plan *plan = g->plan;
    *reading = (hr_reading){.column = column,
                            .ranks = {.keys = g->ranks, .n = hr_mass_rows(node->mass)},
                            .tallies = node->tallies,
                            .is_categorical = plan->categorical && plan->categorical[column]};
    if (plan->sparse ? !read_sparse(g, node, reach, reading) : !read_dense(g, node, reading))
        return false;
    reading->has_missing = reading->ranks.high == reading->missing;
    if (reading->is_categorical) hr_place_categories(g, node, reading);
    if (plan->random_cuts) draw_cut(node, reading);
    return true;
}

float hr_cut_threshold(const hr_reading *reading, const hr_cut *cut) {
    if (reading->is_drawn) return reading->drawn_threshold;
    if (cut->high == reading->missing) return HR_ABOVE_ALL;
    return hr_threshold_between(value_of(reading, cut->low), value_of(reading, cut->high));
}
