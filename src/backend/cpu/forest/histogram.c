/* A histogram has a mass for each rank and class or, in regression, a tally for each rank. */
#include "backend/cpu/forest/histogram.h"

#include <string.h>

enum {
    MOST_CELLS = 1 << 16, /* They stay in the second-level cache. */
    CELLS_PER_ROW = 4
};

void hr_histogram_carve(hr_grower *g, hr_arena *arena) {
    const hr_tally_kind kind = g->ground->kind;
    const int64_t size = kind == HR_BY_CLASS ? sizeof(hr_mass) : sizeof(hr_tally);
    g->n_cells = kind == HR_BY_ROW ? 0 : hr_min(MOST_CELLS, CELLS_PER_ROW * g->ground->most_rows);
    HR_CARVE(arena, g->merged, g->n_cells + 1);
    g->cells = hr_carve(arena, g->n_cells, size);
    if (arena->memory) memset(g->cells, 0, g->n_cells * size);
}

bool hr_histogram_pays(const hr_grower *g, const hr_node *node, const hr_column_reading *reading) {
    const int64_t n_ranks = reading->ranks.high - reading->ranks.low + 1;
    const int64_t n_cells = n_ranks * hr_max(1, node->n_slots);
    return n_cells <= hr_min(g->n_cells, CELLS_PER_ROW * reading->ranks.n);
}

/* Each of these counts the items, and writes those of the cells in their place. */

static int64_t merge_classes(const hr_grower *g, hr_keys ranks, const hr_tally *tallies,
                             int64_t n_slots) {
    hr_mass *cells = g->cells;
    for (int64_t i = 0; i < ranks.n; i++) {
        const hr_tally *tally = &tallies[hr_keyed_position(ranks.items[i])];
        cells[(hr_keyed_key(ranks.items[i]) - ranks.low) * n_slots + tally->slot] += tally->mass;
    }
    hr_tally *merged = g->merged;
    const int64_t n_cells = (ranks.high - ranks.low + 1) * n_slots;
    int64_t n = 0;
    for (int64_t cell = 0; cell < n_cells; cell++) {
        ranks.items[n] = cell;
        n += cells[cell] != 0;
    }
    /* Rounded up, this divides any number below 2^16 exactly. */
    const uint64_t reciprocal = hr_ceil_div(INT64_C(1) << 32, n_slots);
    for (int64_t i = 0; i < n; i++) {
        const uint64_t cell = ranks.items[i];
        const uint32_t rank = (uint32_t)(cell * reciprocal >> 32U);
        ranks.items[i] = hr_keyed_of(ranks.low + rank, i);
        merged[i].mass = cells[cell];
        merged[i].slot = (int32_t)(cell - rank * n_slots);
        cells[cell] = 0;
    }
    return n;
}

static int64_t merge_sums(const hr_grower *g, hr_keys ranks, const hr_tally *tallies) {
    hr_tally *cells = g->cells;
    for (int64_t i = 0; i < ranks.n; i++) {
        const hr_tally tally = tallies[hr_keyed_position(ranks.items[i])];
        hr_tally *cell = &cells[hr_keyed_key(ranks.items[i]) - ranks.low];
        cell->mass += tally.mass;
        cell->sum += tally.sum;
    }
    hr_tally *merged = g->merged;
    int64_t n = 0;
    for (uint32_t rank = ranks.low; rank <= ranks.high; rank++) {
        const hr_tally cell = *cells;
        *cells++ = (hr_tally){0};
        ranks.items[n] = hr_keyed_of(rank, n);
        merged[n] = cell;
        n += cell.mass != 0;
    }
    return n;
}

void hr_histogram_merge(hr_grower *g, const hr_node *node, hr_column_reading *reading) {
    hr_keys entries = reading->ranks;
    entries.items += reading->has_rest;
    entries.n -= reading->has_rest;
    const int64_t n = g->ground->kind == HR_BY_CLASS
                          ? merge_classes(g, entries, reading->tallies, node->n_slots)
                          : merge_sums(g, entries, reading->tallies);
    reading->ranks.n = n + reading->has_rest;
    reading->tallies = g->merged;
    if (!reading->has_rest) return;

    hr_keyed *item = reading->ranks.items;
    const hr_keyed rest = *item;
    for (; item < reading->ranks.items + n && hr_keyed_key(item[1]) < hr_keyed_key(rest); item++)
        item[0] = item[1];
    *item = rest;
}
