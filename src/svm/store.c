/* What solved pairs have learned, as arrays in the layout of svm/vote.h. */
#include "core/context.h"
#include "core/memory.h"
#include "data/take.h"
#include "svm/solution.h"

/* -rho. At the optimum rho is the f of every free variable; with none free it is the middle of
 * the range that the others leave. A pair with an empty side always favours the other. */
static double find_intercept(const hr_dual_batch *batch, const hr_dual_problem *problem) {
    double free_sum = 0.0;
    int64_t n_free = 0;
    double above = INFINITY;
    double below = -INFINITY;
    for (int64_t v = problem->first; v < problem->first + problem->n; v++) {
        const bool can_rise = hr_dual_can_rise(batch->beta[v], batch->bound[v]);
        const bool can_fall = hr_dual_can_fall(batch->beta[v], batch->bound[v]);
        const double f = batch->f[v];
        if (can_rise && can_fall) free_sum += f, n_free++;
        else if (can_rise) above = f < above ? f : above;
        else below = f > below ? f : below;
    }
    if (n_free > 0) return -free_sum / (double)n_free;
    if (isfinite(above) && isfinite(below)) return -0.5 * (above + below);
    return isfinite(above) ? -above : isfinite(below) ? -below : 0.0;
}

static double model_sign(const hr_pairs *pairs) { return pairs->n_classes == 2 ? -1.0 : 1.0; }

static hr_status store_intercepts(hr_context *ctx, const hr_pairs *pairs, hr_arrays *arrays) {
    const hr_dual_batch *batch = &pairs->batch;
    double *intercept = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/intercept", HR_F64, HR_VECTOR(batch->n_problems),
                           &intercept));
#pragma omp parallel for num_threads(hr_threads_for(ctx, batch->n_variables))
    for (int64_t p = 0; p < batch->n_problems; p++)
        intercept[p] = model_sign(pairs) * find_intercept(batch, &batch->problems[p]);
    return HR_OK;
}

/* The betas of the members of class c that belong in row r of the coefficients. */
static const double *class_betas(const hr_pairs *pairs, int64_t c, int64_t r) {
    return pairs->batch.beta + hr_pairs_first_variable(pairs, c, r < c ? r : r + 1);
}

/* Marks the members that any pair uses, and counts them by class. */
static void mark_support(hr_context *ctx, const hr_pairs *pairs, bool *used, int64_t *n_support) {
#pragma omp parallel for num_threads(hr_threads_for(ctx, pairs->batch.n_variables))
    for (int64_t c = 0; c < pairs->n_classes; c++) {
        bool *class_used = used + pairs->class_starts[c];
        const int64_t size = hr_pairs_class_size(pairs, c);
        for (int64_t r = 0; r < pairs->n_classes - 1; r++) {
            const double *beta = class_betas(pairs, c, r);
            for (int64_t m = 0; m < size; m++) class_used[m] |= beta[m] != 0.0;
        }
        n_support[c] = 0;
        for (int64_t m = 0; m < size; m++) n_support[c] += class_used[m];
    }
}

static hr_status store_coefficients(hr_context *ctx, const hr_pairs *pairs, const bool *used,
                                    int64_t n_vectors, hr_arrays *arrays) {
    const int64_t k = pairs->n_classes;
    double *coef = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/dual_coef", HR_F64, HR_MATRIX(k - 1, n_vectors),
                           &coef));
#pragma omp parallel for num_threads(hr_threads_for(ctx, pairs->batch.n_variables))
    for (int64_t r = 0; r < k - 1; r++) {
        double *out = coef + r * n_vectors;
        for (int64_t c = 0; c < k; c++) {
            const double *beta = class_betas(pairs, c, r);
            for (int64_t m = 0; m < hr_pairs_class_size(pairs, c); m++)
                if (used[pairs->class_starts[c] + m]) *out++ = model_sign(pairs) * beta[m];
        }
    }
    return HR_OK;
}

/* Vectors keep the type of the training rows, and are sparse if those were. */
static hr_status store_vectors(hr_context *ctx, const hr_matrix *matrix, const int64_t *rows,
                               int64_t n, hr_arrays *arrays) {
    void *values = NULL;
    if (matrix->layout != HR_CSR) {
        HR_CHECK(hr_arrays_add(ctx, arrays, "learner/vectors", matrix->dtype,
                               HR_MATRIX(n, matrix->n_cols), &values));
        return hr_matrix_take(ctx, matrix, rows, n, values);
    }
    const hr_shape entries = HR_VECTOR(hr_csr_count(matrix, rows, n));
    int64_t *indices = NULL;
    int64_t *starts = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/vectors/values", matrix->dtype, entries, &values));
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/vectors/indices", HR_I64, entries, &indices));
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/vectors/row_starts", HR_I64, HR_VECTOR(n + 1),
                           &starts));
    hr_csr_take(matrix, rows, n, values, indices, starts);
    return HR_OK;
}

hr_status hr_svm_store(hr_context *ctx, const hr_pairs *pairs, const hr_matrix *matrix,
                       hr_arrays *arrays) {
    const int64_t k = pairs->n_classes;
    const int64_t n_members = pairs->class_starts[k];
    hr_status status = HR_OK;
    bool *used = NULL;
    int64_t *n_support = NULL;
    int64_t *support = NULL;
    int64_t n_vectors = 0;

    HR_TRY(HR_ALLOC_ZERO(ctx, &used, n_members));
    HR_TRY(hr_arrays_add(ctx, arrays, "learner/n_support", HR_I64, HR_VECTOR(k), &n_support));
    mark_support(ctx, pairs, used, n_support);
    for (int64_t c = 0; c < k; c++) n_vectors += n_support[c];

    HR_TRY(hr_arrays_add(ctx, arrays, "learner/support", HR_I64, HR_VECTOR(n_vectors), &support));
    for (int64_t m = 0, n = 0; m < n_members; m++)
        if (used[m]) support[n++] = pairs->member_row[m];
    HR_TRY(store_coefficients(ctx, pairs, used, n_vectors, arrays));
    HR_TRY(store_intercepts(ctx, pairs, arrays));
    HR_TRY(store_vectors(ctx, matrix, support, n_vectors, arrays));
done:
    hr_free(ctx, used);
    return status;
}
