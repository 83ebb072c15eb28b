/* A histogram has a mass for each rank and class or, in regression, a tally for each rank. */
#include "backend/cpu/forest/histogram.h"

#include <string.h>

enum {
    MOST_CELLS = 1 << 16, /* They stay in the second-level cache. */
    CELLS_PER_ROW = 2
};

void hr_histogram_carve(hr_grower *g, hr_arena *arena) {
    const hr_tally_kind kind = g->ground->kind;
    const int64_t size = kind == HR_BY_CLASS ? sizeof(hr_mass) : sizeof(hr_tally);
    g->n_cells = kind == HR_BY_ROW ? 0 : hr_min(MOST_CELLS, CELLS_PER_ROW * g->ground->most_rows);
    if (g->plan->sparse) g->n_cells = hr_min(g->n_cells, g->ground->most_rows);
    g->cells = hr_carve(arena, g->n_cells, size);
    if (arena->memory) memset(g->cells, 0, g->n_cells * size);
}

bool hr_histogram_pays(const hr_grower *g, const hr_node *node, const hr_reading *reading) {
    const int64_t n_ranks = reading->ranks.high - reading->ranks.low + 1;
    const int64_t n_cells = n_ranks * hr_max(1, node->n_slots);
    return !reading->has_rest && n_cells <= hr_min(g->n_cells, CELLS_PER_ROW * reading->ranks.n);
}

static int64_t merge_classes(const hr_grower *g, hr_keys ranks, const hr_tally *tallies,
                             int64_t n_slots) {
    hr_mass *cells = g->cells;
    for (int64_t i = 0; i < ranks.n; i++)
        cells[(ranks.keys[i] - ranks.low) * n_slots + tallies[i].slot] += tallies[i].mass;
    hr_keyed *sorted = g->sorter.sorted;
    hr_tally *merged = g->merged;
    int64_t n = 0;
    for (uint32_t rank = ranks.low; rank <= ranks.high; rank++) {
        for (int32_t slot = 0; slot < n_slots; slot++) {
            const hr_mass mass = *cells;
            *cells++ = 0;
            sorted[n] = hr_keyed_of(rank, n);
            merged[n].mass = mass;
            merged[n].slot = slot;
            n += mass != 0;
        }
    }
    return n;
}

static int64_t merge_sums(const hr_grower *g, hr_keys ranks, const hr_tally *tallies) {
    hr_tally *cells = g->cells;
    for (int64_t i = 0; i < ranks.n; i++) {
        hr_tally *cell = &cells[ranks.keys[i] - ranks.low];
        cell->mass += tallies[i].mass;
        cell->sum += tallies[i].sum;
    }
    hr_keyed *sorted = g->sorter.sorted;
    hr_tally *merged = g->merged;
    int64_t n = 0;
    for (uint32_t rank = ranks.low; rank <= ranks.high; rank++) {
        const hr_tally cell = *cells;
        *cells++ = (hr_tally){0};
        sorted[n] = hr_keyed_of(rank, n);
        merged[n] = cell;
        n += cell.mass != 0;
    }
    return n;
}

void hr_histogram_merge(hr_grower *g, const hr_node *node, hr_reading *reading) {
    reading->ranks.n = g->ground->kind == HR_BY_CLASS
                           ? merge_classes(g, reading->ranks, reading->tallies, node->n_slots)
                           : merge_sums(g, reading->ranks, reading->tallies);
    reading->tallies = g->merged;
}
