/* The list of cases, and the data and options of each. */
#include "support/svm_case.h"

#include <stdio.h>
#include <string.h>

#include "support/fit.h"
#include "support/scratch.h"

enum { MAX_CASES = 512, N_QUERIES = 70, DENSE_COLS = 9, WIDE_COLS = 3000 };

const char *const SVM_TYPES[] = {"c-svc", "nu-svc", "one-class", "epsilon-svr", "nu-svr"};
const char *const SVM_KERNELS[] = {"linear",          "poly",     "rbf",        "sigmoid", "chi2",
                                   "normalized-chi2", "exp-chi2", "precomputed"};

static struct {
    int64_t count;
    struct CMUnitTest tests[MAX_CASES];
    svm_trial trials[MAX_CASES];
    char names[MAX_CASES][160];
} cases;

static bool is(const char *word, const char *other) { return strcmp(word, other) == 0; }

/* A small gamma and a negative coef0 keep the sigmoid's problem convex, so that it has one answer.
 * What is precomputed is a polynomial kernel, whose diagonal varies. */
static oracle_kernel kernel_of(const svm_case *spec) {
    if (is(spec->kernel, "sigmoid")) return (oracle_kernel){"sigmoid", 0.1, -1, 3};
    if (is(spec->kernel, "precomputed")) return (oracle_kernel){"poly", 0.5, 0, 3};
    return (oracle_kernel){spec->kernel, 0.3, 1, 3};
}

static sample rows_of(const svm_case *spec, int64_t n_rows, uint64_t seed) {
    const sample_spec shape = {.n_rows = n_rows,
                               .n_cols = spec->layout ? WIDE_COLS : DENSE_COLS,
                               .n_classes = spec->n_classes,
                               .seed = seed};
    sample s = spec->layout ? sample_generate_wide(shape) : sample_generate(shape);
    if (strstr(spec->type, "svr")) sample_make_targets(&s);
    if (is(spec->type, "one-class")) s.y = NULL;
    if (strstr(spec->kernel, "chi2")) sample_fold_signs(&s);
    return s;
}

/* The first rows, which set LIBSVM's order of classes, are never removed. */
static double *whole_weights(const svm_case *spec) {
    double *weights = SCRATCH(double, spec->n_rows);
    for (int64_t i = 0; i < spec->n_rows; i++)
        weights[i] = i < spec->n_classes ? 2.0 : (double)(i % 7 % 4);
    return weights;
}

static int trial_setup(void **state) {
    svm_trial *t = *state;
    void *ctx = NULL;
    context_setup(&ctx);
    t->ctx = ctx;

    const svm_case *spec = &t->spec;
    const oracle_kernel kernel = kernel_of(spec);
    t->rows = rows_of(spec, spec->n_rows, 1);
    t->query = rows_of(spec, N_QUERIES, 2);
    if (spec->weighted) t->rows.weights = whole_weights(spec);
    t->gram = oracle_gram(kernel, &t->rows, &t->rows);
    t->query_gram = oracle_gram(kernel, &t->query, &t->rows);
    if (is(spec->kernel, "precomputed")) {
        t->rows = t->gram;
        t->query = t->query_gram;
    }
    t->data = (spec->layout ? sample_csr : sample_dense)(ctx, &t->rows);
    t->query_data = (spec->layout ? sample_csr : sample_dense)(ctx, &t->query);

    /* No share of a whole number of rows is this nu, so some variable is always free. */
    t->settings = scratch_text(
        TIGHT " type=%s kernel=%s layout=%s gamma=%g coef0=%g C=1.5 nu=%s epsilon=0.15%s%s",
        spec->type, spec->kernel, spec->layout ? spec->layout : "auto", kernel.gamma, kernel.coef0,
        !is(spec->type, "nu-svc") ? "0.3137"
        : spec->n_classes > 3     ? "0.5537"
                                  : "0.7537",
        spec->settings ? " " : "", spec->settings ? spec->settings : "");
    return 0;
}

static int trial_teardown(void **state) {
    void *ctx = ((svm_trial *)*state)->ctx;
    return context_teardown(&ctx);
}

void add_case(const char *claim, CMUnitTestFunction test, svm_case spec) {
    const int64_t i = cases.count++;
    assert_true(i < MAX_CASES);
    if (!spec.n_rows) spec.n_rows = 150;
    if (!spec.n_classes) spec.n_classes = 3;
    snprintf(cases.names[i], sizeof cases.names[i], "%s/%s/%s/%s%s/%" PRId64 "x%" PRId64 "%s%s%s",
             claim, spec.type, spec.kernel, spec.layout ? "sparse-" : "dense",
             spec.layout ? spec.layout : "", spec.n_rows, spec.n_classes,
             spec.weighted ? "/weighted" : "", spec.settings ? "/" : "",
             spec.settings ? spec.settings : "");
    cases.trials[i].spec = spec;
    cases.tests[i] =
        (struct CMUnitTest){cases.names[i], test, trial_setup, trial_teardown, &cases.trials[i]};
}

int run_cases(void) { return run_selected(cases.tests, cases.count); }

const hr_model *trial_fit(const svm_trial *trial, const char *more) {
    const char *settings = scratch_text("%s %s", trial->settings, more);
    return reload(trial->ctx, fit(trial->ctx, trial->data, settings));
}

oracle_svm trial_oracle(const svm_trial *trial, const hr_model *model) {
    oracle_svm svm = oracle_from_model(model, &trial->rows);
    svm.gram = &trial->gram;
    return svm;
}

double *trial_pair_values(const svm_trial *trial, const hr_model *model) {
    double *values = decide(trial->ctx, model, trial->query_data);
    for (int64_t i = 0; hr_model_n_classes(model) == 2 && i < N_QUERIES; i++) values[i] *= -1;
    return values;
}
