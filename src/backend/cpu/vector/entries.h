/* Products that go through a row's entries, each against a whole column of a panel: those of
 * compact and sparse rows. Dot products are bound by the loads of those columns, and chi-square
 * products by their divisions. */
#pragma once

#include <float.h>
#include <math.h>

#include "backend/cpu/svm/tile.h"
#include "backend/cpu/vector/simd.h"

_Static_assert((HR_ELLPACK_RUN & (HR_ELLPACK_RUN - 1)) == 0, "a run is a power of two");

enum { SPARSE_VECTORS = 8 }; /* Enough independent sums to hide a multiply-add's latency. */

/* sum + a b / (a + b), for a and b that are not negative. Raising a keeps the divisor normal, and
 * changes it only where a b is 0. */
INLINE reals add_chi2_term(reals a, reals b, reals sum) {
    return add_ratio(a * b, greater(a, splat(HR_BY_PRECISION(FLT_MIN, DBL_MIN))) + b, sum);
}

INLINE void add_entry(bool chi2, int64_t column, hr_real value, const hr_real *panel, int n_vectors,
                      reals *sums) {
    const reals x = splat(value);
    UNROLL for (int64_t v = 0; v < n_vectors; v++) {
        const reals others = load(panel + (column * n_vectors + v) * LANES);
        sums[v] = chi2 ? add_chi2_term(x, others, sums[v]) : mul_add(x, others, sums[v]);
    }
}

INLINE void add_compact_row(bool chi2, const hr_rows *rows, int64_t id, const hr_real *panel,
                            int n_vectors, reals *sums) {
    const hr_nonzero *end = rows->entries + rows->starts[id + 1];
    for (const hr_nonzero *entry = rows->entries + rows->starts[id]; entry < end; entry++)
        add_entry(chi2, entry->column, entry->value, panel, n_vectors, sums);
}

/* A column that the panel lacks leads to its zeros, whose dot product costs less than a branch. */
INLINE void add_sparse_row(bool chi2, const hr_sparse *m, int64_t id, const hr_panels *panel,
                           int n_vectors, reals *sums) {
    const hr_sparse_row row = hr_sparse_row_of(m, id);
    const hr_real *values = m->values;
    int64_t at = row.first;
    for (int32_t j = 0; j < row.length; at = hr_sparse_slot_after(row, j++, at)) {
        const uint32_t slot = panel->slots[m->columns[at]];
        if (!chi2 || slot != 0) add_entry(chi2, slot, values[at], panel->values, n_vectors, sums);
    }
}

INLINE void products_of_width(bool chi2, bool sparse, const hr_rows *rows, int64_t id,
                              const hr_panels *panel, int n_vectors, hr_real *out) {
    reals sums[SPARSE_VECTORS];
    UNROLL for (int v = 0; v < n_vectors; v++) sums[v] = splat(0);
    if (sparse) add_sparse_row(chi2, rows->sparse, id, panel, n_vectors, sums);
    else add_compact_row(chi2, rows, id, panel->values, n_vectors, sums);
    UNROLL for (int64_t v = 0; v < n_vectors; v++) store(out + v * LANES, sums[v]);
}

INLINE void products(bool chi2, bool sparse, const hr_rows *rows, int64_t id,
                     const hr_panels *panel, hr_real *out) {
    switch (panel->n / LANES) {
    case 1: products_of_width(chi2, sparse, rows, id, panel, 1, out); break;
    case 2: products_of_width(chi2, sparse, rows, id, panel, 2, out); break;
    case 3: products_of_width(chi2, sparse, rows, id, panel, 3, out); break;
    case 4: products_of_width(chi2, sparse, rows, id, panel, 4, out); break;
    case 5: products_of_width(chi2, sparse, rows, id, panel, 5, out); break;
    case 6: products_of_width(chi2, sparse, rows, id, panel, 6, out); break;
    case 7: products_of_width(chi2, sparse, rows, id, panel, 7, out); break;
    default: products_of_width(chi2, sparse, rows, id, panel, SPARSE_VECTORS, out); break;
    }
}

/* The products of a sparse or chi-square row with the rows of a panel. */
static void entry_products(const hr_rows *rows, int64_t id, const hr_panels *panel, hr_real *out) {
    if (rows->form == HR_FORM_COMPACT) products(true, false, rows, id, panel, out);
    else if (rows->chi2) products(true, true, rows, id, panel, out);
    else products(false, true, rows, id, panel, out);
}

/* A negative value makes a chi-square norm NaN. */
INLINE reals add_own_term(bool chi2, hr_real value, reals sum) {
    const reals x = splat(value);
    if (!chi2) return mul_add(x, x, sum);
    return value < 0 ? splat(NAN) : add_chi2_term(x, x, sum);
}

/* The product of a compact or sparse row with itself. */
static hr_real entry_norm(const hr_rows *rows, int64_t id) {
    reals sum = {0};
    if (rows->form == HR_FORM_COMPACT) {
        for (int64_t e = rows->starts[id]; e < rows->starts[id + 1]; e++)
            sum = add_own_term(rows->chi2, rows->entries[e].value, sum);
        return sum[0];
    }
    const hr_sparse_row row = hr_sparse_row_of(rows->sparse, id);
    const hr_real *values = rows->sparse->values;
    for (int32_t j = 0; j < row.length; j++)
        sum = add_own_term(rows->chi2, values[hr_sparse_slot(row, j)], sum);
    return sum[0];
}
