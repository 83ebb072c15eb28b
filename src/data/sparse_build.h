/* Making the sparse rows of data/sparse.h: their lengths first, so that the size is known and
 * allowed before any entry is stored, and then their entries, from any number of threads. */
#pragma once

#include "data/matrix.h"
#include "data/sparse.h"

/* The word for a layout, as the `layout` option spells it. */
const char *hr_sparse_layout_name(hr_sparse_layout layout);

/* The slots that rows of these lengths take in a layout, padding included. */
int64_t hr_sparse_count_slots(hr_sparse_layout layout, const int32_t *lengths, int64_t n_rows);

/* Given a layout, type, shape and `lengths`, allocates the rest and writes the padding. The
 * caller clears `m`, also on failure. */
hr_status hr_sparse_allocate(hr_context *ctx, hr_sparse *m);
void hr_sparse_clear(hr_context *ctx, hr_sparse *m);

int64_t hr_sparse_bytes(const hr_sparse *m);

/* The same rows as a matrix that borrows them. Their layout must be CSR. */
hr_matrix hr_sparse_as_matrix(const hr_sparse *m);

/* Writes the entries of one row in order, without the divisions of hr_sparse_slot(). */
typedef struct hr_sparse_cursor {
    int64_t slot, skip;
    int32_t run, left; /* The slots of a run, and those still free in this one. */
} hr_sparse_cursor;

static inline hr_sparse_cursor hr_sparse_cursor_at(const hr_sparse *m, int64_t row) {
    const hr_sparse_row at = hr_sparse_row_of(m, row);
    return (hr_sparse_cursor){at.first, at.stride - at.run, at.run, at.run};
}

static inline void hr_sparse_append(const hr_sparse *m, hr_sparse_cursor *cursor, int32_t column,
                                    double value) {
    m->columns[cursor->slot] = column;
    hr_set_real(m->values, m->dtype, cursor->slot++, value);
    if (--cursor->left > 0) return;
    cursor->slot += cursor->skip;
    cursor->left = cursor->run;
}
