/* One way to walk the rows of a host matrix, in which every value of a dense row is an entry. */
#pragma once

#include "data/matrix.h"

typedef struct hr_entry {
    int64_t column;
    double value;
} hr_entry;

static inline hr_span hr_row_entries(const hr_matrix *m, int64_t row) {
    const hr_span all = {0, m->n_cols};
    return m->layout == HR_CSR ? hr_csr_row(m, row) : all;
}

/* Entry `e` of the row's span. Columns rise with `e`, and a value may be zero. */
static inline hr_entry hr_entry_at(const hr_matrix *m, int64_t row, int64_t e) {
    const bool is_stored = m->layout == HR_CSR;
    const hr_entry entry = {is_stored ? hr_csr_column(m, e) : e,
                            is_stored ? hr_real_at(m->values, m->dtype, e)
                                      : hr_matrix_at(m, row, e)};
    return entry;
}

/* The entries of rows [first, last). */
static inline int64_t hr_count_entries(const hr_matrix *m, hr_span rows) {
    if (m->layout != HR_CSR) return hr_product(rows.last - rows.first, m->n_cols);
    int64_t n = 0;
    for (int64_t row = rows.first; row < rows.last; row++) {
        const hr_span span = hr_csr_row(m, row);
        n += span.last - span.first;
    }
    return n;
}
