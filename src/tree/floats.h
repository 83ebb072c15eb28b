/* Reading a host matrix as trees see it: each value as the nearest float. */
#pragma once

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
