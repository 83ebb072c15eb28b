/* The products of linear models with dense rows: whole matrices, or listed rows for a few lanes. */
#pragma once

#include "backend/cpu/linear/routines.h"
#include "backend/cpu/vector/simd.h"

enum {
    GEMM_LINES = 6,
    GEMM_VECTORS = 2,
    LISTED_ROWS = HR_LISTED_ROWS,
    DOTTED_LANES = 3,
};

/* ---- Whole matrices. Bound by multiply-adds. ---- */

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

/* ---- Listed rows. Bound by their loads. ---- */

INLINE hr_real sum_of_lanes(reals x) {
    hr_real parts[LANES];
    store(parts, x);
    UNROLL for (int half = LANES / 2; half > 0; half /= 2) {
        UNROLL for (int i = 0; i < half; i++) parts[i] += parts[i + half];
    }
    return parts[0];
}

/* Rows that are taken together. */
typedef struct bundle {
    const hr_real *x[LISTED_ROWS], *coming[LISTED_ROWS];
    hr_real *cells[LISTED_ROWS];
    int64_t pitch;
    int64_t n; /* Past so many, the last row repeats. */
} bundle;

INLINE bundle bundle_at(const hr_listed *l, int64_t first) {
    bundle b = {.pitch = l->pitch, .n = l->n_rows - first};
    UNROLL for (int i = 0; i < LISTED_ROWS; i++) {
        const int64_t at = hr_min(first + i, l->n_rows - 1);
        b.x[i] = l->x + l->rows[at] * l->pitch;
        b.coming[i] = l->x + l->rows[at + LISTED_ROWS] * l->pitch;
        b.cells[i] = l->cells + l->rows[at] * l->stride;
    }
    return b;
}

/* For each line of the cache that they read, the products ask for one of the coming rows [from,
 * to). */
INLINE void fetch_coming(const bundle *b, int from, int to, int64_t c) {
    UNROLL for (int i = from; i < to; i++) __builtin_prefetch(b->coming[i] + c);
}

INLINE void dot_vector(const bundle *b, int64_t c, const hr_real *weights, int n_lanes,
                       reals (*sums)[DOTTED_LANES]) {
    reals w[DOTTED_LANES];
    UNROLL for (int l = 0; l < n_lanes; l++) w[l] = load(weights + l * b->pitch + c);
    UNROLL for (int i = 0; i < LISTED_ROWS; i++) {
        const reals x = load(b->x[i] + c);
        UNROLL for (int l = 0; l < n_lanes; l++) sums[i][l] = mul_add(x, w[l], sums[i][l]);
    }
}

INLINE void dot_bundle(const bundle *b, const hr_real *weights, int n_lanes, int from, int to,
                       hr_real (*dots)[DOTTED_LANES]) {
    reals sums[LISTED_ROWS][DOTTED_LANES] = {0};
    int64_t c = 0;
    for (; c + HR_LINE_REALS <= b->pitch; c += HR_LINE_REALS) {
        fetch_coming(b, from, to, c);
        UNROLL for (int64_t v = 0; v < LINE_VECTORS; v++) {
            dot_vector(b, c + v * LANES, weights, n_lanes, sums);
        }
    }
    for (; c < b->pitch; c += LANES) dot_vector(b, c, weights, n_lanes, sums);
    UNROLL for (int i = 0; i < LISTED_ROWS; i++) {
        UNROLL for (int l = 0; l < n_lanes; l++) dots[i][l] = sum_of_lanes(sums[i][l]);
    }
}

INLINE void add_vector(const bundle *b, int64_t c, const reals *factors, bool squares,
                       hr_real *sums) {
    reals sum = {0};
    UNROLL for (int i = 0; i < LISTED_ROWS; i++) {
        const reals value = load(b->x[i] + c);
        sum = mul_add(squares ? value * value : value, factors[i], sum);
    }
    store(sums + c, load(sums + c) + sum);
}

INLINE void add_bundle(const bundle *b, const hr_real *factors, bool squares, int from, int to,
                       hr_real *sums) {
    reals splats[LISTED_ROWS];
    UNROLL for (int i = 0; i < LISTED_ROWS; i++) splats[i] = splat(i < b->n ? factors[i] : 0);
    int64_t c = 0;
    for (; c + HR_LINE_REALS <= b->pitch; c += HR_LINE_REALS) {
        fetch_coming(b, from, to, c);
        UNROLL for (int64_t v = 0; v < LINE_VECTORS; v++) {
            add_vector(b, c + v * LANES, splats, squares, sums);
        }
    }
    for (; c < b->pitch; c += LANES) add_vector(b, c, splats, squares, sums);
}

INLINE void score_bundle(const bundle *b, const hr_real *weights, int64_t lane, int n_lanes) {
    hr_real dots[LISTED_ROWS][DOTTED_LANES];
    dot_bundle(b, weights + lane * b->pitch, n_lanes, 0, LISTED_ROWS, dots);
    UNROLL for (int i = 0; i < LISTED_ROWS; i++) {
        UNROLL for (int l = 0; l < n_lanes; l++) b->cells[i][lane + l] = dots[i][l];
    }
}

/* One lane on its own is the slowest, so four are taken as two and two. */
static void dot_listed(const hr_listed *listed, const hr_real *weights, int64_t n_lanes) {
    const hr_listed l = *listed;
    for (int64_t first = 0; first < l.n_rows; first += LISTED_ROWS) {
        const bundle b = bundle_at(&l, first);
        int64_t lane = 0;
        for (; n_lanes - lane >= 3 && n_lanes - lane != 4; lane += 3)
            score_bundle(&b, weights, lane, 3);
        for (; n_lanes - lane >= 2; lane += 2) score_bundle(&b, weights, lane, 2);
        if (lane < n_lanes) score_bundle(&b, weights, lane, 1);
    }
}

static void add_listed(const hr_listed *listed, bool squares, hr_real *sums) {
    const hr_listed l = *listed;
    for (int64_t first = 0; first < l.n_rows; first += LISTED_ROWS) {
        const bundle b = bundle_at(&l, first);
        hr_real factors[LISTED_ROWS];
        UNROLL for (int i = 0; i < LISTED_ROWS; i++) factors[i] = *b.cells[i];
        if (squares) add_bundle(&b, factors, true, 0, LISTED_ROWS, sums);
        else add_bundle(&b, factors, false, 0, LISTED_ROWS, sums);
    }
}

static void bend_listed(const hr_listed *listed, const hr_real *weights, hr_real *sums) {
    const hr_listed l = *listed;
    for (int64_t first = 0; first < l.n_rows; first += LISTED_ROWS) {
        const bundle b = bundle_at(&l, first);
        hr_real dots[LISTED_ROWS][DOTTED_LANES];
        hr_real factors[LISTED_ROWS];
        dot_bundle(&b, weights, 1, 0, LISTED_ROWS / 2, dots);
        UNROLL for (int i = 0; i < LISTED_ROWS; i++) factors[i] = dots[i][0] * *b.cells[i];
        add_bundle(&b, factors, false, LISTED_ROWS / 2, LISTED_ROWS, sums);
    }
}
