/* The products of linear models with sparse rows. Bound by scattered reads of the other factor. */
#pragma once

#include "backend/cpu/linear/routines.h"
#include "backend/cpu/vector/simd.h"

enum { GATHER_SUMS = 4, GATHER_VECTORS = 8 };

static hr_real gather_one(const hr_gather *g, hr_sparse_row row) {
    const int32_t *columns = g->entries->columns;
    const hr_real *values = g->entries->values;
    hr_real sums[GATHER_SUMS] = {0};
    int64_t at = row.first;
    int32_t j = 0;
    for (; row.stride == 1 && !g->squares && j + GATHER_SUMS <= row.length; j += GATHER_SUMS) {
        UNROLL for (int i = 0; i < GATHER_SUMS; i++, at++) sums[i] +=
            values[at] * g->in[columns[at]];
    }
    for (; j < row.length; at = hr_sparse_slot_after(row, j++, at))
        sums[0] += (g->squares ? values[at] * values[at] : values[at]) * g->in[columns[at]];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

INLINE void gather_vectors(const hr_gather *g, hr_sparse_row row, int n_vectors, int64_t lane,
                           hr_real *out) {
    const int32_t *columns = g->entries->columns;
    const hr_real *values = g->entries->values;
    reals sums[GATHER_VECTORS] = {0};
    int64_t at = row.first;
    for (int32_t j = 0; j < row.length; at = hr_sparse_slot_after(row, j++, at)) {
        const reals x = splat(g->squares ? values[at] * values[at] : values[at]);
        const hr_real *in = g->in + columns[at] * g->stride + lane;
        UNROLL for (int64_t v = 0; v < n_vectors; v++) sums[v] =
            mul_add(x, load(in + v * LANES), sums[v]);
    }
    UNROLL for (int64_t v = 0; v < n_vectors; v++) store(out + lane + v * LANES, sums[v]);
}

static void gather_many(const hr_gather *g, hr_sparse_row row, int64_t n_lanes, hr_real *out) {
    for (int64_t lane = 0; lane < n_lanes; lane += (int64_t)GATHER_VECTORS * LANES) {
        switch ((n_lanes - lane) / LANES) {
        case 1: gather_vectors(g, row, 1, lane, out); break;
        case 2: gather_vectors(g, row, 2, lane, out); break;
        case 3: gather_vectors(g, row, 3, lane, out); break;
        case 4: gather_vectors(g, row, 4, lane, out); break;
        case 5: gather_vectors(g, row, 5, lane, out); break;
        case 6: gather_vectors(g, row, 6, lane, out); break;
        case 7: gather_vectors(g, row, 7, lane, out); break;
        default: gather_vectors(g, row, GATHER_VECTORS, lane, out); break;
        }
    }
}

static void gather(const hr_gather *g, int64_t first, int64_t last) {
    for (int64_t piece = first; piece < last; piece++) {
        const hr_sparse_row row = hr_sparse_row_of(g->entries, piece);
        const int64_t target = g->targets[piece];
        hr_real *out =
            target >= 0 ? g->out + target * g->stride : g->partials + (-1 - target) * g->stride;
        if (g->stride == 1) *out = gather_one(g, row);
        else gather_many(g, row, g->stride, out);
    }
}

/* ---- Coordinate descent ---- */

/* Adds multiples of the row to one line of lanes, and fetches what the next row needs of those. */
static void scatter_line(const hr_visit *visit, int64_t lane, const hr_real *factors) {
    const int32_t *columns = visit->entries->columns;
    const hr_real *values = visit->entries->values;
    const hr_span row = visit->row;
    const hr_span next = visit->next_row;
    const int64_t stride = visit->stride;
    hr_real *weights = visit->weights + lane;
    reals multiples[LINE_VECTORS];
    memcpy(multiples, factors, sizeof multiples);
    for (int64_t e = row.first, coming = next.first; e < row.last; e++, coming++) {
        if (coming < next.last) __builtin_prefetch(weights + columns[coming] * stride);
        hr_real *line = weights + columns[e] * stride;
        const reals x = splat(values[e]);
        UNROLL for (int64_t v = 0; v < LINE_VECTORS; v++) {
            store(line + v * LANES, mul_add(x, multiples[v], load(line + v * LANES)));
        }
    }
}

/* The next row's entries, and this one's cells, which are needed after its scores. */
INLINE void fetch_for(const hr_visit *visit) {
    for (int64_t e = visit->next_row.first; e < visit->next_row.last; e += HR_LINE_REALS) {
        __builtin_prefetch(visit->entries->columns + e);
        __builtin_prefetch((const hr_real *)visit->entries->values + e);
    }
    for (int64_t at = visit->cell.at; at < visit->cell.at + visit->n_lanes; at += HR_LINE_REALS) {
        __builtin_prefetch((const hr_real *)visit->cell.sheets[HR_COSTS] + at);
        __builtin_prefetch((const hr_real *)visit->cell.sheets[HR_DUALS] + at);
    }
}

static void visit_row(const hr_visit *visit) {
    const hr_real *values = visit->entries->values;
    const hr_span row = visit->row;
    fetch_for(visit);
    hr_real square = 0;
#pragma omp simd reduction(+ : square)
    for (int64_t e = row.first; e < row.last; e++) square += values[e] * values[e];

    hr_real scores[HR_VISITED_LANES];
    const hr_gather g = {.entries = visit->entries, .in = visit->weights, .stride = visit->stride};
    const hr_sparse_row whole = {
        .first = row.first, .length = (int32_t)(row.last - row.first), .run = 1, .stride = 1};
    gather_many(&g, whole, hr_round_up(visit->n_lanes, LANES), scores);

    hr_cell cell = visit->cell;
    cell.dtype = HR_REAL_DTYPE;
    for (int64_t lane = 0; lane < visit->n_lanes; lane += HR_LINE_REALS) {
        hr_real factors[HR_LINE_REALS] = {0};
        bool moves = false;
        for (int64_t l = 0; l < hr_min(HR_LINE_REALS, visit->n_lanes - lane); l++, cell.at++) {
            cell.knobs = visit->knobs[lane + l];
            if (cell.knobs.a == 0.0) continue;
            factors[l] = (hr_real)hr_step_descend(&cell, scores[lane + l], square);
            moves |= factors[l] != 0;
        }
        if (moves) scatter_line(visit, lane, factors);
    }
}
