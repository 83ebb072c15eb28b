/* Running sums turn each cell into the mass of its class on the near side of a cut: up to and with
 * its rank or, above the pivot, from its rank on. As in a sweep, the pivot's own rows are never
 * needed. Then ranks are the lanes of vectors. An empty rank repeats its neighbour's cut. */
#include "backend/cpu/forest/gini.h"

#include <string.h>

enum {
    EXACT_WEIGHT = 1 << 26, /* Below it, doubles hold the sums of squares exactly. */
    LANES = 8,

    /* What a row costs in a sort and a sweep, and in a reading, as a number of cells. */
    CELLS_PER_SORTED_ROW = 16,
    CELLS_PER_READ_ROW = 6
};

typedef struct table {
    hr_mass *cells; /* slots x pitch. */
    int64_t n_slots, pitch;
    int64_t column;
    uint32_t low;           /* The rank of a slot's first cell. */
    int64_t n_ranks, pivot; /* Counted from that. */
} table;

static table table_of(const hr_grower *g, const hr_node *node, int64_t column, uint32_t low,
                      uint32_t high) {
    const int64_t n_ranks = (int64_t)high - low + 1;
    return (table){g->cells, node->n_slots, hr_round_up(n_ranks, LANES), column, low,
                   n_ranks,  n_ranks - 1};
}

/* Whether a table can be had, for the price of so many cells. Scoring costs as much as a slot. */
static bool suits(const hr_grower *g, const hr_node *node, table t, int64_t most_cells) {
    return (t.n_slots + 1) * t.pitch <= hr_min(most_cells, g->n_cells) &&
           g->ground->kind == HR_BY_CLASS && g->plan->criterion == HR_GINI && !g->plan->monotone &&
           hr_mass_weight(node->mass) < EXACT_WEIGHT;
}

/* ---- Scoring ---- */

static void accumulate(table t) {
    for (hr_mass *cells = t.cells; cells < t.cells + t.n_slots * t.pitch; cells += t.pitch) {
        hr_mass near = 0;
#pragma GCC unroll 4
        for (int64_t r = 0; r < t.pivot; r++) cells[r] = near += cells[r];
        cells[t.pivot] = near = 0;
        for (int64_t r = t.n_ranks - 1; r > t.pivot; r--) cells[r] = near += cells[r];
    }
}

/* Of a number below 2^52, in a way that every vector unit has. */
static inline double as_double(uint64_t number) {
    const uint64_t bits = number | UINT64_C(0x4330000000000000);
    double x = 0.0;
    memcpy(&x, &bits, sizeof x);
    return x - 0x1p52;
}

/* Sets each rank's near mass and the bits of its score, or 0 if the cut is not allowed, and empties
 * the table. Returns the highest bits: scores are positive, so those order as they do. */
HR_VECTORISED static int64_t score_ranks(const hr_grower *g, const hr_node *node, const table *t,
                                         hr_mass *restrict nears, int64_t *restrict scores) {
    const double n_rows = (double)hr_mass_rows(node->mass);
    const double weight = (double)hr_mass_weight(node->mass);
    const double sum = (double)node->sum;
    const double fewest = (double)g->plan->min_leaf_rows;
    const double lightest = (double)g->min_leaf_weight;
    const int64_t *totals = g->totals;
    const int64_t n_slots = t->n_slots;
    const int64_t pitch = t->pitch;
    hr_mass *restrict all = t->cells;
    int64_t most[LANES] = {0};
    for (int64_t first = 0; first < pitch; first += LANES) {
        hr_mass masses[LANES] = {0};
        double squares[LANES] = {0};
        double products[LANES] = {0};
        for (int64_t slot = 0; slot < n_slots; slot++) {
            hr_mass *cells = all + slot * pitch + first;
            const double total = (double)totals[slot];
#pragma omp simd
            for (int k = 0; k < LANES; k++) {
                const double near = as_double(hr_mass_weight(cells[k]));
                masses[k] += cells[k];
                squares[k] += near * near;
                products[k] += near * total;
                cells[k] = 0;
            }
        }
#pragma omp simd
        for (int k = 0; k < LANES; k++) {
            const double rows = as_double(hr_mass_rows(masses[k]));
            const double near = as_double(hr_mass_weight(masses[k]));
            const double score = hr_gini_score(
                squares[k], near, sum - products[k] - products[k] + squares[k], weight - near);
            const bool fits = (rows >= fewest) & (n_rows - rows >= fewest) & (near >= lightest) &
                              (weight - near >= lightest);
            const double allowed = fits ? score : 0.0;
            int64_t bits = 0;
            memcpy(&bits, &allowed, sizeof bits);
            nears[first + k] = masses[k];
            scores[first + k] = bits;
            most[k] = hr_max(most[k], bits);
        }
    }
    for (int k = 1; k < LANES; k++) most[0] = hr_max(most[0], most[k]);
    return most[0];
}

/* The cut of a rank that is the first to have its near side. */
static hr_cut cut_at(const hr_node *node, table t, const hr_mass *nears, int64_t r, double score) {
    const bool near_is_left = r < t.pivot;
    int64_t last = r;
    while (last + 1 < t.n_ranks && nears[last + 1] == nears[r]) last++;
    return (hr_cut){.score = score,
                    .column = t.column,
                    .low = (uint32_t)(t.low + r - !near_is_left),
                    .high = (uint32_t)(t.low + last + near_is_left),
                    .missing_right = true,
                    .left = near_is_left ? nears[r] : node->mass - nears[r]};
}

/* Searches a table that has been filled, and returns whether any rank parts the rows. */
static bool search(const hr_grower *g, const hr_node *node, table t, hr_cut *best) {
    hr_mass *nears = g->keys.spare;
    int64_t *scores = (int64_t *)nears + t.pitch;
    accumulate(t);
    const int64_t most = score_ranks(g, node, &t, nears, scores);
    double score = 0.0;
    memcpy(&score, &most, sizeof score);
    int64_t r = 0;
    if (most == 0) {
        while (r < t.n_ranks && (nears[r] == 0 || nears[r] == node->mass)) r++;
        return r < t.n_ranks;
    }
    if (score > best->score) {
        while (scores[r] != most) r++;
        *best = cut_at(node, t, nears, r, score);
    }
    return true;
}

/* ---- Filling the table ---- */

static inline void add_row(table t, const hr_tally *tally, int64_t r) {
    t.cells[tally->slot * t.pitch + r] += tally->mass;
}

bool hr_gini_suits_reading(const hr_grower *g, const hr_node *node,
                           const hr_column_reading *reading) {
    const hr_keys ranks = reading->ranks;
    return !reading->has_missing &&
           suits(g, node, table_of(g, node, reading->column, ranks.low, ranks.high),
                 CELLS_PER_SORTED_ROW * ranks.n);
}

void hr_gini_search_reading(hr_grower *g, const hr_node *node, const hr_column_reading *reading,
                            hr_cut *best) {
    const hr_keys ranks = reading->ranks;
    table t = table_of(g, node, reading->column, ranks.low, ranks.high);
    if (reading->has_rest) t.pivot = hr_keyed_key(ranks.items[0]) - t.low;
    const hr_tally *tallies = reading->tallies;
#pragma GCC unroll 2
    for (int64_t i = reading->has_rest; i < ranks.n; i++)
        add_row(t, &tallies[hr_keyed_position(ranks.items[i])],
                hr_keyed_key(ranks.items[i]) - t.low);
    search(g, node, t, best);
}

static table whole_table(const hr_grower *g, const hr_node *node, int64_t column) {
    return table_of(g, node, column, 0, g->ground->dense.columns[column].missing - 1);
}

bool hr_gini_suits_column(const hr_grower *g, const hr_node *node, int64_t column) {
    const hr_forest_plan *plan = g->plan;
    if (plan->sparse || plan->random_cuts || (plan->categorical && plan->categorical[column]))
        return false;
    return hr_dense_is_plain(&g->dense, column) &&
           suits(g, node, whole_table(g, node, column),
                 CELLS_PER_READ_ROW * hr_mass_rows(node->mass));
}

HR_SPECIALISED void fill(table t, const hr_node *node, hr_rank_source from, int width) {
    enum { AHEAD = 32 }; /* A rank is fetched so many rows early. */
    const int32_t *rows = node->rows;
    const hr_tally *tallies = node->tallies;
    const int64_t n = hr_mass_rows(node->mass);
    int64_t i = 0;
#pragma GCC unroll 4
    for (; i < n - AHEAD; i++) {
        __builtin_prefetch(from.ranks + rows[i + AHEAD] * from.stride);
        add_row(t, &tallies[i], hr_load_rank(from.ranks + rows[i] * from.stride, width));
    }
    for (; i < n; i++)
        add_row(t, &tallies[i], hr_load_rank(from.ranks + rows[i] * from.stride, width));
}

bool hr_gini_search_column(hr_grower *g, const hr_node *node, int64_t column, hr_cut *best) {
    const table t = whole_table(g, node, column);
    const hr_rank_source from = hr_dense_source(&g->dense, column);
    /* Wider ranks would not fit in a table. */
    if (from.width == 1) fill(t, node, from, 1);
    else fill(t, node, from, 2);
    if (search(g, node, t, best)) return true;
    hr_dense_note_constant(&g->dense, column);
    return false;
}
