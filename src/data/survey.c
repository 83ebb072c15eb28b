/* Statistics of a matrix's values. */
#include "data/survey.h"

#include "core/context.h"
#include "core/memory.h"
#include "data/take.h"

enum { N_SLICES = 256, N_SAMPLES = 31 };

/* Adds to `sums` the row's sums of (x - centre) and of its square. */
static void add_moments(const hr_matrix *m, int64_t row, double centre, double sums[2]) {
    double sum = 0.0;
    double squares = 0.0;
    if (m->layout == HR_CSR) {
        const hr_span span = hr_csr_row(m, row);
        const double n_zeros = (double)(m->n_cols - (span.last - span.first));
        sum = -centre * n_zeros;
        squares = centre * centre * n_zeros;
        for (int64_t e = span.first; e < span.last; e++) {
            const double x = hr_real_at(m->values, m->dtype, e) - centre;
            sum += x;
            squares += x * x;
        }
    } else {
        for (int64_t c = 0; c < m->n_cols; c++) {
            const double x = hr_matrix_at(m, row, c) - centre;
            sum += x;
            squares += x * x;
        }
    }
    sums[0] += sum;
    sums[1] += squares;
}

static void host_moments(hr_context *ctx, const hr_matrix *m, double centre, double sums[2]) {
    double slices[N_SLICES][2];
#pragma omp parallel for num_threads(hr_threads_for(ctx, hr_product(m->n_rows, m->n_cols)))
    for (int64_t s = 0; s < N_SLICES; s++) {
        slices[s][0] = slices[s][1] = 0.0;
        for (int64_t row = m->n_rows * s / N_SLICES; row < m->n_rows * (s + 1) / N_SLICES; row++)
            add_moments(m, row, centre, slices[s]);
    }
    for (int64_t s = 0; s < N_SLICES; s++) {
        sums[0] += slices[s][0];
        sums[1] += slices[s][1];
    }
}

static hr_status first_value(hr_context *ctx, const hr_matrix *m, double *value) {
    if (m->layout == HR_CSR) {
        const hr_span span = hr_csr_row(m, 0);
        const bool stored = span.first < span.last && hr_csr_column(m, span.first) == 0;
        *value = stored ? hr_real_at(m->values, m->dtype, span.first) : 0.0;
        return HR_OK;
    }
    hr_matrix first_column = *m;
    first_column.n_cols = 1;
    const int64_t row = 0;
    union {
        float narrow;
        double wide;
    } cell = {0};
    HR_CHECK(hr_matrix_take(ctx, &first_column, &row, 1, &cell));
    *value = m->dtype == HR_F32 ? cell.narrow : cell.wide;
    return HR_OK;
}

hr_status hr_matrix_variance(hr_context *ctx, const hr_matrix *m, double *variance) {
    *variance = 0.0;
    if (m->n_rows == 0 || m->n_cols == 0) return HR_OK;
    /* Sums about one of the values do not cancel when all values are large and close. */
    double centre = 0.0;
    HR_CHECK(first_value(ctx, m, &centre));
    double sums[2] = {0.0, 0.0};
    if (m->gpu == HR_ON_HOST) {
        host_moments(ctx, m, centre, sums);
    } else {
        hr_worker worker;
        HR_CHECK(hr_worker_on_gpu(ctx, m->gpu, &worker));
        HR_CHECK(worker.backend->matrix->moments(&worker, m, centre, sums));
    }
    const double n = (double)m->n_rows * (double)m->n_cols;
    const double mean = sums[0] / n;
    *variance = sums[1] / n - mean * mean;
    return HR_OK;
}

static int64_t sample_rows(const hr_matrix *m, int64_t rows[N_SAMPLES]) {
    const int64_t n = hr_min(m->n_rows, N_SAMPLES);
    for (int64_t i = 0; i < n; i++) rows[i] = (2 * i + 1) * m->n_rows / (2 * n);
    return n;
}

/* Of `n` values, `stride` apart from element `first`. */
static double median(const void *values, hr_dtype dtype, int64_t first, int64_t stride, int64_t n) {
    double sorted[N_SAMPLES] = {0};
    for (int64_t i = 0; i < n; i++) {
        const double x = hr_real_at(values, dtype, first + i * stride);
        int64_t at = i;
        for (; at > 0 && sorted[at - 1] > x; at--) sorted[at] = sorted[at - 1];
        sorted[at] = x;
    }
    return sorted[n / 2];
}

double hr_column_sample_median(const hr_matrix *m, int64_t column) {
    int64_t rows[N_SAMPLES];
    double values[N_SAMPLES] = {0};
    const int64_t n = sample_rows(m, rows);
    for (int64_t i = 0; i < n; i++) values[i] = hr_matrix_value(m, rows[i], column);
    return median(values, HR_F64, 0, 1, n);
}

hr_status hr_matrix_sample_medians(hr_context *ctx, const hr_matrix *m, double *medians) {
    int64_t rows[N_SAMPLES] = {0};
    const int64_t n = sample_rows(m, rows);

    hr_status status = HR_OK;
    void *sample = NULL;
    HR_TRY(hr_alloc(ctx, hr_product(n, m->n_cols), hr_dtype_size(m->dtype), false, &sample));
    HR_TRY(hr_matrix_take(ctx, m, rows, n, sample));
#pragma omp parallel for num_threads(hr_threads_for(ctx, n *n * m->n_cols))
    for (int64_t c = 0; c < m->n_cols; c++) medians[c] = median(sample, m->dtype, c, m->n_cols, n);
done:
    hr_free(ctx, sample);
    return status;
}
