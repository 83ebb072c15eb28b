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

/* The sum of (a - b)^2 / (a + b), or else of a b / (a + b), with 0 / 0 taken as 0. */
static double chi_square(const double *a, const double *b, int64_t n, bool distance) {
    double sum = 0.0;
    for (int64_t c = 0; c < n; c++)
        if (a[c] + b[c] != 0.0)
            sum += (distance ? (a[c] - b[c]) * (a[c] - b[c]) : a[c] * b[c]) / (a[c] + b[c]);
    return sum;
}

double oracle_kernel_value(oracle_kernel kernel, const double *a, const double *b, int64_t n_cols) {
    if (is_kernel(kernel, "rbf")) return exp(-kernel.gamma * squared_distance(a, b, n_cols));
    if (is_kernel(kernel, "chi2")) return 1.0 - chi_square(a, b, n_cols, true) / 2;
    if (is_kernel(kernel, "normalized-chi2")) return chi_square(a, b, n_cols, false);
    if (is_kernel(kernel, "exp-chi2")) return exp(-kernel.gamma * chi_square(a, b, n_cols, true));
    if (is_kernel(kernel, "linear")) return dot(a, b, n_cols);
    const double affine = kernel.gamma * dot(a, b, n_cols) + kernel.coef0;
    return is_kernel(kernel, "poly") ? pow(affine, (double)kernel.degree) : tanh(affine);
}

/* For each row, the columns in which it is not zero, and then -1. */
static int32_t **filled_columns(const sample *s) {
    int32_t **lists = SCRATCH(int32_t *, s->n_rows);
    int32_t *found = SCRATCH(int32_t, s->n_cols + 1);
    for (int64_t i = 0; i < s->n_rows; i++) {
        int64_t n = 0;
        for (int32_t c = 0; c < s->n_cols; c++)
            if (sample_row(s, i)[c] != 0.0) found[n++] = c;
        found[n++] = -1;
        lists[i] = memcpy(SCRATCH(int32_t, n), found, n * sizeof *found);
    }
    return lists;
}

/* Columns that are zero in both rows count in no kernel, so they are left out. */
sample oracle_gram(oracle_kernel kernel, const sample *a, const sample *b) {
    const sample gram = {a->n_rows, b->n_rows, scratch(a->n_rows * b->n_rows, sizeof(double)), a->y,
                         a->weights};
    int32_t **in_a = filled_columns(a), **in_b = filled_columns(b);
    double *u = SCRATCH(double, a->n_cols), *v = SCRATCH(double, a->n_cols);
    for (int64_t i = 0; i < a->n_rows; i++) {
        for (int64_t j = a == b ? i : 0; j < b->n_rows; j++) {
            const double *x = sample_row(a, i), *z = sample_row(b, j);
            int64_t n = 0;
            for (const int32_t *c = in_a[i]; *c >= 0; c++, n++) {
                u[n] = x[*c];
                v[n] = z[*c];
            }
            for (const int32_t *c = in_b[j]; *c >= 0; c++) {
                if (x[*c] != 0.0) continue;
                u[n] = 0.0;
                v[n++] = z[*c];
            }
            sample_row(&gram, i)[j] = oracle_kernel_value(kernel, u, v, n);
            if (a == b) sample_row(&gram, j)[i] = sample_row(&gram, i)[j];
        }
    }
    return gram;
}

/* A float dot product of a few hundred terms is within 4e-6 |a| |b|, also where tensor cores
 * truncate its partial sums. This is that error after the kernel function, given rows that an RBF
 * model has centred to about unit gamma |a|^2. */
static double kernel_error(oracle_kernel kernel, const double *a, const double *b, int64_t n) {
    const double precision = 4e-6;
    if (is_kernel(kernel, "rbf")) return precision;
    if (strstr(kernel.name, "chi2"))
        return 4 * precision * (chi_square(a, a, n, false) + chi_square(b, b, n, false)) *
               (is_kernel(kernel, "exp-chi2") ? kernel.gamma : 1.0);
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
        sum += dual->beta[j] * (dual->gram
                                    ? sample_row(dual->gram, dual->row[i])[dual->row[j]]
                                    : oracle_kernel_value(dual->kernel, a, b, dual->rows->n_cols));
    }
    return sum;
}

oracle_verdict oracle_judge(const oracle_dual *dual) {
    oracle_verdict v = {.gradient = SCRATCH(double, dual->n),
                        .side_rising = {INFINITY, INFINITY},
                        .side_falling = {-INFINITY, -INFINITY},
                        .within_bounds = true};
    for (int64_t i = 0; i < dual->n; i++) {
        const double beta = dual->beta[i];
        const double f = v.gradient[i] = kernel_times_beta(dual, i) + dual->linear[i];
        v.objective += beta * (f + dual->linear[i]) / 2;
        v.sum_beta += beta;

        /* A bound is a product of weights, and nu-SVC's coefficients are stored scaled: the last
         * bits of their ratio depend on the order of the arithmetic. */
        const double share = beta / dual->bound[i];
        const bool can_grow = 1 - share > 1e-13, can_shrink = share > 0;
        if (!(share >= 0 && share <= 1 + 1e-13)) v.within_bounds = false;
        const bool side = dual->bound[i] > 0;
        if (side ? can_grow : can_shrink) v.side_rising[side] = fmin(v.side_rising[side], f);
        if (side ? can_shrink : can_grow) v.side_falling[side] = fmax(v.side_falling[side], f);
    }
    v.lowest_rising = fmin(v.side_rising[0], v.side_rising[1]);
    v.highest_falling = fmax(v.side_falling[0], v.side_falling[1]);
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

double real_option(const hr_model *model, const char *name) {
    return strtod(hr_options_get(hr_model_options(model), name), NULL);
}

oracle_svm oracle_from_model(const hr_model *model, const sample *rows) {
    const oracle_kernel kernel = {model_values(model, "learner/kernel"),
                                  *(const double *)model_values(model, "learner/gamma"),
                                  *(const double *)model_values(model, "learner/coef0"),
                                  *(const int64_t *)model_values(model, "learner/degree")};
    return (oracle_svm){.kernel = kernel,
                        .type = hr_options_get(hr_model_options(model), "type"),
                        .nu = real_option(model, "nu"),
                        .epsilon = real_option(model, "epsilon"),
                        .rows = rows,
                        .gram = is_kernel(kernel, "precomputed") ? rows : NULL,
                        .n_classes = hr_max(hr_model_n_classes(model), 2),
                        .n_vectors = model_array(model, "learner/support")->n_values,
                        .support = model_values(model, "learner/support"),
                        .coef = unflipped(model, "learner/dual_coef"),
                        .intercept = unflipped(model, "learner/intercept")};
}

bool oracle_is(const oracle_svm *svm, const char *type) { return strcmp(svm->type, type) == 0; }

bool oracle_has_classes(const oracle_svm *svm) { return strstr(svm->type, "svc"); }

/* The coefficient of vector v in the pair i < j; 0 if it belongs to neither class. */
static double pair_coef(const oracle_svm *svm, int64_t v, int64_t i, int64_t j) {
    if (!oracle_has_classes(svm)) return svm->coef[v];
    const int64_t label = (int64_t)svm->rows->y[svm->support[v]];
    if (label != i && label != j) return 0.0;
    return svm->coef[(label == i ? j - 1 : i) * svm->n_vectors + v];
}

static void add_variable(oracle_dual *dual, int32_t row, double bound, double linear, double beta) {
    if (bound == 0.0) {
        assert_near(beta, 0, 0);
        return;
    }
    dual->row[dual->n] = row;
    dual->bound[dual->n] = bound;
    dual->linear[dual->n] = linear;
    dual->beta[dual->n++] = beta;
}

oracle_dual oracle_pair(const oracle_svm *svm, int64_t i, int64_t j, const double *cost) {
    const sample *s = svm->rows;
    double *beta_of_row = SCRATCH(double, s->n_rows);
    for (int64_t v = 0; v < svm->n_vectors; v++)
        beta_of_row[svm->support[v]] += pair_coef(svm, v, i, j);

    oracle_dual dual = {.kernel = svm->kernel,
                        .rows = s,
                        .gram = svm->gram,
                        .row = SCRATCH(int32_t, 2 * s->n_rows),
                        .bound = SCRATCH(double, 2 * s->n_rows),
                        .linear = SCRATCH(double, 2 * s->n_rows),
                        .beta = SCRATCH(double, 2 * s->n_rows)};
    for (int32_t row = 0; row < s->n_rows; row++) {
        const double weight = s->weights ? s->weights[row] : 1.0, beta = beta_of_row[row];
        if (oracle_is(svm, "one-class")) {
            add_variable(&dual, row, weight, 0, beta);
        } else if (!oracle_has_classes(svm)) {
            const double epsilon = oracle_is(svm, "epsilon-svr") ? svm->epsilon : 0.0;
            add_variable(&dual, row, cost[0] * weight, epsilon - s->y[row], fmax(beta, 0));
            add_variable(&dual, row, -cost[0] * weight, -epsilon - s->y[row], fmin(beta, 0));
        } else if ((int64_t)s->y[row] == i || (int64_t)s->y[row] == j) {
            const int64_t label = (int64_t)s->y[row];
            const double sign = label == i ? 1.0 : -1.0;
            if (oracle_is(svm, "nu-svc")) add_variable(&dual, row, sign * weight, 0, beta);
            else add_variable(&dual, row, sign * cost[label] * weight, -sign, beta);
        }
    }
    return dual;
}

/* A looked-up value's error is that of the kernels above on rows of about unit length. */
static oracle_value kernel_with_vector(const oracle_svm *svm, const double *row, int64_t v) {
    const int64_t at = svm->support[v], n_cols = svm->rows->n_cols;
    if (svm->gram) return (oracle_value){row[at], 4e-6 * (1 + fabs(row[at]))};
    const double *vector = sample_row(svm->rows, at);
    return (oracle_value){oracle_kernel_value(svm->kernel, row, vector, n_cols),
                          kernel_error(svm->kernel, row, vector, n_cols)};
}

oracle_value *oracle_decide(const oracle_svm *svm, const double *row) {
    const int64_t k = svm->n_classes, n_pairs = k * (k - 1) / 2;
    oracle_value *pairs = SCRATCH(oracle_value, n_pairs);
    for (int64_t p = 0; p < n_pairs; p++) pairs[p] = (oracle_value){svm->intercept[p], 1e-12};
    for (int64_t v = 0; v < svm->n_vectors; v++) {
        const oracle_value kernel = kernel_with_vector(svm, row, v);
        oracle_value *pair = pairs;
        for (int64_t i = 0; i < k; i++) {
            for (int64_t j = i + 1; j < k; j++, pair++) {
                pair->value += pair_coef(svm, v, i, j) * kernel.value;
                pair->tol += fabs(pair_coef(svm, v, i, j)) * kernel.tol;
            }
        }
    }
    return pairs;
}
