/* The routines of svm/tile.h. A strip of a few rows against one panel goes through the product,
 * the kernel function and the weighted sum before the next strip starts.
 *
 * The dense product is bound by multiply-adds; the compact one by loads, one for each of them. */
#pragma once

#include <float.h>

#include "backend/cpu/svm/tile.h"
#include "backend/cpu/vector/entries.h"
#include "backend/cpu/vector/functions.h"

enum {
    STRIP = HR_STRIP_ROWS,
    DENSE_VECTORS = REGISTERS / 8, /* STRIP times as many sums fill three quarters of them. */
    DENSE_WIDTH = DENSE_VECTORS * LANES,
    SETS = DENSE_VECTORS,
    ADDED_LINES = 4,
    FETCHED_COLUMNS = 16, /* A cache line. */
    STRIP_STRIDE = SPARSE_VECTORS * LANES,
    NEAR_BYTES = 16 << 10 /* Of panels that stay in the first-level cache. */
};

/* Norms */

INLINE void dense_norms(const hr_rows *rows, int64_t first, int n_rows) {
    const hr_real *x = rows->values + first * rows->n_cols;
    reals sums[STRIP] = {0};
    for (int64_t c = 0; c < rows->n_cols; c++) {
        UNROLL for (int i = 0; i < n_rows; i++) {
            const reals value = splat(x[i * rows->n_cols + c]);
            sums[i] = mul_add(value, value, sums[i]);
        }
    }
    UNROLL for (int i = 0; i < n_rows; i++) rows->norms[first + i] = sums[i][0];
}

/* Every lane does the same sum, for the sake of rounding exactly as the products do. */
static void tile_measure(const hr_rows *rows, int64_t first, int64_t n) {
    const int64_t end = first + n;
    if (rows->form == HR_FORM_DENSE) {
        for (; first + STRIP <= end; first += STRIP) dense_norms(rows, first, STRIP);
        for (; first < end; first++) dense_norms(rows, first, 1);
    } else {
        for (; first < end; first++) rows->norms[first] = entry_norm(rows, first);
    }
}

/* Products */

INLINE void add_columns(const hr_real *const *x, int n_rows, int64_t first, int64_t last,
                        const hr_real *panel, int n_vectors, reals (*sums)[DENSE_VECTORS]) {
    for (int64_t c = first; c < last; c++) {
        reals column[DENSE_VECTORS];
        UNROLL for (int v = 0; v < n_vectors; v++) {
            column[v] = load(panel + (c * n_vectors + v) * LANES);
        }
        UNROLL for (int i = 0; i < n_rows; i++) {
            const reals value = splat(x[i][c]);
            UNROLL for (int v = 0; v < n_vectors; v++) {
                sums[i][v] = mul_add(value, column[v], sums[i][v]);
            }
        }
    }
}

/* Rows lie scattered in main memory, so each strip fetches the next while it computes. */
typedef struct dense_strip {
    const hr_real *x[STRIP], *coming[STRIP];
    int64_t n_cols;
} dense_strip;

INLINE void dense_panel_dots(const dense_strip *rows, int n_rows, const hr_real *panel,
                             int n_vectors, hr_real *strip) {
    reals sums[STRIP][DENSE_VECTORS] = {0};
    int64_t c = 0;
    for (; c + FETCHED_COLUMNS <= rows->n_cols; c += FETCHED_COLUMNS) {
        UNROLL for (int i = 0; i < n_rows; i++) __builtin_prefetch(rows->coming[i] + c, 0, 2);
        add_columns(rows->x, n_rows, c, c + FETCHED_COLUMNS, panel, n_vectors, sums);
    }
    add_columns(rows->x, n_rows, c, rows->n_cols, panel, n_vectors, sums);
    UNROLL for (int64_t i = 0; i < n_rows; i++) {
        UNROLL for (int64_t v = 0; v < n_vectors; v++) {
            store(strip + i * STRIP_STRIDE + v * LANES, sums[i][v]);
        }
    }
}

INLINE void dense_dots(hr_row_list list, int n_rows, const hr_panels *panels, hr_real *strip) {
    dense_strip rows = {.n_cols = list.rows->n_cols};
    UNROLL for (int i = 0; i < n_rows; i++) {
        rows.x[i] = list.rows->values + list.ids[i] * rows.n_cols;
        rows.coming[i] = list.rows->values + list.ids[hr_min(n_rows + i, list.n - 1)] * rows.n_cols;
    }
    for (int64_t j = 0; j < panels->n; j += DENSE_WIDTH) {
        const hr_real *panel = panels->values + j * rows.n_cols;
        const int64_t n_vectors = hr_min(DENSE_VECTORS, (panels->n - j) / LANES);
        UNROLL for (int n = DENSE_VECTORS; n > 0; n--) {
            if (n == n_vectors) dense_panel_dots(&rows, n_rows, panel, n, strip + j);
        }
    }
}

static void look_up(const hr_kernel_table *table, const int32_t *ids, int n_rows,
                    const hr_panels *panel, hr_real *strip) {
    const int64_t *offsets = panel->offsets;
    const int64_t n = panel->n;
    for (int i = 0; i < n_rows; i++, strip += STRIP_STRIDE) {
        const int64_t at = (table->columns ? table->columns[ids[i]] : ids[i]) * table->col_stride;
        if (table->dtype == HR_F32) {
            const float *column = (const float *)table->values + at;
            UNROLL for (int64_t j = 0; j < n; j++) strip[j] = column[offsets[j]];
        } else {
            const double *column = (const double *)table->values + at;
            UNROLL for (int64_t j = 0; j < n; j++) strip[j] = (hr_real)column[offsets[j]];
        }
    }
}

/* Kernel functions */

/* Works with half of the squared distance, which cannot overflow for equal rows. */
INLINE void apply_rbf(double gamma, const hr_rows *rows, const int32_t *ids, int n_rows,
                      const hr_panels *panel, hr_real *strip) {
    const reals factor = greater(splat(-HR_BY_PRECISION(FLT_MAX, DBL_MAX)),
                                 splat((hr_real)(-2.0 * M_LOG2E * gamma)));
    reals half_norms[STRIP];
    UNROLL for (int i = 0; i < n_rows; i++) half_norms[i] = splat(0.5F * rows->norms[ids[i]]);
    for (int64_t j = 0; j < panel->n; j += LANES) {
        const reals others = 0.5F * load(panel->norms + j);
        UNROLL for (int64_t i = 0; i < n_rows; i++) {
            hr_real *at = strip + i * STRIP_STRIDE + j;
            const reals half_distance = greater(splat(0.0F), (half_norms[i] + others) - load(at));
            store(at, exp2_reals(half_distance * factor));
        }
    }
}

static void apply_chi2(const hr_rows *rows, const int32_t *ids, int n_rows, const hr_panels *panel,
                       hr_real *strip) {
    for (int i = 0; i < n_rows; i++, strip += STRIP_STRIDE) {
        for (int64_t j = 0; j < panel->n; j += LANES) {
            const reals norms = rows->norms[ids[i]] + load(panel->norms + j);
            store(strip + j, 1 - greater(splat(0), norms - 2 * load(strip + j)));
        }
    }
}

static void apply_to_dots(hr_kernel kernel, int n_rows, int64_t width, hr_real *strip) {
    const reals gamma = splat(HR_BY_PRECISION(kernel.gamma, kernel.wide_gamma));
    const reals coef0 = splat(HR_BY_PRECISION(kernel.coef0, kernel.wide_coef0));
    for (int i = 0; i < n_rows; i++, strip += STRIP_STRIDE) {
        for (int64_t j = 0; j < width; j += LANES) {
            const reals x = mul_add(gamma, load(strip + j), coef0);
            store(strip + j,
                  kernel.kind == HR_POLY ? power_reals(x, kernel.degree) : tanh_reals(x));
        }
    }
}

INLINE void fill_strip(hr_kernel kernel, hr_row_list list, int n_rows, const hr_panels *panel,
                       hr_real *strip) {
    const hr_rows *rows = list.rows;
    if (rows->form == HR_FORM_TABLE) {
        look_up(&rows->table, list.ids, n_rows, panel, strip);
        return;
    }
    if (rows->chi2 || rows->form == HR_FORM_SPARSE)
        for (int64_t i = 0; i < n_rows; i++)
            entry_products(rows, list.ids[i], panel, strip + i * STRIP_STRIDE);
    else if (rows->form == HR_FORM_COMPACT)
        for (int64_t i = 0; i < n_rows; i++)
            products(false, false, rows, list.ids[i], panel, strip + i * STRIP_STRIDE);
    else dense_dots(list, n_rows, panel, strip);

    const double gamma =
        HR_BY_PRECISION(kernel.gamma, kernel.wide_gamma) * (rows->chi2 ? 2.0 : 1.0);
    switch (kernel.kind) {
    case HR_RBF:
    case HR_EXP_CHI2: apply_rbf(gamma, rows, list.ids, n_rows, panel, strip); break;
    case HR_CHI2: apply_chi2(rows, list.ids, n_rows, panel, strip); break;
    case HR_POLY:
    case HR_SIGMOID: apply_to_dots(kernel, n_rows, panel->n, strip); break;
    default: break;
    }
}

/* Fills the strip from the start of `list`, and returns how many rows it took: STRIP or 1. */
static int next_strip(hr_kernel kernel, hr_row_list list, const hr_panels *panel, hr_real *strip) {
    if (list.n >= STRIP) {
        fill_strip(kernel, list, STRIP, panel, strip);
        return STRIP;
    }
    fill_strip(kernel, list, 1, panel, strip);
    return 1;
}

/* The rows of the panels that a strip meets at once. Short rows take several panels, or starting on
 * a strip would be much of its work. */
static int64_t reach_of(hr_row_list list, const hr_panels *panels) {
    const bool are_short = panels->n_cols * STRIP_STRIDE * (int64_t)sizeof(hr_real) <= NEAR_BYTES;
    const bool joins = list.rows->form == HR_FORM_DENSE && are_short;
    return joins ? STRIP_STRIDE : panels->width;
}

static void tile_values(hr_kernel kernel, hr_row_list list, const hr_panels *panels, hr_real *out,
                        int64_t stride) {
    _Alignas(reals) hr_real strip[STRIP * STRIP_STRIDE];
    const int64_t reach = reach_of(list, panels);
    for (int64_t first = 0; first < panels->n; first += reach) {
        const hr_panels panel = hr_panels_part(panels, first, reach);
        for (int64_t i = 0; i < list.n;) {
            const int n_rows = next_strip(kernel, hr_row_list_part(list, i, list.n), &panel, strip);
            for (int64_t r = 0; r < n_rows; r++, i++)
                for (int64_t j = 0; j < panel.n; j += LANES)
                    store(out + i * stride + first + j, load(strip + r * STRIP_STRIDE + j));
        }
    }
}

/* Weighted sums */

/* Adds to the sums of `n_sets` sets, each of which is kept as a vector until the last panel. */
INLINE void weigh_sets(const hr_real *strip, int n_rows, int64_t width, hr_weights weights,
                       int64_t first_set, int n_sets, double *lanes) {
    const double *values = weights.values + first_set * weights.stride;
    const int64_t row_stride = weights.n_sets * DOUBLE_LANES;
    lanes += first_set * DOUBLE_LANES;
    doubles sums[STRIP][SETS];
    UNROLL for (int i = 0; i < n_rows; i++) {
        UNROLL for (int64_t s = 0; s < n_sets; s++) {
            sums[i][s] = load_doubles(lanes + i * row_stride + s * DOUBLE_LANES);
        }
    }
    for (int64_t j = 0; j < width; j += DOUBLE_LANES) {
        UNROLL for (int64_t i = 0; i < n_rows; i++) {
            const doubles value = widen(strip + i * STRIP_STRIDE + j);
            UNROLL for (int s = 0; s < n_sets; s++) {
                const doubles weight = load_doubles(values + s * weights.stride + j);
                sums[i][s] = mul_add_doubles(weight, value, sums[i][s]);
            }
        }
    }
    UNROLL for (int i = 0; i < n_rows; i++) {
        UNROLL for (int64_t s = 0; s < n_sets; s++) {
            store_doubles(lanes + i * row_stride + s * DOUBLE_LANES, sums[i][s]);
        }
    }
}

INLINE void weigh_strip(const hr_real *strip, int n_rows, int64_t width, hr_weights weights,
                        double *lanes) {
    int64_t s = 0;
    for (; s + SETS <= weights.n_sets; s += SETS)
        weigh_sets(strip, n_rows, width, weights, s, SETS, lanes);
    for (; s < weights.n_sets; s++) weigh_sets(strip, n_rows, width, weights, s, 1, lanes);
}

INLINE double sum_lanes(const double *lanes) {
    double sum = lanes[0] + lanes[1];
    UNROLL for (int lane = 2; lane < DOUBLE_LANES; lane += 2) sum += lanes[lane] + lanes[lane + 1];
    return sum;
}

static void tile_weigh(hr_kernel kernel, hr_row_list list, const hr_panels *panels,
                       hr_weights weights, double *scratch, double *sums) {
    _Alignas(reals) hr_real strip[STRIP * STRIP_STRIDE];
    const int64_t n_sums = list.n * weights.n_sets;
    memset(scratch, 0, n_sums * sizeof(doubles));
    const int64_t reach = reach_of(list, panels);
    for (int64_t first = 0; first < panels->n; first += reach) {
        const hr_panels panel = hr_panels_part(panels, first, reach);
        for (int64_t i = 0; i < list.n;) {
            double *lanes = scratch + i * weights.n_sets * DOUBLE_LANES;
            const int n_rows = next_strip(kernel, hr_row_list_part(list, i, list.n), &panel, strip);
            if (n_rows == STRIP) weigh_strip(strip, STRIP, panel.n, weights, lanes);
            else weigh_strip(strip, 1, panel.n, weights, lanes);
            i += n_rows;
        }
        weights.values += panel.n;
    }
    for (int64_t i = 0; i < n_sums; i++) sums[i] = sum_lanes(scratch + i * DOUBLE_LANES);
}

/* Lines are short pieces of long rows, so the processor cannot guess where the next ones are. */
INLINE void add_some_lines(const hr_real *const *lines, const double *weights, int n_lines,
                           int64_t n_left, int64_t n, double *sums) {
    const hr_real *line[ADDED_LINES];
    const hr_real *coming[ADDED_LINES];
    doubles weight[ADDED_LINES];
    UNROLL for (int j = 0; j < n_lines; j++) {
        line[j] = lines[j];
        coming[j] = lines[hr_min(ADDED_LINES + j, n_left - 1)];
        weight[j] = splat_double(weights[j]);
    }
    for (int64_t i = 0; i < n; i += LANES) {
        UNROLL for (int j = 0; j < n_lines; j++) __builtin_prefetch(coming[j] + i);
        UNROLL for (int64_t at = i; at < i + LANES; at += DOUBLE_LANES) {
            doubles sum = load_doubles(sums + at);
            UNROLL for (int j = 0; j < n_lines; j++) {
                sum = mul_add_doubles(weight[j], widen(line[j] + at), sum);
            }
            store_doubles(sums + at, sum);
        }
    }
}

static void tile_add_lines(const hr_real *const *lines, const double *weights, int64_t n_lines,
                           int64_t n, double *sums) {
    int64_t j = 0;
    for (; j + ADDED_LINES <= n_lines; j += ADDED_LINES)
        add_some_lines(lines + j, weights + j, ADDED_LINES, n_lines - j, n, sums);
    for (; j < n_lines; j++) add_some_lines(lines + j, weights + j, 1, n_lines - j, n, sums);
}

static const hr_tile_routines tile_routines = {.dense_width = DENSE_WIDTH,
                                               .sparse_width = (int64_t)SPARSE_VECTORS * LANES,
                                               .measure = tile_measure,
                                               .values = tile_values,
                                               .weigh = tile_weigh,
                                               .add_lines = tile_add_lines};
