/* The matrix X that solvers multiply by, as a recipe that each back end follows in its own memory.
 * Valid as C17 and as CUDA.
 *
 * X is the data, with a last column of `bias` unless that is 0. Its rows come in groups, and each
 * group meets weights of its own: one against one, a class's rows meet those of its pairs alone. */
#pragma once

#include "data/entries.h"
#include "data/sparse.h"

typedef struct hr_design {
    hr_matrix matrix; /* On the host, unless the design is dense. */
    double bias;
    int64_t n_features;
    int64_t n_groups;
    const int64_t *group_starts;

    /* Where each row's entries start, and their number, in a sparse design. Else NULL. */
    const int64_t *entry_starts;
    hr_sparse_layout layout;
} hr_design;

/* Writes a row of a sparse design, as values of `dtype`. A group's columns follow the last's. */
static inline void hr_design_entries(const hr_design *design, int64_t group, int64_t row,
                                     hr_dtype dtype, int32_t *columns, void *values) {
    const hr_matrix m = design->matrix;
    const int64_t offset = group * design->n_features;
    const hr_span span = hr_row_entries(&m, row);
    int64_t n = 0;
    if (m.layout == HR_CSR) {
        n = span.last - span.first;
        for (int64_t i = 0; i < n; i++)
            columns[i] = (int32_t)(offset + hr_csr_column(&m, span.first + i));
        for (int64_t i = 0; i < n; i++)
            hr_set_real(values, dtype, i, hr_real_at(m.values, m.dtype, span.first + i));
    }
    for (int64_t c = 0; m.layout != HR_CSR && c < m.n_cols; c++) {
        const double value = hr_matrix_at(&m, row, c);
        if (value == 0.0) continue;
        columns[n] = (int32_t)(offset + c);
        hr_set_real(values, dtype, n++, value);
    }
    if (design->bias == 0.0) return;
    columns[n] = (int32_t)(offset + m.n_cols);
    hr_set_real(values, dtype, n, design->bias);
}
