/* Products that go through a row's entries: those of compact and sparse rows. A sparse row's are
 * listed first, a chunk at a time and without branches, to leave out those that a panel lacks. */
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

/* `run` is that of `row`, as a constant. */
INLINE int64_t list_runs(const hr_sparse *m, hr_sparse_row row, int run, int64_t first,
                         const uint32_t *slots, hr_nonzero *entries) {
    const int32_t *columns = m->columns;
    const hr_real *values = m->values;
    int64_t at = row.first + first / run * row.stride;
    int64_t n = 0;
    for (int64_t left = hr_min(CHUNK, row.length - first); left > 0; left -= run) {
        for (int64_t k = 0; k < hr_min(run, left); k++) {
            const uint32_t slot = slots[columns[at + k]];
            entries[n] = (hr_nonzero){slot, values[at + k]};
            n += slot != 0;
        }
        at += row.stride;
    }
    return n;
}

/* The entries of the chunk that starts at `first`, by their columns in the panel. */
static int64_t list_chunk(const hr_sparse *m, hr_sparse_row row, int64_t first,
                          const hr_panels *panel, hr_nonzero *entries) {
    if (row.run == 1) return list_runs(m, row, 1, first, panel->slots, entries);
    return list_runs(m, row, HR_ELLPACK_RUN, first, panel->slots, entries);
}

/* Arithmetic */

/* sum + a b / (a + b), for a and b that are not negative. Raising a keeps the divisor normal, and
 * changes it only where a b is 0. */
INLINE reals add_chi2_term(reals a, reals b, reals sum) {
    return add_ratio(a * b, greater(a, splat(HR_BY_PRECISION(FLT_MIN, DBL_MIN))) + b, sum);
}

INLINE void add_terms(bool chi2, const hr_nonzero *entry, const hr_nonzero *end,
                      const hr_real *panel, int n_vectors, reals *sums) {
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

INLINE void add_chunk(bool chi2, const hr_nonzero *entries, int64_t n, const hr_real *panel,
                      int n_vectors, hr_real *products) {
    reals sums[SPARSE_VECTORS];
    UNROLL for (int64_t v = 0; v < n_vectors; v++) sums[v] = load(products + v * LANES);
    if (chi2) add_terms(true, entries, entries + n, panel, n_vectors, sums);
    else add_terms(false, entries, entries + n, panel, n_vectors, sums);
    UNROLL for (int64_t v = 0; v < n_vectors; v++) store(products + v * LANES, sums[v]);
}

static void add_entries(bool chi2, const hr_nonzero *entries, int64_t n, const hr_panels *panel,
                        hr_real *products) {
    switch (panel->n / LANES) {
    case 1: add_chunk(chi2, entries, n, panel->values, 1, products); break;
    case 2: add_chunk(chi2, entries, n, panel->values, 2, products); break;
    case 3: add_chunk(chi2, entries, n, panel->values, 3, products); break;
    case 4: add_chunk(chi2, entries, n, panel->values, 4, products); break;
    case 5: add_chunk(chi2, entries, n, panel->values, 5, products); break;
    case 6: add_chunk(chi2, entries, n, panel->values, 6, products); break;
    case 7: add_chunk(chi2, entries, n, panel->values, 7, products); break;
    default: add_chunk(chi2, entries, n, panel->values, SPARSE_VECTORS, products); break;
    }
}

/* The products of one compact or sparse row with the rows of a panel. */
static void entry_products(const hr_rows *rows, int64_t id, const hr_panels *panel, hr_real *out) {
    for (int64_t j = 0; j < panel->n; j += LANES) store(out + j, splat(0));
    if (rows->form == HR_FORM_COMPACT) {
        const int64_t *span = rows->starts + id;
        add_entries(rows->chi2, rows->entries + span[0], span[1] - span[0], panel, out);
        return;
    }
    const hr_sparse_row row = hr_sparse_row_of(rows->sparse, id);
    for (int64_t first = 0; first < row.length; first += CHUNK) {
        hr_nonzero entries[CHUNK];
        const int64_t n = list_chunk(rows->sparse, row, first, panel, entries);
        add_entries(rows->chi2, entries, n, panel, out);
    }
}

/* A negative value makes a chi-square norm NaN. */
INLINE reals add_own_term(bool chi2, hr_real value, reals sum) {
    const reals x = splat(value);
    if (!chi2) return mul_add(x, x, sum);
    return value < 0 ? splat(NAN) : add_chi2_term(x, x, sum);
}

/* The product of such a row with itself. */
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
