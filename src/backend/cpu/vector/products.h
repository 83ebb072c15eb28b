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
        reals line_of_b[GEMM_VECTORS];
        UNROLL for (int64_t v = 0; v < n_vectors; v++) {
            const reals value = load(b + v * LANES);
            line_of_b[v] = squares ? value * value : value;
        }
        UNROLL for (int64_t m = 0; m < n_lines; m++) {
            const reals x = splat(a[m * g->m_stride]);
            UNROLL for (int64_t v = 0; v < n_vectors; v++) {
                sums[m][v] = mul_add(x, line_of_b[v], sums[m][v]);
            }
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
    for (; line + 4 <= g.n_lines; line += 4) gemm_lines(&g, squares, 4, line);
    for (; line + 2 <= g.n_lines; line += 2) gemm_lines(&g, squares, 2, line);
    if (line < g.n_lines) gemm_lines(&g, squares, 1, line);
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

/* Rows that are taken together. Those that come next are fetched meanwhile. */
typedef struct bundle {
    const hr_real *x[LISTED_ROWS], *coming[LISTED_ROWS];
    hr_real *cells[LISTED_ROWS];
    int64_t n; /* Past so many, the last row repeats. */
} bundle;

INLINE bundle bundle_at(const hr_listed *l, int64_t first) {
    bundle b = {.n = l->n_rows - first};
    UNROLL for (int i = 0; i < LISTED_ROWS; i++) {
        const int64_t row = l->rows[hr_min(first + i, l->n_rows - 1)];
        b.x[i] = l->x + row * l->pitch;
        b.cells[i] = l->cells + row * l->stride;
        b.coming[i] = l->x + l->rows[hr_min(first + LISTED_ROWS + i, l->n_rows - 1)] * l->pitch;
    }
    return b;
}

/* Fetches the coming rows [from, to). */
INLINE void dot_bundle(const bundle *b, int64_t pitch, const hr_real *weights, int from, int to,
                       hr_real *dots) {
    reals sums[LISTED_ROWS] = {0};
    for (int64_t c = 0; c < pitch; c += LANES) {
        const reals w = load(weights + c);
        UNROLL for (int i = from; i < to; i++) __builtin_prefetch(b->coming[i] + c);
        UNROLL for (int i = 0; i < LISTED_ROWS; i++) {
            sums[i] = mul_add(load(b->x[i] + c), w, sums[i]);
        }
    }
    UNROLL for (int i = 0; i < LISTED_ROWS; i++) dots[i] = sum_of_lanes(sums[i]);
}

INLINE void add_bundle(const bundle *b, int64_t pitch, const hr_real *factors, bool squares,
                       int from, int to, hr_real *sums) {
    reals splats[LISTED_ROWS];
    UNROLL for (int i = 0; i < LISTED_ROWS; i++) splats[i] = splat(i < b->n ? factors[i] : 0);
    for (int64_t c = 0; c < pitch; c += LANES) {
        reals sum = {0};
        UNROLL for (int i = from; i < to; i++) __builtin_prefetch(b->coming[i] + c);
        UNROLL for (int i = 0; i < LISTED_ROWS; i++) {
            const reals value = load(b->x[i] + c);
            sum = mul_add(squares ? value * value : value, splats[i], sum);
        }
        store(sums + c, load(sums + c) + sum);
    }
}

static void dot_listed(const hr_listed *listed, const hr_real *weights) {
    const hr_listed l = *listed;
    for (int64_t first = 0; first < l.n_rows; first += LISTED_ROWS) {
        const bundle b = bundle_at(&l, first);
        hr_real dots[LISTED_ROWS];
        dot_bundle(&b, l.pitch, weights, 0, LISTED_ROWS, dots);
        UNROLL for (int i = 0; i < LISTED_ROWS; i++) * b.cells[i] = dots[i];
    }
}

static void add_listed(const hr_listed *listed, bool squares, hr_real *sums) {
    const hr_listed l = *listed;
    for (int64_t first = 0; first < l.n_rows; first += LISTED_ROWS) {
        const bundle b = bundle_at(&l, first);
        hr_real factors[LISTED_ROWS];
        UNROLL for (int i = 0; i < LISTED_ROWS; i++) factors[i] = *b.cells[i];
        if (squares) add_bundle(&b, l.pitch, factors, true, 0, LISTED_ROWS, sums);
        else add_bundle(&b, l.pitch, factors, false, 0, LISTED_ROWS, sums);
    }
}

static void bend_listed(const hr_listed *listed, const hr_real *weights, hr_real *sums) {
    const hr_listed l = *listed;
    for (int64_t first = 0; first < l.n_rows; first += LISTED_ROWS) {
        const bundle b = bundle_at(&l, first);
        hr_real factors[LISTED_ROWS];
        dot_bundle(&b, l.pitch, weights, 0, LISTED_ROWS / 2, factors);
        UNROLL for (int i = 0; i < LISTED_ROWS; i++) factors[i] *= *b.cells[i];
        add_bundle(&b, l.pitch, factors, false, LISTED_ROWS / 2, LISTED_ROWS, sums);
    }
}

/* ---- Outer products, in double. Bound by multiply-adds. ---- */

enum { OUTER_LINES = HR_BY_PRECISION(4, 2), OUTER_VECTORS = LANES / DOUBLE_LANES };

INLINE void outer_tile(const double *scaled, const double *plain, int64_t n_rows, int64_t pitch,
                       double *tile) {
    doubles sums[OUTER_LINES][OUTER_VECTORS] = {0};
    for (int64_t t = 0; t < n_rows; t++, scaled += pitch, plain += pitch) {
        UNROLL for (int64_t m = 0; m < OUTER_LINES; m++) {
            UNROLL for (int64_t v = 0; v < OUTER_VECTORS; v++) {
                sums[m][v] = mul_add_doubles(splat_double(scaled[m]),
                                             load_doubles(plain + v * DOUBLE_LANES), sums[m][v]);
            }
        }
    }
    UNROLL for (int64_t m = 0; m < OUTER_LINES; m++) {
        UNROLL for (int64_t v = 0; v < OUTER_VECTORS; v++) {
            double *at = tile + m * pitch + v * DOUBLE_LANES;
            store_doubles(at, load_doubles(at) + sums[m][v]);
        }
    }
}

static void add_outer(const hr_outer *outer, double *matrix) {
    _Alignas(doubles) double plain[HR_OUTER_ROWS * HR_MOST_OUTER_PITCH];
    _Alignas(doubles) double scaled[HR_OUTER_ROWS * HR_MOST_OUTER_PITCH];
    const int64_t n_rows = outer->n_rows;
    const int64_t pitch = outer->pitch;
    double *totals = matrix + pitch * pitch;
    for (int64_t t = 0; t < n_rows; t++) {
        const hr_real *x = outer->x[t];
        const doubles factor = splat_double(outer->factors[t]);
        for (int64_t c = 0; c < pitch; c += DOUBLE_LANES) {
            const doubles values = widen(x + c);
            store_doubles(plain + t * pitch + c, values);
            store_doubles(scaled + t * pitch + c, factor * values);
            store_doubles(totals + c, load_doubles(totals + c) + factor * values);
        }
    }
    for (int64_t line = 0; line < pitch; line += OUTER_LINES)
        for (int64_t c = 0; c <= line; c += LANES)
            outer_tile(scaled + line, plain + c, n_rows, pitch, matrix + line * pitch + c);
}

/* ---- Sparse. Bound by the scattered loads of `in`. ---- */

INLINE int64_t slot_after(hr_sparse_row row, int32_t j, int64_t slot) {
    const int32_t in_run = row.run - 1;
    return slot + ((j & in_run) == in_run ? row.stride - in_run : 1);
}

static hr_real gather_one(const hr_gather *g, hr_sparse_row row) {
    const int32_t *columns = g->entries->columns;
    const hr_real *values = g->entries->values;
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
    const int32_t *columns = g->entries->columns;
    const hr_real *values = g->entries->values;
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

/* ---- Coordinate descent. Bound by the scattered lines of the weights. ---- */

enum { LINE_VECTORS = (int)HR_LINE_REALS / (int)LANES };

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

static void visit_row(const hr_visit *visit) {
    const hr_real *values = visit->entries->values;
    const hr_span row = visit->row;
    for (int64_t e = visit->next_row.first; e < visit->next_row.last; e += HR_LINE_REALS) {
        __builtin_prefetch(visit->entries->columns + e);
        __builtin_prefetch(values + e);
    }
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

static const hr_linear_routines linear_routines = {.sweep = sweep_lines,
                                                   .gemm = gemm,
                                                   .dot_listed = dot_listed,
                                                   .add_listed = add_listed,
                                                   .bend_listed = bend_listed,
                                                   .add_outer = add_outer,
                                                   .gather = gather,
                                                   .descend = visit_row};
