/* Whether a model solves the problem that it was given, by the conditions for an optimum. */
#include <string.h>

#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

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
    const bool has_vectors = strcmp(svm->kernel.name, "precomputed") != 0;
    const double *vectors = has_vectors ? stored_vectors(model, svm->n_vectors, s->n_cols) : NULL;
    const hr_array *n_support = model_array(model, "learner/n_support");
    assert_int_equal(n_support->n_values, hr_max(hr_model_n_classes(model), 1));
    int64_t v = 0;
    for (int64_t label = 0; label < n_support->n_values; label++) {
        for (int64_t i = 0; i < ((const int64_t *)n_support->values)[label]; i++, v++) {
            const int64_t row = svm->support[v];
            assert_in_range(row, i == 0 ? 0 : svm->support[v - 1] + 1, s->n_rows - 1);
            if (oracle_has_classes(svm)) assert_int_equal(s->y[row], label);
            if (vectors) assert_all_near(vectors + v * s->n_cols, sample_row(s, row), s->n_cols, 0);
        }
    }
    assert_int_equal(v, svm->n_vectors);
}

/* A pair's solution in the units of its solver, and what the definitions say of it. */
typedef struct finding {
    oracle_verdict verdict;
    double scale;       /* The solver's beta over the stored coefficient. */
    double mass, quota; /* The sum of |beta|, and what a form with nu fixes that at. */
    double gap;
    double rho, rho_width; /* The middle of what the gap allows, and how far from it. */
    bool by_sign;
} finding;

static finding examine(const oracle_svm *svm, int64_t i, int64_t j, const double *cost) {
    const oracle_dual dual = oracle_pair(svm, i, j, cost);
    finding f = {.scale = 1.0};
    for (int64_t v = 0; v < dual.n; v++) {
        f.mass += fabs(dual.beta[v]);
        f.quota += svm->nu * fabs(dual.bound[v]) / (oracle_is(svm, "nu-svr") ? 2 : 1);
    }
    if (oracle_is(svm, "nu-svc")) f.scale = f.quota / f.mass;
    for (int64_t v = 0; v < dual.n; v++) dual.beta[v] *= f.scale;
    f.mass *= f.scale;

    const oracle_verdict v = f.verdict = oracle_judge(&dual);
    /* nu-SVR falls short of its quota only if both variables of a row are in use, which a model
     * does not show. Its tube then has no width, and the signs share one multiplier. */
    f.by_sign = strstr(svm->type, "nu-") && f.mass > f.quota * (1 - 1e-10);
    f.gap = v.highest_falling - v.lowest_rising;
    f.rho = (v.highest_falling + v.lowest_rising) / 2;
    f.rho_width = fabs(f.gap) / 2;
    if (!f.by_sign) return f;

    const double gaps[2] = {v.side_falling[0] - v.side_rising[0],
                            v.side_falling[1] - v.side_rising[1]};
    f.gap = fmax(gaps[0], gaps[1]);
    f.rho = (v.side_falling[0] + v.side_rising[0] + v.side_falling[1] + v.side_rising[1]) / 4;
    f.rho_width = (fabs(gaps[0]) + fabs(gaps[1])) / 4;
    return f;
}

static void assert_feasible(const oracle_svm *svm, const finding *f) {
    assert_true(f->verdict.within_bounds);
    assert_near(f->verdict.sum_beta, oracle_is(svm, "one-class") ? f->quota : 0.0, 1e-10 * f->mass);
    if (oracle_is(svm, "nu-svr")) assert_true(f->mass <= f->quota * (1 + 1e-10));
}

static void assert_pair_optimal(const hr_model *model, const oracle_svm *svm, const finding *f,
                                int64_t pair) {
    /* Float kernel values move the gradient by about 1e-6 |beta|, which the cases keep below
     * this. Doubles leave only the order of the sums. */
    const bool wide = strcmp(model_values(model, "learner/precision"), "double") == 0;
    const double slack = wide ? 1e-12 * (f->mass + 1000) : 5e-4;
    const double tol = real_option(model, "tol");
    const double objective = hr_real_at(model_values(model, "report/objective"), HR_F64, pair);
    const double gap = hr_real_at(model_values(model, "report/gap"), HR_F64, pair);
    const oracle_verdict *v = &f->verdict;

    assert_feasible(svm, f);
    assert_true(gap < tol);
    if (oracle_is(svm, "nu-svr") && !f->by_sign) assert_near(fmax(f->gap, 0), 0, 2 * tol + slack);
    else assert_near(fmax(f->gap, 0.0), fmax(gap, 0.0), slack);
    assert_near(objective * f->scale * f->scale, v->objective,
                (wide ? 1e-9 : 2e-5) * fabs(v->objective) + slack * slack * f->mass);
    const double rho_tol = (f->by_sign ? f->rho_width : tol / 2) + slack;
    if (isfinite(f->rho)) assert_near(-svm->intercept[pair] * f->scale, f->rho, rho_tol);

    /* nu-SVC is scaled so that its margins lie at 1 and -1. */
    const double half_margin =
        (v->side_falling[1] + v->side_rising[1] - v->side_falling[0] - v->side_rising[0]) / 4;
    if (oracle_is(svm, "nu-svc") && isfinite(f->rho)) assert_near(f->scale, half_margin, rho_tol);
}

static const double *costs(const hr_model *model, int64_t n_classes, const double *class_weight) {
    double *cost = SCRATCH(double, n_classes);
    for (int64_t c = 0; c < n_classes; c++)
        cost[c] = real_option(model, "C") * (class_weight ? class_weight[c] : 1.0);
    return cost;
}

double oracle_worst_gap(const hr_model *model, const oracle_svm *svm) {
    const double *cost = costs(model, svm->n_classes, NULL);
    double worst = 0.0;
    for (int64_t i = 0; i < svm->n_classes; i++) {
        for (int64_t j = i + 1; j < svm->n_classes; j++) {
            const finding f = examine(svm, i, j, cost);
            assert_feasible(svm, &f);
            assert_false(isnan(f.verdict.objective));
            worst = fmax(worst, f.gap);
        }
    }
    return worst;
}

void assert_solution(const hr_model *model, const oracle_svm *svm, const double *class_weight) {
    assert_string_equal(model_values(model, "report/stop_reason"), "converged");
    assert_vectors_are_rows(model, svm);
    const double *cost = costs(model, svm->n_classes, class_weight);
    int64_t pair = 0;
    for (int64_t i = 0; i < svm->n_classes; i++) {
        for (int64_t j = i + 1; j < svm->n_classes; j++, pair++) {
            const finding f = examine(svm, i, j, cost);
            assert_pair_optimal(model, svm, &f, pair);
        }
    }
}

void assert_optimal(hr_context *ctx, const hr_model *model, const sample *rows,
                    const double *class_weight) {
    const hr_model *loaded = reload(ctx, model);
    const oracle_svm svm = oracle_from_model(loaded, rows);
    assert_solution(loaded, &svm, class_weight);
}
