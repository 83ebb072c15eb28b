/* Copying chosen rows of a matrix to the host. */
#include "data/take.h"

#include <string.h>

#include "core/context.h"
#include "core/memory.h"

static void take_row(const hr_matrix *m, int64_t row, void *out) {
    const int64_t size = hr_dtype_size(m->dtype);
    if (m->layout == HR_CSR) {
        memset(out, 0, m->n_cols * size);
        const hr_span span = hr_csr_row(m, row);
        for (int64_t e = span.first; e < span.last; e++)
            hr_set_real(out, m->dtype, hr_csr_column(m, e), hr_real_at(m->values, m->dtype, e));
    } else if (m->layout == HR_DENSE && m->col_stride == 1) {
        const int64_t first = hr_matrix_stored_row(m, row) * m->row_stride;
        memcpy(out, (const char *)m->values + first * size, m->n_cols * size);
    } else {
        for (int64_t c = 0; c < m->n_cols; c++)
            hr_set_real(out, m->dtype, c, hr_matrix_at(m, row, c));
    }
}

hr_status hr_matrix_take(hr_context *ctx, const hr_matrix *m, const int64_t *rows, int64_t n_rows,
                         void *out) {
    if (n_rows == 0 || m->n_cols == 0) return HR_OK;
    if (m->gpu != HR_ON_HOST) {
        hr_worker worker;
        HR_CHECK(hr_worker_on_gpu(ctx, m->gpu, &worker));
        return worker.backend->matrix->take(&worker, m, rows, n_rows, out);
    }
    const int64_t row_bytes = m->n_cols * hr_dtype_size(m->dtype);
#pragma omp parallel for num_threads(hr_threads_for(ctx, n_rows * m->n_cols))
    for (int64_t i = 0; i < n_rows; i++) take_row(m, rows[i], (char *)out + i * row_bytes);
    return HR_OK;
}

hr_status hr_matrix_to_host(hr_context *ctx, const hr_matrix *m, hr_matrix *copy) {
    *copy = (hr_matrix){.n_rows = m->n_rows,
                        .n_cols = m->n_cols,
                        .layout = HR_DENSE,
                        .dtype = m->dtype,
                        .row_stride = m->n_cols,
                        .col_stride = 1,
                        .gpu = HR_ON_HOST};
    hr_status status = HR_OK;
    int64_t *rows = NULL;
    HR_TRY(hr_alloc(ctx, m->n_rows * m->n_cols, hr_dtype_size(m->dtype), false, &copy->values));
    HR_TRY(HR_ALLOC(ctx, &rows, m->n_rows));
    for (int64_t row = 0; row < m->n_rows; row++) rows[row] = row;
    status = hr_matrix_take(ctx, m, rows, m->n_rows, (void *)copy->values);
done:
    hr_free(ctx, rows);
    return status;
}

int64_t hr_csr_count(const hr_matrix *m, const int64_t *rows, int64_t n_rows) {
    int64_t n_entries = 0;
    for (int64_t i = 0; i < n_rows; i++) {
        const hr_span span = hr_csr_row(m, rows[i]);
        n_entries += span.last - span.first;
    }
    return n_entries;
}

void hr_csr_take(const hr_matrix *m, const int64_t *rows, int64_t n_rows, void *values,
                 int64_t *indices, int64_t *row_starts) {
    int64_t n = row_starts[0] = 0;
    for (int64_t i = 0; i < n_rows; i++) {
        const hr_span span = hr_csr_row(m, rows[i]);
        for (int64_t e = span.first; e < span.last; e++, n++) {
            indices[n] = hr_csr_column(m, e);
            hr_set_real(values, m->dtype, n, hr_real_at(m->values, m->dtype, e));
        }
        row_starts[i + 1] = n;
    }
}
