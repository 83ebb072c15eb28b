/* A matrix of features in any accepted layout. It owns nothing. Valid as C17 and as CUDA. */
#pragma once

#include "core/worker.h"

typedef enum hr_layout { HR_DENSE, HR_COLUMNS, HR_CSR } hr_layout;

struct hr_matrix {
    int64_t n_rows, n_cols;
    hr_layout layout;
    hr_dtype dtype;      /* For HR_COLUMNS, the widest of the columns'. */
    const void *values;  /* HR_DENSE and HR_CSR. */
    const int64_t *rows; /* In a view, the stored row behind each row (host memory); else NULL. */

    int64_t row_stride, col_stride; /* HR_DENSE. */
    const hr_column *columns;       /* HR_COLUMNS. */

    const void *row_starts, *indices; /* HR_CSR; indices rise strictly within a row. */
    hr_dtype start_dtype, index_dtype;
    int64_t index_base; /* The stored index of column 0. */

    int gpu;      /* Whose memory holds `values`: HR_ON_HOST, or a GPU (HR_DENSE only). */
    void *stream; /* The stream that produces them there. */
};

static inline int64_t hr_matrix_stored_row(const hr_matrix *m, int64_t row) {
    return m->rows ? m->rows[row] : row;
}

static inline hr_span hr_csr_row(const hr_matrix *m, int64_t row) {
    const int64_t stored = hr_matrix_stored_row(m, row);
    const hr_span span = {hr_index_at(m->row_starts, m->start_dtype, stored),
                          hr_index_at(m->row_starts, m->start_dtype, stored + 1)};
    return span;
}

static inline int64_t hr_csr_column(const hr_matrix *m, int64_t entry) {
    return hr_index_at(m->indices, m->index_dtype, entry) - m->index_base;
}

/* The value in a column of the CSR row with these entries. */
static inline double hr_csr_find(const hr_matrix *m, hr_span span, int64_t column) {
    while (span.first < span.last) {
        const int64_t middle = (span.first + span.last) / 2;
        if (hr_csr_column(m, middle) == column) return hr_real_at(m->values, m->dtype, middle);
        if (hr_csr_column(m, middle) < column) span.first = middle + 1;
        else span.last = middle;
    }
    return 0.0;
}

/* One value of a host matrix that is not CSR. */
static inline double hr_matrix_at(const hr_matrix *m, int64_t row, int64_t col) {
    const int64_t stored = hr_matrix_stored_row(m, row);
    if (m->layout == HR_DENSE)
        return hr_real_at(m->values, m->dtype, stored * m->row_stride + col * m->col_stride);
    const hr_column *column = &m->columns[col];
    return hr_real_at(column->values, column->dtype, stored * column->stride);
}

/* One value of any host matrix. */
static inline double hr_matrix_value(const hr_matrix *m, int64_t row, int64_t col) {
    return m->layout == HR_CSR ? hr_csr_find(m, hr_csr_row(m, row), col)
                               : hr_matrix_at(m, row, col);
}

/* out[c] = (float)(x[row][c] - shift[c]) for c < n_cols, subtracting in double, from a host
 * matrix. A CSR matrix may be narrower or wider than n_cols; any other has that width. */
static inline void hr_matrix_read_row(const hr_matrix *m, int64_t row, int64_t n_cols,
                                      const double *shift, float *out) {
    if (m->layout == HR_CSR) {
        for (int64_t c = 0; c < n_cols; c++) out[c] = (float)(0.0 - shift[c]);
        const hr_span span = hr_csr_row(m, row);
        for (int64_t e = span.first; e < span.last; e++) {
            const int64_t c = hr_csr_column(m, e);
            if (c < n_cols) out[c] = (float)(hr_real_at(m->values, m->dtype, e) - shift[c]);
        }
    } else if (m->layout == HR_DENSE && m->col_stride == 1) {
        const int64_t first = hr_matrix_stored_row(m, row) * m->row_stride;
        if (m->dtype == HR_F32) {
            const float *x = (const float *)m->values + first;
            for (int64_t c = 0; c < n_cols; c++) out[c] = (float)(x[c] - shift[c]);
        } else {
            const double *x = (const double *)m->values + first;
            for (int64_t c = 0; c < n_cols; c++) out[c] = (float)(x[c] - shift[c]);
        }
    } else {
        for (int64_t c = 0; c < n_cols; c++) out[c] = (float)(hr_matrix_at(m, row, c) - shift[c]);
    }
}

/* The same without narrowing. */
static inline void hr_matrix_read_row_wide(const hr_matrix *m, int64_t row, int64_t n_cols,
                                           const double *shift, double *out) {
    for (int64_t c = 0; c < n_cols; c++)
        out[c] = (m->layout == HR_CSR ? 0.0 : hr_matrix_at(m, row, c)) - shift[c];
    if (m->layout != HR_CSR) return;
    const hr_span span = hr_csr_row(m, row);
    for (int64_t e = span.first; e < span.last; e++) {
        const int64_t c = hr_csr_column(m, e);
        if (c < n_cols) out[c] += hr_real_at(m->values, m->dtype, e);
    }
}

/* What the library needs done to a matrix that is in a GPU's memory. */
typedef struct hr_matrix_backend {
    /* Copies the listed rows to the host, row-major and in the matrix's own type. */
    hr_status (*take)(const hr_worker *worker, const hr_matrix *m, const int64_t *rows,
                      int64_t n_rows, void *out);
    /* The sums of (x - centre) and of its square over all entries. */
    hr_status (*moments)(const hr_worker *worker, const hr_matrix *m, double centre,
                         double sums[2]);
    /* Copies results for it from the host to `out`, which is on the host or on its GPU. */
    hr_status (*deliver)(const hr_worker *worker, const double *results, int64_t n, double *out);
} hr_matrix_backend;
