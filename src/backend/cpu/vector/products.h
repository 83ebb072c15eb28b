/* The products of linear models. Vectors run along the lanes where all of a row's are wanted, and
 * along the row where few are. */
#pragma once

#include "backend/cpu/vector/sweep.h"

enum {
    GEMM_LINES = 6,
    GEMM_VECTORS = 2,
    LISTED_ROWS = 4,
    GATHER_VECTORS = 8,
};

/* ---- Along the lanes. Bound by multiply-adds. ---- */

INLINE void gemm_tile(const hr_gemm *g, bool squares, int n_lines, int n_vectors, int64_t line,
                      int64_t lane) {
    const hr_real *a = g->a + line * g->m_stride;
    const hr_real *b = g->b + lane;
    reals sums[GEMM_LINES][GEMM_VECTORS] = {0};
    for (int64_t t = 0; t < g->depth; t++, a += g->t_stride, b += g->stride) {
        UNROLL for (int64_t m = 0; m < n_lines; m++) {
            const reals x = splat(a[m * g->m_stride]);
            UNROLL for (int64_t v = 0; v < n_vectors; v++) sums[m][v] =
                mul_add(squares ? x * x : x, load(b + v * LANES), sums[m][v]);
        }
    }
    UNROLL for (int64_t m = 0; m < n_lines; m++) {
        hr_real *c = g->c + (line + m) * g->stride + lane;
        UNROLL for (int64_t v = 0; v < n_vectors; v++)
            store(c + v * LANES, g->adds ? load(c + v * LANES) + sums[m][v] : sums[m][v]);
    }
}

INLINE void gemm_lines(const hr_gemm *g, bool squares, int n_lines, int64_t line) {
    int64_t lane = 0;
    for (; lane + LANES < g->stride; lane += (int64_t)GEMM_VECTORS * LANES)
        gemm_tile(g, squares, n_lines, GEMM_VECTORS, line, lane);
    if (lane < g->stride) gemm_tile(g, squares, n_lines, 1, line, lane);
}

INLINE void gemm_all(hr_gemm g, bool squares) {
    int64_t line = 0;
    for (; line + GEMM_LINES <= g.n_lines; line += GEMM_LINES)
        gemm_lines(&g, squares, GEMM_LINES, line);
    for (; line < g.n_lines; line++) gemm_lines(&g, squares, 1, line);
}

static void gemm(const hr_gemm *g) {
    if (g->squares) gemm_all(*g, true);
    else gemm_all(*g, false);
}

/* ---- Along the rows. Bound by their loads. ---- */

INLINE hr_real sum_of_lanes(reals x) {
    hr_real parts[LANES];
    store(parts, x);
    UNROLL for (int half = LANES / 2; half > 0; half /= 2) {
        UNROLL for (int i = 0; i < half; i++) parts[i] += parts[i + half];
    }
    return parts[0];
}

INLINE void dot_rows(const hr_listed *l, const int32_t *rows, int n, const hr_real *weights) {
    reals sums[LISTED_ROWS] = {0};
    for (int64_t c = 0; c < l->pitch; c += LANES) {
        const reals w = load(weights + c);
        UNROLL for (int i = 0; i < n; i++) sums[i] =
            mul_add(load(l->x + rows[i] * l->pitch + c), w, sums[i]);
    }
    UNROLL for (int i = 0; i < n; i++) l->cells[rows[i] * l->stride] = sum_of_lanes(sums[i]);
}

static void dot_listed(const hr_listed *listed, const hr_real *weights) {
    const hr_listed l = *listed;
    int64_t i = 0;
    for (; i + LISTED_ROWS <= l.n_rows; i += LISTED_ROWS)
        dot_rows(&l, l.rows + i, LISTED_ROWS, weights);
    for (; i < l.n_rows; i++) dot_rows(&l, l.rows + i, 1, weights);
}

INLINE void add_some_rows(const hr_listed *l, bool squares, const int32_t *rows, int n,
                          hr_real *sums) {
    const hr_real *x[LISTED_ROWS];
    reals factors[LISTED_ROWS];
    UNROLL for (int i = 0; i < n; i++) {
        x[i] = l->x + rows[i] * l->pitch;
        factors[i] = splat(l->cells[rows[i] * l->stride]);
    }
    for (int64_t c = 0; c < l->pitch; c += LANES) {
        reals sum = {0};
        UNROLL for (int i = 0; i < n; i++) {
            const reals value = load(x[i] + c);
            sum = mul_add(squares ? value * value : value, factors[i], sum);
        }
        store(sums + c, load(sums + c) + sum);
    }
}

INLINE void add_all_rows(hr_listed l, bool squares, hr_real *sums) {
    int64_t i = 0;
    for (; i + LISTED_ROWS <= l.n_rows; i += LISTED_ROWS)
        add_some_rows(&l, squares, l.rows + i, LISTED_ROWS, sums);
    for (; i < l.n_rows; i++) add_some_rows(&l, squares, l.rows + i, 1, sums);
}

static void add_listed(const hr_listed *listed, bool squares, hr_real *sums) {
    if (squares) add_all_rows(*listed, true, sums);
    else add_all_rows(*listed, false, sums);
}

/* ---- Sparse. Bound by the scattered loads of `in`. ---- */

INLINE int64_t slot_after(hr_sparse_row row, int32_t j, int64_t slot) {
    const int32_t in_run = row.run - 1;
    return slot + ((j & in_run) == in_run ? row.stride - in_run : 1);
}

static hr_real gather_one(const hr_gather *g, hr_sparse_row row) {
    const int32_t *columns = g->pieces->entries.columns;
    const hr_real *values = g->pieces->entries.values;
    hr_real sums[LISTED_ROWS] = {0};
    int64_t at = row.first;
    int32_t j = 0;
    for (; row.stride == 1 && !g->squares && j + LISTED_ROWS <= row.length; j += LISTED_ROWS) {
        UNROLL for (int i = 0; i < LISTED_ROWS; i++, at++) sums[i] +=
            values[at] * g->in[columns[at]];
    }
    for (; j < row.length; at = slot_after(row, j++, at))
        sums[0] += (g->squares ? values[at] * values[at] : values[at]) * g->in[columns[at]];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

INLINE void gather_vectors(const hr_gather *g, hr_sparse_row row, int n_vectors, int64_t lane,
                           hr_real *out) {
    const int32_t *columns = g->pieces->entries.columns;
    const hr_real *values = g->pieces->entries.values;
    reals sums[GATHER_VECTORS] = {0};
    int64_t at = row.first;
    for (int32_t j = 0; j < row.length; at = slot_after(row, j++, at)) {
        const reals x = splat(g->squares ? values[at] * values[at] : values[at]);
        const hr_real *in = g->in + columns[at] * g->stride + lane;
        UNROLL for (int64_t v = 0; v < n_vectors; v++) sums[v] =
            mul_add(x, load(in + v * LANES), sums[v]);
    }
    UNROLL for (int64_t v = 0; v < n_vectors; v++) store(out + lane + v * LANES, sums[v]);
}

static void gather_many(const hr_gather *g, hr_sparse_row row, hr_real *out) {
    for (int64_t lane = 0; lane < g->stride; lane += (int64_t)GATHER_VECTORS * LANES) {
        switch ((g->stride - lane) / LANES) {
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
        const hr_sparse_row row = hr_sparse_row_of(&g->pieces->entries, piece);
        const int64_t target = g->pieces->targets[piece];
        hr_real *out =
            target >= 0 ? g->out + target * g->stride : g->partials + (-1 - target) * g->stride;
        if (g->stride == 1) *out = gather_one(g, row);
        else gather_many(g, row, out);
    }
}

static void visit_row(const hr_visit *d, const int32_t *columns, const hr_real *values, int64_t n) {
    enum { VECTORS = (int)HR_LINE_REALS / (int)LANES };
    hr_real *const weights = d->weights;
    const int64_t stride = d->stride;
    reals sums[VECTORS] = {0};
    hr_real square = 0;
    for (int64_t e = 0; e < n; e++) {
        square += values[e] * values[e];
        UNROLL for (int64_t v = 0; v < VECTORS; v++) sums[v] =
            mul_add(splat(values[e]), load(weights + columns[e] * stride + v * LANES), sums[v]);
    }
    hr_real scores[HR_LINE_REALS];
    hr_real factors[HR_LINE_REALS] = {0};
    hr_cell cell = d->cell;
    bool moves = false;
    memcpy(scores, sums, sizeof scores);
    cell.dtype = HR_REAL_DTYPE;
    for (int64_t l = 0; l < d->n_lanes; l++, cell.at++) {
        cell.knobs = d->knobs[l];
        if (cell.knobs.a != 0.0) factors[l] = (hr_real)hr_step_descend(&cell, scores[l], square);
        moves |= factors[l] != 0;
    }
    memcpy(sums, factors, sizeof sums);
    for (int64_t e = 0; moves && e < n; e++) {
        hr_real *line = weights + columns[e] * stride;
        const reals x = splat(values[e]);
        UNROLL for (int64_t v = 0; v < VECTORS; v++)
            store(line + v * LANES, mul_add(x, sums[v], load(line + v * LANES)));
    }
}

static const hr_linear_routines linear_routines = {sweep_lines, gemm,   dot_listed,
                                                   add_listed,  gather, visit_row};
