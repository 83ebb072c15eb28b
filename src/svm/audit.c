/* How far float kernel values have misled the solver. */
#include "svm/audit.h"

#include "core/context.h"
#include "core/memory.h"
#include "data/entries.h"
#include "data/take.h"

enum { N_SAMPLES = 16 };

/* Chosen rows in host memory: a view or, of rows on a GPU, a copy. */
typedef struct excerpt {
    hr_matrix matrix;
    void *memory;
} excerpt;

static hr_status gather(hr_context *ctx, const hr_matrix *m, const int64_t *rows, int64_t n,
                        excerpt *out) {
    out->matrix = *m;
    out->matrix.n_rows = n;
    if (m->gpu == HR_ON_HOST) {
        int64_t *stored = NULL;
        HR_CHECK(HR_ALLOC(ctx, &stored, n));
        for (int64_t i = 0; i < n; i++) stored[i] = hr_matrix_stored_row(m, rows[i]);
        out->matrix.rows = out->memory = stored;
        return HR_OK;
    }
    HR_CHECK(hr_alloc(ctx, hr_product(n, m->n_cols), hr_dtype_size(m->dtype), false, &out->memory));
    out->matrix.values = out->memory;
    out->matrix.rows = NULL;
    out->matrix.row_stride = m->n_cols;
    out->matrix.col_stride = 1;
    out->matrix.gpu = HR_ON_HOST;
    return hr_matrix_take(ctx, m, rows, n, out->memory);
}

static bool goes_by_distance(hr_kernel_kind kind) {
    return kind == HR_RBF || kind == HR_CHI2 || kind == HR_EXP_CHI2;
}

/* A column's part of the distance of svm/kernel.h, for the kernels that go by that and so need
 * not cancel here, or else of the product. */
static double term(hr_kernel_kind kind, double x, double z) {
    const double part = goes_by_distance(kind) ? (x - z) * (x - z) : x * z;
    if (part == 0.0 || !hr_kernel_is_chi2(kind)) return part;
    return part / (x + z) * (goes_by_distance(kind) ? 0.5 : 1.0);
}

static double sum_terms(hr_kernel_kind kind, const hr_matrix *a, int64_t i, const hr_matrix *b,
                        int64_t j) {
    const hr_entry past_the_end = {INT64_MAX, 0.0};
    hr_span left = hr_row_entries(a, i);
    hr_span right = hr_row_entries(b, j);
    double sum = 0.0;
    while (left.first < left.last || right.first < right.last) {
        const hr_entry x = left.first < left.last ? hr_entry_at(a, i, left.first) : past_the_end;
        const hr_entry z = right.first < right.last ? hr_entry_at(b, j, right.first) : past_the_end;
        const bool has_x = x.column <= z.column;
        const bool has_z = z.column <= x.column;
        sum += term(kind, has_x ? x.value : 0.0, has_z ? z.value : 0.0);
        left.first += has_x;
        right.first += has_z;
    }
    return sum;
}

static double row_magnitude(hr_kernel kernel, const hr_matrix *sample, int64_t i, int64_t row) {
    if (kernel.kind == HR_PRECOMPUTED) return fabs(hr_matrix_at(sample, i, row));
    /* For RBF, dense rows are measured from a point among them. */
    if (kernel.kind == HR_RBF && sample->layout != HR_CSR)
        return 1.0 + kernel.wide_gamma * sum_terms(HR_RBF, sample, i, sample, 0);
    const hr_kernel_kind product = hr_kernel_is_chi2(kernel.kind) ? HR_NORMALIZED_CHI2 : HR_LINEAR;
    const double norm = sum_terms(product, sample, i, sample, i);
    const double scaled = kernel.wide_gamma * norm + fabs(kernel.wide_coef0);
    switch (kernel.kind) {
    case HR_POLY: return kernel.degree * pow(scaled, kernel.degree);
    case HR_RBF:
    case HR_SIGMOID:
    case HR_EXP_CHI2: return 1.0 + scaled;
    case HR_CHI2: return 1.0 + norm;
    default: return norm;
    }
}

/* The middle of part i, when `n_things` are cut into `n_parts`. */
static int64_t spread(int64_t i, int64_t n_parts, int64_t n_things) {
    return (2 * i + 1) * n_things / (2 * n_parts);
}

hr_status hr_audit_magnitude(hr_context *ctx, const hr_matrix *matrix, hr_kernel kernel,
                             double *magnitude) {
    const int64_t n = hr_min(N_SAMPLES, matrix->n_rows);
    int64_t rows[N_SAMPLES] = {0};
    for (int64_t i = 0; i < n; i++) rows[i] = spread(i, n, matrix->n_rows);
    excerpt sample = {0};
    const hr_status status = gather(ctx, matrix, rows, n, &sample);
    *magnitude = 0.0;
    for (int64_t i = 0; status == HR_OK && i < n; i++)
        *magnitude = fmax(*magnitude, row_magnitude(kernel, &sample.matrix, i, rows[i]));
    hr_free(ctx, sample.memory);
    return status;
}

double hr_audit_size(hr_variables variables) {
    double sum = 0.0;
    double squares = 0.0;
    for (int64_t v = 0; v < variables.n; v++) {
        sum += variables.beta[v];
        squares += variables.beta[v] * variables.beta[v];
    }
    return sqrt(squares) + fabs(sum);
}

/* The variables of a problem that are not zero. */
typedef struct support {
    int64_t n;
    int64_t *variable, *row;
    excerpt vectors; /* Their rows, unless the kernel is precomputed. */
} support;

static hr_status find_support(hr_context *ctx, const hr_matrix *matrix, hr_kernel kernel,
                              hr_variables variables, support *found) {
    HR_CHECK(HR_ALLOC(ctx, &found->variable, variables.n));
    HR_CHECK(HR_ALLOC(ctx, &found->row, variables.n));
    for (int64_t v = 0; v < variables.n; v++) {
        if (variables.beta[v] == 0.0) continue;
        found->variable[found->n] = v;
        found->row[found->n++] = variables.row[v];
    }
    if (kernel.kind == HR_PRECOMPUTED) return HR_OK;
    return gather(ctx, matrix, found->row, found->n, &found->vectors);
}

static double exact_value(hr_kernel kernel, const hr_matrix *sample, int64_t i, const support *all,
                          int64_t j) {
    if (kernel.kind == HR_PRECOMPUTED) return hr_matrix_at(sample, i, all->row[j]);
    const double sum = sum_terms(kernel.kind, sample, i, &all->vectors.matrix, j);
    return goes_by_distance(kernel.kind) ? hr_kernel_value_wide(kernel, sum, 0.0, 0.0)
                                         : hr_kernel_value_wide(kernel, 0.0, 0.0, sum);
}

hr_status hr_audit_error(hr_context *ctx, const hr_matrix *matrix, hr_kernel kernel,
                         const hr_form *form, hr_variables variables, double *error) {
    enum { POLL_EVERY = 256 };
    hr_status status = HR_OK;
    support all = {0};
    excerpt sample = {0};
    HR_TRY(find_support(ctx, matrix, kernel, variables, &all));
    const int64_t n = hr_min(N_SAMPLES, all.n);
    int64_t rows[N_SAMPLES] = {0};
    for (int64_t i = 0; i < n; i++) rows[i] = all.row[spread(i, n, all.n)];
    HR_TRY(gather(ctx, matrix, rows, n, &sample));

    double worst = 0.0;
#pragma omp parallel for reduction(max                                                             \
                                   : worst)                                                        \
    num_threads(hr_threads_for(ctx, hr_product(n *all.n, matrix->n_cols)))
    for (int64_t i = 0; i < n; i++) {
        const int64_t v = all.variable[spread(i, n, all.n)];
        double f = hr_form_linear(form, variables, v);
        for (int64_t j = 0; j < all.n && (j % POLL_EVERY != 0 || hr_poll(ctx) == HR_OK); j++)
            f += variables.beta[all.variable[j]] * exact_value(kernel, &sample.matrix, i, &all, j);
        worst = fmax(worst, fabs(f - variables.f[v]));
    }
    *error = worst;
    status = hr_poll(ctx);
done:
    hr_free(ctx, sample.memory);
    hr_free(ctx, all.vectors.memory);
    hr_free(ctx, all.row);
    hr_free(ctx, all.variable);
    return status;
}
