/* The support vectors and their coefficients, as arrays in the layout of svm/vote.h. */
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/take.h"
#include "svm/solution.h"

/* Stores in rank[m] how many members before m any pair uses; `rank` starts as zeros. */
static void rank_members(const hr_solution *solution, int64_t n_members, int32_t *rank) {
    for (int64_t e = 0; e < solution->coef_starts[solution->n_pairs]; e++)
        rank[solution->coef_member[e] + 1] = 1;
    for (int64_t m = 0; m < n_members; m++) rank[m + 1] += rank[m];
}

static hr_status store_counts(hr_context *ctx, const hr_solution *solution, const int32_t *rank) {
    const hr_members *members = &solution->form->members;
    const int64_t n = solution->form->classes ? members->n_classes : 1;
    int64_t *n_support = NULL;
    HR_CHECK(hr_arrays_add(ctx, solution->arrays, "learner/n_support", HR_I64, HR_VECTOR(n),
                           &n_support));
    for (int64_t c = 0; c < n; c++)
        n_support[c] = rank[members->class_starts[c + 1]] - rank[members->class_starts[c]];
    return HR_OK;
}

static hr_status store_coefficients(hr_context *ctx, const hr_solution *solution,
                                    const int32_t *rank, int64_t n_vectors) {
    const hr_members *members = &solution->form->members;
    const int64_t k = members->n_classes;
    double *coef = NULL;
    HR_CHECK(hr_arrays_add(ctx, solution->arrays, "learner/dual_coef", HR_F64,
                           HR_MATRIX(k - 1, n_vectors), &coef));
#pragma omp parallel num_threads(hr_threads_for(ctx, (k - 1) * n_vectors))
    {
#pragma omp for
        for (int64_t r = 0; r < k - 1; r++)
            memset(coef + r * n_vectors, 0, n_vectors * sizeof *coef);
#pragma omp for schedule(dynamic)
        for (int64_t i = 0; i < k - 1; i++) {
            for (int64_t j = i + 1; j < k; j++) {
                const int64_t *starts = solution->coef_starts + hr_pair_index(k, i, j);
                for (int64_t e = starts[0]; e < starts[1]; e++) {
                    const int64_t member = solution->coef_member[e];
                    const int64_t r = member < members->class_starts[j] ? j - 1 : i;
                    coef[r * n_vectors + rank[member]] = solution->coef[e];
                }
            }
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

static hr_status store_columns(hr_context *ctx, const hr_precomputed *precomputed,
                               const int64_t *rows, int64_t n, hr_arrays *arrays) {
    int64_t *columns = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/kernel_columns", HR_I64, HR_VECTOR(n), &columns));
    for (int64_t i = 0; i < n; i++) columns[i] = hr_precomputed_column(precomputed, rows[i]);
    return HR_OK;
}

hr_status hr_solution_store_duals(hr_context *ctx, const hr_solution *solution) {
    const hr_members *members = &solution->form->members;
    const int64_t n_members = members->class_starts[members->n_classes];
    hr_arrays *arrays = solution->arrays;
    hr_status status = HR_OK;
    int32_t *rank = NULL;
    int64_t *support = NULL;
    HR_TRY(HR_ALLOC_ZERO(ctx, &rank, n_members + 1));
    rank_members(solution, n_members, rank);
    const int64_t n_vectors = rank[n_members];

    HR_TRY(store_counts(ctx, solution, rank));
    HR_TRY(hr_arrays_add(ctx, arrays, "learner/support", HR_I64, HR_VECTOR(n_vectors), &support));
    for (int64_t m = 0; m < n_members; m++)
        if (rank[m + 1] > rank[m]) support[rank[m]] = members->row[m];
    HR_TRY(store_coefficients(ctx, solution, rank, n_vectors));
done:
    hr_free(ctx, rank);
    return status;
}

hr_status hr_solution_store(hr_context *ctx, const hr_solution *solution, const hr_matrix *matrix,
                            const hr_precomputed *precomputed) {
    HR_CHECK(hr_solution_store_duals(ctx, solution));
    const hr_array *support = hr_arrays_find(solution->arrays, "learner/support");
    const int64_t n = support->shape[0];
    return precomputed ? store_columns(ctx, precomputed, support->values, n, solution->arrays)
                       : store_vectors(ctx, matrix, support->values, n, solution->arrays);
}
