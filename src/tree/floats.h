/* Reading a host matrix as trees see it: each value as the nearest float. */
#pragma once

#include <math.h>
#include <string.h>

#include "data/matrix.h"

/* Some rows of one column. The loops are short, so that many reads wait for memory at once. */
static inline void hr_read_floats(const hr_matrix *m, hr_span rows, int64_t column, float *out) {
    if (m->layout == HR_CSR) {
        for (int64_t row = rows.first; row < rows.last; row++)
            *out++ = (float)hr_matrix_value(m, row, column);
        return;
    }
    const hr_column dense = {.values = m->values, .dtype = m->dtype, .stride = m->row_stride};
    const hr_column from = m->layout == HR_DENSE ? dense : m->columns[column];
    const int64_t offset = m->layout == HR_DENSE ? column * m->col_stride : 0;
    for (int64_t row = rows.first; row < rows.last; row++)
        *out++ = (float)hr_real_at(from.values, from.dtype,
                                   offset + hr_matrix_stored_row(m, row) * from.stride);
}

/* The first `n_cols` values of one row. Only CSR may have another width. Returns false if an entry
 * past those is infinite. */
static inline bool hr_read_float_row(hr_matrix m, int64_t row, int64_t n_cols, float *out) {
    if (m.layout == HR_CSR) {
        memset(out, 0, n_cols * sizeof *out);
        const hr_span span = hr_csr_row(&m, row);
        for (int64_t e = span.first; e < span.last; e++) {
            const float x = (float)hr_real_at(m.values, m.dtype, e);
            if (hr_csr_column(&m, e) < n_cols) out[hr_csr_column(&m, e)] = x;
            else if (isinf(x)) return false;
        }
    } else if (m.layout == HR_DENSE && m.col_stride == 1) {
        const int64_t first = hr_matrix_stored_row(&m, row) * m.row_stride;
        for (int64_t c = 0; c < n_cols; c++)
            out[c] = (float)hr_real_at(m.values, m.dtype, first + c);
    } else {
        for (int64_t c = 0; c < n_cols; c++) out[c] = (float)hr_matrix_at(&m, row, c);
    }
    return true;
}
