/* Data for a precomputed kernel. */
#include "svm/precomputed.h"

#include <math.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"

static bool is_text(const hr_data *data) { return data->text_columns.open_ended; }

/* The index that an entry of text was written with, whichever base was guessed for the file. */
static int64_t written_index(const hr_matrix *m, int64_t entry) {
    return hr_index_at(m->indices, m->index_dtype, entry);
}

static hr_status check_line_widths(hr_context *ctx, const hr_data *data, int64_t n) {
    const hr_matrix *m = &data->matrix;
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        if (span.first < span.last && written_index(m, span.last - 1) > n)
            return hr_fail(ctx, HR_ERR_SHAPE,
                           "%s: index %" PRId64 " is past the %" PRId64
                           " training rows of the precomputed kernel",
                           hr_data_place(data, row).text, written_index(m, span.last - 1), n);
    }
    return HR_OK;
}

hr_status hr_precomputed_check_width(hr_context *ctx, const hr_data *data,
                                     int64_t n_training_rows) {
    const hr_matrix *m = &data->matrix;
    if (is_text(data)) return check_line_widths(ctx, data, n_training_rows);
    if (m->n_cols == n_training_rows) return HR_OK;
    return hr_fail(ctx, HR_ERR_SHAPE,
                   "a precomputed kernel needs a column for each of the %" PRId64
                   " training rows, and the data is %" PRId64 " x %" PRId64,
                   n_training_rows, m->n_rows, m->n_cols);
}

static hr_status read_serial(hr_context *ctx, const hr_data *data, int64_t row, int64_t *column) {
    const hr_matrix *m = &data->matrix;
    const hr_span span = hr_csr_row(m, row);
    const bool given = span.first < span.last && written_index(m, span.first) == 0;
    if (!given)
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s: with a precomputed kernel, the first entry must be 0:serial, the "
                       "row's number from 1",
                       hr_data_place(data, row).text);
    const double serial = hr_real_at(m->values, m->dtype, span.first);
    const int64_t width = hr_data_pairwise_width(data);
    if (!(serial >= 1.0 && serial <= (double)width && serial == trunc(serial)))
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s: the serial number %s is not a whole number from 1 to %" PRId64,
                       hr_data_place(data, row).text, hr_format_real(serial).text, width);
    *column = (int64_t)serial - 1;
    return HR_OK;
}

/* A CSR row's value at a stored index. Its place in a full row is tried first. */
static double value_at(const hr_matrix *m, hr_span span, int64_t index) {
    if (index < span.last - span.first && written_index(m, span.first + index) == index)
        return hr_real_at(m->values, m->dtype, span.first + index);
    return hr_csr_find(m, span, index - m->index_base);
}

hr_status hr_precomputed_gather(hr_context *ctx, const hr_data *data, const int64_t *columns,
                                int64_t n, hr_precomputed *kernel) {
    const hr_matrix *m = &data->matrix;
    const int64_t n_values = hr_product(m->n_rows, n);
    const int64_t first_index = is_text(data) ? 1 : m->index_base;
    HR_CHECK(hr_alloc(ctx, n_values, hr_dtype_size(m->dtype), false, &kernel->values));
#pragma omp parallel for num_threads(hr_threads_for(ctx, n_values))
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        for (int64_t j = 0; j < n; j++) {
            const int64_t index = first_index + (columns ? columns[j] : j);
            hr_set_real(kernel->values, m->dtype, row * n + j, value_at(m, span, index));
        }
    }
    kernel->matrix = (hr_matrix){.n_rows = m->n_rows,
                                 .n_cols = n,
                                 .layout = HR_DENSE,
                                 .dtype = m->dtype,
                                 .values = kernel->values,
                                 .row_stride = n,
                                 .col_stride = 1,
                                 .gpu = HR_ON_HOST};
    return HR_OK;
}

hr_status hr_precomputed_for_training(hr_context *ctx, const hr_data *data,
                                      hr_precomputed *kernel) {
    const int64_t n = data->matrix.n_rows;
    *kernel = (hr_precomputed){.matrix = data->matrix};
    if (data->matrix.rows)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "a precomputed kernel cannot be trained on a view of some of its rows");
    if (is_text(data)) {
        HR_CHECK(HR_ALLOC(ctx, &kernel->columns, n));
        for (int64_t row = 0; row < n; row++)
            HR_CHECK(read_serial(ctx, data, row, &kernel->columns[row]));
    } else {
        HR_CHECK(hr_precomputed_check_width(ctx, data, n));
    }
    if (data->matrix.layout != HR_CSR) return HR_OK;
    return hr_precomputed_gather(ctx, data, kernel->columns, n, kernel);
}

void hr_precomputed_clear(hr_context *ctx, hr_precomputed *kernel) {
    hr_free(ctx, kernel->values);
    hr_free(ctx, kernel->columns);
    *kernel = (hr_precomputed){0};
}
