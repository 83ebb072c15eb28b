/* How far float kernel values have misled the solver. */
#include "svm/audit.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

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

/* The scale of the rounding errors in the kernel values of a row, in FLT_EPSILONs. */
static double magnitude(hr_kernel kernel, double norm) {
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

/* The largest of a few values on the diagonal stands for them all. */
static hr_status guess_diagonal(hr_context *ctx, const hr_matrix *matrix, float *norms) {
    const int64_t n = hr_min(N_SAMPLES, matrix->n_rows);
    int64_t rows[N_SAMPLES] = {0};
    for (int64_t i = 0; i < n; i++) rows[i] = i * matrix->n_rows / n;
    excerpt sample = {0};
    const hr_status status = gather(ctx, matrix, rows, n, &sample);
    double largest = 0.0;
    for (int64_t i = 0; status == HR_OK && i < n; i++)
        largest = fmax(largest, fabs(hr_matrix_at(&sample.matrix, i, rows[i])));
    for (int64_t i = 0; i < matrix->n_rows; i++) norms[i] = (float)fmin(largest, FLT_MAX);
    hr_free(ctx, sample.memory);
    return status;
}

hr_status hr_audit_start(hr_context *ctx, hr_audit *audit) {
    HR_CHECK(HR_ALLOC(ctx, &audit->norms, audit->matrix->n_rows));
    if (audit->kernel.kind != HR_PRECOMPUTED) return HR_OK;
    return guess_diagonal(ctx, audit->matrix, audit->norms);
}

/* A generous guess at the largest error in a problem's f. The errors of a sum's terms are part
 * random and part of one sign. */
static double estimate_error(const hr_audit *audit, hr_variables variables) {
    double sum = 0.0;
    double squares = 0.0;
    float longest = 0.0F;
    for (int64_t v = 0; v < variables.n; v++) {
        const double beta = variables.beta[v];
        const float norm = beta != 0.0 ? audit->norms[variables.row[v]] : 0.0F;
        sum += beta;
        squares += beta * beta;
        longest = norm > longest ? norm : longest;
    }
    return FLT_EPSILON * magnitude(audit->kernel, longest) * (sqrt(squares) + fabs(sum));
}

typedef struct suspect {
    float norm;
    int32_t variable;
} suspect;

static int longest_first(const void *left, const void *right) {
    const suspect *a = left;
    const suspect *b = right;
    return a->norm != b->norm ? (a->norm < b->norm) - (a->norm > b->norm)
                              : a->variable - b->variable;
}

/* The variables of a problem that are not zero. */
typedef struct support {
    int64_t n;
    int64_t *variable, *row;
    excerpt vectors;   /* Their rows, unless the kernel is precomputed. */
    suspect *suspects; /* The same variables, from the longest row down. */
} support;

static hr_status find_support(hr_context *ctx, const hr_audit *audit, hr_variables variables,
                              support *found) {
    HR_CHECK(HR_ALLOC(ctx, &found->variable, variables.n));
    HR_CHECK(HR_ALLOC(ctx, &found->row, variables.n));
    HR_CHECK(HR_ALLOC(ctx, &found->suspects, variables.n));
    for (int32_t v = 0; v < variables.n; v++) {
        if (variables.beta[v] == 0.0) continue;
        found->suspects[found->n] = (suspect){audit->norms[variables.row[v]], v};
        found->variable[found->n] = v;
        found->row[found->n++] = variables.row[v];
    }
    qsort(found->suspects, found->n, sizeof *found->suspects, longest_first);
    if (audit->kernel.kind == HR_PRECOMPUTED) return HR_OK;
    return gather(ctx, audit->matrix, found->row, found->n, &found->vectors);
}

/* Sample i of n. Their ranks grow geometrically, so that a far cluster of any size is met. */
static int64_t sampled_variable(const support *all, int64_t i, int64_t n) {
    const int64_t rank = (int64_t)pow((double)all->n, (double)i / (double)n);
    return all->suspects[hr_max(i, rank - 1)].variable;
}

static double exact_value(hr_kernel kernel, const hr_matrix *sample, int64_t i, const support *all,
                          int64_t j) {
    if (kernel.kind == HR_PRECOMPUTED) return hr_matrix_at(sample, i, all->row[j]);
    const double sum = sum_terms(kernel.kind, sample, i, &all->vectors.matrix, j);
    return goes_by_distance(kernel.kind) ? hr_kernel_value_wide(kernel, sum, 0.0, 0.0)
                                         : hr_kernel_value_wide(kernel, 0.0, 0.0, sum);
}

/* The largest error in f among a few support vectors, against the kernel's definition in double. */
static hr_status measure_error(hr_context *ctx, const hr_audit *audit, hr_variables variables,
                               double *error) {
    enum { POLL_EVERY = 256 };
    const hr_matrix *matrix = audit->matrix;
    hr_status status = HR_OK;
    support all = {0};
    excerpt sample = {0};
    HR_TRY(find_support(ctx, audit, variables, &all));
    const int64_t n = hr_min(N_SAMPLES, all.n);
    int64_t rows[N_SAMPLES] = {0};
    for (int64_t i = 0; i < n; i++) rows[i] = variables.row[sampled_variable(&all, i, n)];
    HR_TRY(gather(ctx, matrix, rows, n, &sample));

    double worst = 0.0;
    /* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): the pragma reads it. */
    const int n_threads = hr_threads_for(ctx, hr_product(n * all.n, matrix->n_cols));
#pragma omp parallel for reduction(max : worst) num_threads(n_threads)
    for (int64_t i = 0; i < n; i++) {
        const int64_t v = sampled_variable(&all, i, n);
        double f = hr_form_linear(audit->form, variables, v);
        for (int64_t j = 0; j < all.n && (j % POLL_EVERY != 0 || hr_poll(ctx) == HR_OK); j++)
            f += variables.beta[all.variable[j]] *
                 exact_value(audit->kernel, &sample.matrix, i, &all, j);
        worst = fmax(worst, fabs(f - variables.f[v]));
    }
    *error = worst;
    status = hr_poll(ctx);
done:
    hr_free(ctx, sample.memory);
    hr_free(ctx, all.vectors.memory);
    hr_free(ctx, all.suspects);
    hr_free(ctx, all.row);
    hr_free(ctx, all.variable);
    return status;
}

static int64_t largest_at(const double *values, int64_t n) {
    int64_t at = 0;
    for (int64_t i = 1; i < n; i++) at = values[i] > values[at] ? i : at;
    return at;
}

hr_status hr_audit_batch(hr_context *ctx, const hr_audit *audit, const hr_dual_batch *batch,
                         double tolerable, double *errors) {
    enum { MOST_MEASURED = 8, CHEAP_VALUES = 1 << 18 };
#pragma omp parallel for num_threads(hr_threads_for(ctx, batch->n_variables))
    for (int64_t p = 0; p < batch->n_problems; p++)
        errors[p] = estimate_error(audit, hr_dual_batch_variables(batch, p));

    int64_t values_left = CHEAP_VALUES;
    for (int64_t i = 0; i < MOST_MEASURED && values_left > 0; i++) {
        const int64_t worst = largest_at(errors, batch->n_problems);
        if (errors[worst] <= tolerable) break;
        const hr_variables variables = hr_dual_batch_variables(batch, worst);
        HR_CHECK(measure_error(ctx, audit, variables, &errors[worst]));
        if (errors[worst] > tolerable) return HR_OK;
        values_left -= hr_product(variables.n, audit->matrix->n_cols);
    }
    memset(errors, 0, batch->n_problems * sizeof *errors);
    return HR_OK;
}
