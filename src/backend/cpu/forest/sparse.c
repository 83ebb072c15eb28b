/* A large node tries the columns in its order. A small one has few of them, so it lists those from
 * its rows and sorts them by their positions. */
#include "backend/cpu/forest/sparse.h"

#include <string.h>

/* Rough costs in cycles: to try a column, to pass over one of its entries, to take a step of a
 * binary search, and to list an entry of a row. */
enum { COLUMN_COST = 100, ENTRY_COST = 2, STEP_COST = 6, LISTING_COST = 16 };

void hr_sparse_reader_carve(hr_sparse_reader *reader, hr_arena *arena, const hr_forest_plan *plan,
                            const hr_sparse_ranks *ranks) {
    const int64_t n_lists = ranks->used.n;
    *reader = (hr_sparse_reader){.ranks = ranks,
                                 .n_rows = plan->matrix->n_rows,
                                 .max_features = plan->max_features,
                                 .grid = hr_column_grid_of(plan->matrix->n_cols)};
    HR_CARVE(arena, reader->positions, reader->n_rows);
    HR_CARVE(arena, reader->seen, n_lists);
    hr_keys_carve(&reader->order, arena, n_lists + 1);
    reader->order.high = reader->grid.n_cols - 1;
    if (!arena->memory) return;
    memset(reader->positions, 0, reader->n_rows * sizeof *reader->positions);
    memset(reader->seen, 0, n_lists * sizeof *reader->seen);
}

void hr_sparse_open(hr_sparse_reader *reader, const hr_node *node) {
    const hr_sparse_ranks *ranks = reader->ranks;
    int64_t n_entries = 0;
    for (int32_t i = 0; i < hr_mass_rows(node->mass); i++) {
        const int32_t row = node->rows[i];
        reader->positions[row] = i;
        n_entries += ranks->row_starts[row + 1] - ranks->row_starts[row];
    }
    /* Trying goes on until it has cost as much as listing would, unless it is bound to. */
    const int64_t n_worth_trying =
        n_entries * LISTING_COST /
        (COLUMN_COST + ENTRY_COST * ranks->used.n_nonzeros / reader->grid.n_cols);
    reader->node = node;
    reader->listed_from = n_worth_trying < reader->max_features ? 0 : n_worth_trying;
    reader->n_taken = -1;
}

static void list_columns(hr_sparse_reader *reader) {
    const hr_sparse_ranks *ranks = reader->ranks;
    const hr_node *node = reader->node;
    hr_keys *order = &reader->order;
    int64_t n_seen = 0;
    for (int64_t i = 0; i < hr_mass_rows(node->mass); i++) {
        const int32_t row = node->rows[i];
        for (int64_t e = ranks->row_starts[row]; e < ranks->row_starts[row + 1]; e++) {
            const int32_t list = ranks->row_lists[e];
            order->items[n_seen] = list;
            n_seen += !reader->seen[list];
            reader->seen[list] = true;
        }
    }
    order->n = 0;
    for (int64_t i = 0; i < n_seen; i++) {
        const uint32_t list = hr_keyed_position(order->items[i]);
        const int32_t key = hr_position_of(reader->grid, node->key, ranks->used.columns[list]);
        reader->seen[list] = false;
        order->items[order->n] = hr_keyed_of(key, list);
        order->n += key >= reader->listed_from;
    }
    hr_keys_sort(order);
    reader->n_taken = 0;
}

int64_t hr_sparse_next(hr_sparse_reader *reader, int64_t *position) {
    if (*position < reader->listed_from)
        return hr_column_at(reader->grid, reader->node->key, *position);
    if (reader->n_taken < 0) list_columns(reader);
    if (reader->n_taken == reader->order.n) {
        *position = reader->grid.n_cols;
        return -1;
    }
    const hr_keyed next = reader->order.items[reader->n_taken++];
    *position = hr_keyed_key(next);
    return reader->ranks->used.columns[hr_keyed_position(next)];
}

/* The last of `n` rising rows that is not above `row`, or else the first. */
static int64_t search(const int32_t *rows, int64_t n, int32_t row) {
    int64_t at = 0;
    for (; n > 1; n -= n / 2) at += rows[at + n / 2] <= row ? n / 2 : 0;
    return at;
}

static int64_t intersect(const hr_sparse_reader *reader, int64_t list, hr_keyed *entries) {
    const int64_t start = reader->ranks->starts[list];
    const int64_t length = reader->ranks->starts[list + 1] - start;
    const int32_t *list_rows = reader->ranks->rows + start;
    const hr_rank_cell *cells = reader->ranks->cells + start;
    const int32_t *rows = reader->node->rows;
    const int64_t n = hr_mass_rows(reader->node->mass);
    int64_t n_found = 0;
    if (length * ENTRY_COST <= n * (64 - __builtin_clzll(length)) * STEP_COST) {
        for (int64_t e = 0; e < length; e++) {
            const int64_t i = hr_min(reader->positions[list_rows[e]], n - 1);
            entries[n_found] = hr_keyed_of(cells[e].rank, i);
            n_found += rows[i] == list_rows[e];
        }
    } else {
        for (int64_t i = 0; i < n; i++) {
            const int64_t e = search(list_rows, length, rows[i]);
            entries[n_found] = hr_keyed_of(cells[e].rank, i);
            n_found += rows[i] == list_rows[e];
        }
    }
    return n_found;
}

bool hr_sparse_find(const hr_sparse_reader *reader, int64_t list, hr_keys *entries) {
    entries->n = intersect(reader, list, entries->items);
    if (entries->n == 0) return false;
    hr_keys_bound(entries);
    if (entries->n < hr_mass_rows(reader->node->mass)) {
        entries->low = (uint32_t)hr_min(entries->low, reader->ranks->zeros[list]);
        entries->high = (uint32_t)hr_max(entries->high, reader->ranks->zeros[list]);
    }
    return entries->low < entries->high;
}
