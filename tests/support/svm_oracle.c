/* The definitions behind svm_oracle.h. */
#include "support/svm_oracle.h"

#include <stdlib.h>
#include <string.h>

#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"

static bool is_kernel(oracle_kernel kernel, const char *name) {
    return strcmp(kernel.name, name) == 0;
}

static double dot(const double *a, const double *b, int64_t n) {
    double sum = 0.0;
    for (int64_t c = 0; c < n; c++) sum += a[c] * b[c];
    return sum;
}

static double squared_distance(const double *a, const double *b, int64_t n) {
    double sum = 0.0;
    for (int64_t c = 0; c < n; c++) sum += (a[c] - b[c]) * (a[c] - b[c]);
    return sum;
}

double oracle_kernel_value(oracle_kernel kernel, const double *a, const double *b, int64_t n_cols) {
    if (is_kernel(kernel, "rbf")) return exp(-kernel.gamma * squared_distance(a, b, n_cols));
    if (is_kernel(kernel, "linear")) return dot(a, b, n_cols);
    const double affine = kernel.gamma * dot(a, b, n_cols) + kernel.coef0;
    return is_kernel(kernel, "poly") ? pow(affine, (double)kernel.degree) : tanh(affine);
}

/* A float dot product of a few hundred terms is within 4e-6 |a| |b|, also where tensor cores
 * truncate its partial sums. This is that error after the kernel function, given rows that an RBF
 * model has centred to about unit gamma |a|^2. */
static double kernel_error(oracle_kernel kernel, const double *a, const double *b, int64_t n) {
    const double precision = 4e-6;
    if (is_kernel(kernel, "rbf")) return precision;
    const double lengths = sqrt(dot(a, a, n) * dot(b, b, n));
    if (is_kernel(kernel, "linear")) return precision * lengths;
    const double affine = kernel.gamma * lengths + fabs(kernel.coef0);
    const double degree = is_kernel(kernel, "poly") ? (double)kernel.degree : 1.0;
    return precision * degree * pow(affine, degree);
}

static double kernel_times_beta(const oracle_dual *dual, int64_t i) {
    const double *a = sample_row(dual->rows, dual->row[i]);
    double sum = 0.0;
    for (int64_t j = 0; j < dual->n; j++) {
        if (dual->beta[j] == 0.0) continue;
        const double *b = sample_row(dual->rows, dual->row[j]);
        sum += dual->beta[j] * oracle_kernel_value(dual->kernel, a, b, dual->rows->n_cols);
    }
    return sum;
}

oracle_verdict oracle_judge(const oracle_dual *dual) {
    oracle_verdict v = {.gradient = SCRATCH(double, dual->n),
                        .lowest_rising = INFINITY,
                        .highest_falling = -INFINITY,
                        .within_bounds = true};
    for (int64_t i = 0; i < dual->n; i++) {
        const double beta = dual->beta[i];
        const double f = v.gradient[i] = kernel_times_beta(dual, i) + dual->linear[i];
        v.objective += beta * (f + dual->linear[i]) / 2;
        v.sum_beta += beta;

        /* A bound is a product of weights, whose last bit depends on their order. */
        const double share = beta / dual->bound[i];
        const bool can_grow = share<1 - 1e-14, can_shrink = share> 0;
        if (!(share >= 0 && share <= 1 + 1e-14)) v.within_bounds = false;
        const bool positive = dual->bound[i] > 0;
        if (positive ? can_grow : can_shrink) v.lowest_rising = fmin(v.lowest_rising, f);
        if (positive ? can_shrink : can_grow) v.highest_falling = fmax(v.highest_falling, f);
    }
    return v;
}

/* A copy of an array in LIBSVM's signs, which a model of two classes reverses. */
static double *unflipped(const hr_model *model, const char *name) {
    const hr_array *array = model_array(model, name);
    const double sign = hr_model_n_classes(model) == 2 ? -1.0 : 1.0;
    double *values = SCRATCH(double, array->n_values);
    for (int64_t i = 0; i < array->n_values; i++)
        values[i] = sign * hr_real_at(array->values, HR_F64, i);
    return values;
}

oracle_svm oracle_from_model(const hr_model *model, const sample *rows) {
    const oracle_kernel kernel = {model_values(model, "learner/kernel"),
                                  *(const double *)model_values(model, "learner/gamma"),
                                  *(const double *)model_values(model, "learner/coef0"),
                                  *(const int64_t *)model_values(model, "learner/degree")};
    return (oracle_svm){.kernel = kernel,
                        .rows = rows,
                        .n_classes = hr_model_n_classes(model),
                        .n_vectors = model_array(model, "learner/support")->n_values,
                        .support = model_values(model, "learner/support"),
                        .coef = unflipped(model, "learner/dual_coef"),
                        .intercept = unflipped(model, "learner/intercept")};
}

/* The coefficient of vector v in the pair i < j; 0 if it belongs to neither class. */
static double pair_coef(const oracle_svm *svm, int64_t v, int64_t i, int64_t j) {
    const int64_t label = (int64_t)svm->rows->y[svm->support[v]];
    if (label != i && label != j) return 0.0;
    return svm->coef[(label == i ? j - 1 : i) * svm->n_vectors + v];
}

oracle_dual oracle_pair(const oracle_svm *svm, int64_t i, int64_t j, const double *cost) {
    const sample *s = svm->rows;
    double *beta_of_row = SCRATCH(double, s->n_rows);
    for (int64_t v = 0; v < svm->n_vectors; v++)
        beta_of_row[svm->support[v]] = pair_coef(svm, v, i, j);

    oracle_dual dual = {.kernel = svm->kernel,
                        .rows = s,
                        .row = SCRATCH(int32_t, s->n_rows),
                        .bound = SCRATCH(double, s->n_rows),
                        .linear = SCRATCH(double, s->n_rows),
                        .beta = SCRATCH(double, s->n_rows)};
    for (int32_t row = 0; row < s->n_rows; row++) {
        const int64_t label = (int64_t)s->y[row];
        const double limit = cost[label] * (s->weights ? s->weights[row] : 1.0);
        if ((label != i && label != j) || limit == 0.0) continue;
        const double sign = label == i ? 1.0 : -1.0;
        dual.row[dual.n] = row;
        dual.bound[dual.n] = sign * limit;
        dual.linear[dual.n] = -sign;
        dual.beta[dual.n++] = beta_of_row[row];
    }
    return dual;
}

oracle_value *oracle_decide(const oracle_svm *svm, const double *row) {
    const int64_t k = svm->n_classes, n_cols = svm->rows->n_cols, n_pairs = k * (k - 1) / 2;
    oracle_value *pairs = SCRATCH(oracle_value, n_pairs);
    for (int64_t p = 0; p < n_pairs; p++) pairs[p] = (oracle_value){svm->intercept[p], 1e-12};
    for (int64_t v = 0; v < svm->n_vectors; v++) {
        const double *vector = sample_row(svm->rows, svm->support[v]);
        const double value = oracle_kernel_value(svm->kernel, row, vector, n_cols);
        const double error = kernel_error(svm->kernel, row, vector, n_cols);
        oracle_value *pair = pairs;
        for (int64_t i = 0; i < k; i++) {
            for (int64_t j = i + 1; j < k; j++, pair++) {
                pair->value += pair_coef(svm, v, i, j) * value;
                pair->tol += fabs(pair_coef(svm, v, i, j)) * error;
            }
        }
    }
    return pairs;
}

/* The model's vectors as a row-major array, whichever way it stores them. */
static double *stored_vectors(const hr_model *model, int64_t n_vectors, int64_t n_cols) {
    const int64_t n_values = n_vectors * n_cols;
    double *x = SCRATCH(double, n_values);
    const hr_array *dense = hr_arrays_find(hr_model_arrays(model), "learner/vectors");
    if (dense) {
        assert_int_equal(dense->n_values, n_values);
        for (int64_t i = 0; i < n_values; i++) x[i] = hr_real_at(dense->values, dense->dtype, i);
        return x;
    }
    const hr_array *values = model_array(model, "learner/vectors/values");
    const int64_t *indices = model_values(model, "learner/vectors/indices");
    const int64_t *starts = model_values(model, "learner/vectors/row_starts");
    for (int64_t v = 0; v < n_vectors; v++)
        for (int64_t e = starts[v]; e < starts[v + 1]; e++)
            x[v * n_cols + indices[e]] = hr_real_at(values->values, values->dtype, e);
    return x;
}

/* The vectors are the caller's rows, unrounded, grouped by class and in input order within it. */
static void assert_vectors_are_rows(const hr_model *model, const oracle_svm *svm) {
    const sample *s = svm->rows;
    const double *vectors = stored_vectors(model, svm->n_vectors, s->n_cols);
    const int64_t *n_support = model_values(model, "learner/n_support");
    int64_t v = 0;
    for (int64_t label = 0; label < svm->n_classes; label++) {
        for (int64_t i = 0; i < n_support[label]; i++, v++) {
            const int64_t row = svm->support[v];
            assert_in_range(row, i == 0 ? 0 : svm->support[v - 1] + 1, s->n_rows - 1);
            assert_int_equal(s->y[row], label);
            assert_all_near(vectors + v * s->n_cols, sample_row(s, row), s->n_cols, 0);
        }
    }
    assert_int_equal(v, svm->n_vectors);
}

static double real_option(const hr_model *model, const char *name) {
    return strtod(hr_options_get(hr_model_options(model), name), NULL);
}

static void assert_pair_optimal(const hr_model *model, const oracle_dual *dual, int64_t pair,
                                double intercept) {
    /* Float kernel values move the gradient by about 1e-6 |beta|, which the cases keep below
     * this. */
    const double slack = 5e-4;
    const double *objectives = model_values(model, "report/objective");
    const double *gaps = model_values(model, "report/gap");
    const oracle_verdict v = oracle_judge(dual);

    assert_true(v.within_bounds);
    assert_near(v.sum_beta, 0.0, 1e-10 * fabs(v.objective));
    assert_true(gaps[pair] < real_option(model, "tol"));
    assert_near(fmax(v.highest_falling - v.lowest_rising, 0.0), fmax(gaps[pair], 0.0), slack);
    assert_near(objectives[pair], v.objective, 2e-5 * fabs(v.objective));
    assert_near(-intercept, (v.highest_falling + v.lowest_rising) / 2,
                real_option(model, "tol") / 2 + slack);
}

void assert_optimal(hr_context *ctx, const hr_model *model, const sample *rows,
                    const double *class_weight) {
    const hr_model *loaded = reload(ctx, model);
    const oracle_svm svm = oracle_from_model(loaded, rows);
    assert_string_equal(model_values(loaded, "report/stop_reason"), "converged");
    assert_vectors_are_rows(loaded, &svm);

    double *cost = SCRATCH(double, svm.n_classes);
    for (int64_t c = 0; c < svm.n_classes; c++)
        cost[c] = real_option(loaded, "C") * (class_weight ? class_weight[c] : 1.0);
    int64_t pair = 0;
    for (int64_t i = 0; i < svm.n_classes; i++) {
        for (int64_t j = i + 1; j < svm.n_classes; j++, pair++) {
            const oracle_dual dual = oracle_pair(&svm, i, j, cost);
            assert_pair_optimal(loaded, &dual, pair, svm.intercept[pair]);
        }
    }
}
