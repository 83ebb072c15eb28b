/* Products that go through a row's entries a chunk at a time: those of sparse rows, and all
 * chi-square products. Listing first, without branches, the entries that can add anything leaves
 * the arithmetic with no idle work. */
#pragma once

#include <float.h>
#include <math.h>

#include "backend/cpu/svm/tile.h"
#include "backend/cpu/vector/simd.h"

enum {
    SPARSE_VECTORS = 8, /* Enough independent sums to hide a multiply-add's latency. */
    CHUNK = 256
};

/* Listing */

INLINE int64_t row_length(const hr_rows *rows, int64_t row) {
    return rows->form == HR_FORM_SPARSE ? rows->sparse->lengths[row] : rows->n_cols;
}

INLINE int64_t list_dense(const hr_rows *rows, int64_t row, int64_t first, hr_entry *entries) {
    const hr_real *x = rows->values + row * rows->n_cols;
    const int64_t end = hr_min(first + CHUNK, rows->n_cols);
    int64_t n = 0;
    for (int64_t c = first; c < end; c++) {
        entries[n] = (hr_entry){(uint32_t)c, x[c]};
        n += x[c] != 0;
    }
    return n;
}

/* `run` is that of `row`, as a constant. */
INLINE int64_t list_runs(const hr_sparse *m, hr_sparse_row row, int run, int64_t first,
                         const uint32_t *slots, hr_entry *entries) {
    const int32_t *columns = m->columns;
    const hr_real *values = m->values;
    int64_t at = row.first + first / run * row.stride;
    int64_t n = 0;
    for (int64_t left = hr_min(CHUNK, row.length - first); left > 0; left -= run) {
        for (int64_t k = 0; k < hr_min(run, left); k++) {
            const uint32_t slot = slots[columns[at + k]];
            entries[n] = (hr_entry){slot, values[at + k]};
            n += slot != 0;
        }
        at += row.stride;
    }
    return n;
}

/* The entries of the chunk that starts at `first`, by their columns in the panel. */
static int64_t list_chunk(const hr_rows *rows, int64_t id, int64_t first, const hr_panels *panel,
                          hr_entry *entries) {
    if (rows->form == HR_FORM_DENSE) return list_dense(rows, id, first, entries);
    const hr_sparse_row row = hr_sparse_row_of(rows->sparse, id);
    if (row.run == 1) return list_runs(rows->sparse, row, 1, first, panel->slots, entries);
    return list_runs(rows->sparse, row, HR_ELLPACK_RUN, first, panel->slots, entries);
}

/* Arithmetic */

/* sum + a b / (a + b), for a and b that are not negative. */
INLINE reals add_chi2_term(reals a, reals b, reals sum) {
    return add_ratio(a * b, greater(a + b, splat(HR_BY_PRECISION(FLT_MIN, DBL_MIN))), sum);
}

INLINE void add_entries(bool chi2, const hr_entry *entry, const hr_entry *end, const hr_real *panel,
                        int n_vectors, reals *sums) {
    for (; entry < end; entry++) {
        const hr_real *column = panel + (int64_t)entry->column * n_vectors * LANES;
        const reals value = splat(entry->value);
        UNROLL for (int64_t v = 0; v < n_vectors; v++) {
            const reals others = load(column + v * LANES);
            sums[v] =
                chi2 ? add_chi2_term(value, others, sums[v]) : mul_add(value, others, sums[v]);
        }
    }
}

INLINE void add_chunk(bool chi2, const hr_entry *entries, int64_t n, const hr_real *panel,
                      int n_vectors, hr_real *products) {
    reals sums[SPARSE_VECTORS];
    UNROLL for (int64_t v = 0; v < n_vectors; v++) sums[v] = load(products + v * LANES);
    if (chi2) add_entries(true, entries, entries + n, panel, n_vectors, sums);
    else add_entries(false, entries, entries + n, panel, n_vectors, sums);
    UNROLL for (int64_t v = 0; v < n_vectors; v++) store(products + v * LANES, sums[v]);
}

/* The products of one dense or sparse row with the rows of a panel. */
static void entry_products(const hr_rows *rows, int64_t id, const hr_panels *panel, hr_real *out) {
    for (int64_t j = 0; j < panel->n; j += LANES) store(out + j, splat(0));
    for (int64_t first = 0; first < row_length(rows, id); first += CHUNK) {
        hr_entry entries[CHUNK];
        const int64_t n = list_chunk(rows, id, first, panel, entries);
        switch (panel->n / LANES) {
        case 1: add_chunk(rows->chi2, entries, n, panel->values, 1, out); break;
        case 2: add_chunk(rows->chi2, entries, n, panel->values, 2, out); break;
        case 3: add_chunk(rows->chi2, entries, n, panel->values, 3, out); break;
        case 4: add_chunk(rows->chi2, entries, n, panel->values, 4, out); break;
        case 5: add_chunk(rows->chi2, entries, n, panel->values, 5, out); break;
        case 6: add_chunk(rows->chi2, entries, n, panel->values, 6, out); break;
        case 7: add_chunk(rows->chi2, entries, n, panel->values, 7, out); break;
        default: add_chunk(rows->chi2, entries, n, panel->values, SPARSE_VECTORS, out); break;
        }
    }
}

INLINE hr_real row_value(const hr_rows *rows, int64_t id, int64_t j) {
    if (rows->form == HR_FORM_DENSE) return rows->values[id * rows->n_cols + j];
    const hr_real *values = rows->sparse->values;
    return values[hr_sparse_slot(hr_sparse_row_of(rows->sparse, id), (int32_t)j)];
}

/* The product of such a row with itself; NaN for a chi-square product with a negative value. */
static hr_real entry_norm(const hr_rows *rows, int64_t id) {
    reals sum = {0};
    for (int64_t j = 0; j < row_length(rows, id); j++) {
        const reals value = splat(row_value(rows, id, j));
        if (rows->chi2 && value[0] < 0) return NAN;
        sum = rows->chi2 ? add_chi2_term(value, value, sum) : mul_add(value, value, sum);
    }
    return sum[0];
}
