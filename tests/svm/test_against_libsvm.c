/* Every formulation, kernel and storage gives an optimum by the definitions, and LIBSVM's. */
#include <string.h>

#include "support/fit.h"
#include "support/libsvm_peer.h"
#include "support/scratch.h"
#include "support/svm_case.h"

/* A fault in one path must not hide behind another that the learner took instead. */
static void assert_took_the_path(const svm_case *spec, const hr_model *model) {
    const char *precision = hr_options_get(hr_model_options(model), "precision");
    assert_string_equal(model_values(model, "learner/precision"),
                        strcmp(precision, "auto") == 0 ? "float" : "double");
    if (strcmp(spec->kernel, "precomputed") == 0) return;
    const char *layout = model_values(model, "report/layout");
    if (!spec->layout) assert_string_equal(layout, "dense");
    else if (strcmp(spec->layout, "auto") == 0) assert_string_not_equal(layout, "dense");
    else assert_string_equal(layout, spec->layout);
}

static void assert_decides_by_definition(const svm_trial *t, const hr_model *model,
                                         const oracle_svm *svm, const double *values) {
    /* Doubles have 29 more bits, of which this asks for 20. */
    const bool wide = strcmp(model_values(model, "learner/precision"), "double") == 0;
    const int64_t n_pairs = hr_model_n_decisions(model);
    for (int64_t i = 0; i < t->query.n_rows; i++) {
        const oracle_value *defined = oracle_decide(svm, sample_row(&t->query_gram, i));
        for (int64_t p = 0; p < n_pairs; p++)
            assert_near(values[i * n_pairs + p], defined[p].value,
                        defined[p].tol * (wide ? 1e-6 : 1));
    }
}

/* nu-SVC divides its solution, and so the error that its tolerance leaves, by the margin. Its
 * largest coefficient is at least the inverse of that. */
static double magnification(const oracle_svm *svm) {
    double largest = 1.0;
    for (int64_t i = 0; oracle_is(svm, "nu-svc") && i < (svm->n_classes - 1) * svm->n_vectors; i++)
        largest = fmax(largest, fabs(svm->coef[i]));
    return largest;
}

static void assert_libsvm_agrees(const svm_trial *t, const hr_model *model, const oracle_svm *svm,
                                 const double *values, struct svm_parameter settings) {
    const bool looked_up = settings.kernel_type == PRECOMPUTED;
    const struct svm_model *theirs = libsvm_fit(looked_up ? &t->gram : &t->rows, settings);
    const double objective = libsvm_objective(theirs, svm);
    const double tol = TIGHT_AGREEMENT * magnification(svm);
    /* An objective is flat at its optimum, but nu-SVC's is divided by a margin that is not. */
    assert_near(total_objective(model), objective,
                oracle_is(svm, "nu-svc") ? tol / 10 * objective : 1e-5 * (fabs(objective) + 1));

    const int64_t n_pairs = hr_model_n_decisions(model);
    const double *predicted = predict(t->ctx, model, t->query_data);
    double *libsvm = SCRATCH(double, n_pairs);
    for (int64_t i = 0; i < t->query.n_rows; i++) {
        const struct svm_node *row =
            libsvm_query(theirs, looked_up ? &t->query_gram : &t->query, i);
        const double answer = svm_predict_values(theirs, row, libsvm);
        bool borderline = false;
        for (int64_t p = 0; p < n_pairs; p++) {
            assert_near(values[i * n_pairs + p], libsvm[p], tol);
            borderline |= fabs(libsvm[p]) < tol;
        }
        if (strstr(svm->type, "svr")) assert_near(predicted[i], values[i], 0);
        else if (!borderline) assert_near(predicted[i], answer, 0);
    }
}

static void agrees(void **state) {
    const svm_trial *t = *state;
    const hr_model *model = trial_fit(t, "");
    const oracle_svm svm = trial_oracle(t, model);
    assert_string_equal(svm.type, t->spec.type);
    assert_string_equal(svm.kernel.name, t->spec.kernel);
    assert_solution(model, &svm, NULL);
    assert_took_the_path(&t->spec, model);

    const double *values = trial_pair_values(t, model);
    assert_decides_by_definition(t, model, &svm, values);
    assert_libsvm_agrees(t, model, &svm, values, libsvm_settings(model, &svm));
}

static void agrees_with_class_weights(void **state) {
    const svm_trial *t = *state;
    const hr_model *model = trial_fit(t, "class_weight=1:5,0:0.5");
    const oracle_svm svm = trial_oracle(t, model);
    struct svm_parameter settings = libsvm_settings(model, &svm);
    settings.nr_weight = 2;
    settings.weight_label = (int[]){0, 1};
    settings.weight = (double[]){0.5, 5};
    assert_libsvm_agrees(t, model, &svm, trial_pair_values(t, model), settings);
}

/* A kernel for each product of two rows: the dot product, the chi-square sum, and a look-up. */
static const char *const PRODUCTS[] = {"rbf", "exp-chi2", "precomputed"};

static void add_every_kernel(const char *type) {
    for (int64_t k = 0; k < HR_COUNT_OF(SVM_KERNELS); k++)
        for (int64_t i = 0; i < 4; i++)
            ADD_CASE(agrees, type, SVM_KERNELS[k], i / 2 ? "auto" : NULL, .weighted = i % 2,
                     .n_classes = 2 + (k + i) % 2);
}

/* The large ones have more variables than a working set holds; regression has two for each row.
 * Those in double stop at LIBSVM's own gap, which float kernel values might not reach. */
static void add_every_product(const char *type, int64_t turn) {
    const int64_t many = strstr(type, "svr") ? 650 : 1300;
    for (int64_t p = 0; p < HR_COUNT_OF(PRODUCTS); p++) {
        const char *layout = (p + turn) % 2 && p < 2 ? "auto" : NULL;
        ADD_CASE(agrees, type, PRODUCTS[p], .settings = "precision=double");
        if (p < 2) ADD_CASE(agrees, type, PRODUCTS[p], "auto", .settings = "precision=double");
        ADD_CASE(agrees, type, PRODUCTS[p], layout, .n_rows = many, .n_classes = 2,
                 .weighted = p == turn % 3);
        if (p == turn % 3)
            ADD_CASE(agrees, type, PRODUCTS[p], p < 2 && !layout ? "auto" : NULL, .n_rows = many,
                     .n_classes = 2, .settings = "precision=double tol=1e-5");
    }
}

static void add_every_layout(const char *kernel) {
    const char *const layouts[] = {"dense", "csr", "ellpack-r", "ertilp", "sertilp"};
    for (int64_t i = 0; i < HR_COUNT_OF(layouts); i++) {
        ADD_CASE(agrees, SVM_TYPES[i], kernel, layouts[i], .weighted = true);
        ADD_CASE(agrees, "c-svc", kernel, layouts[i], .settings = "precision=double");
        if (i > 0) ADD_CASE(agrees, "epsilon-svr", kernel, layouts[i], .n_rows = 600);
    }
}

static void add_many_classes(const char *kernel) {
    for (int64_t i = 0; i < 2; i++) {
        ADD_CASE(agrees, SVM_TYPES[i], kernel, NULL, .n_rows = 400, .n_classes = 11);
        ADD_CASE(agrees, SVM_TYPES[i], kernel, "auto", .n_rows = 400, .n_classes = 10);
    }
    ADD_CASE(agrees, "c-svc", kernel, NULL, .n_rows = 200, .n_classes = 10,
             .settings = "precision=double");
    ADD_CASE(agrees, "c-svc", kernel, "auto", .n_rows = 200, .n_classes = 18, .weighted = true,
             .settings = "precision=double");
}

int main(void) {
    for (int64_t i = 0; i < HR_COUNT_OF(SVM_TYPES); i++) add_every_kernel(SVM_TYPES[i]);
    for (int64_t i = 0; i < HR_COUNT_OF(SVM_TYPES); i++) add_every_product(SVM_TYPES[i], i);
    for (int64_t p = 0; p < HR_COUNT_OF(PRODUCTS); p++) add_many_classes(PRODUCTS[p]);
    for (int64_t p = 0; p < 2; p++) add_every_layout(PRODUCTS[p]);
    for (int64_t k = 0; k < HR_COUNT_OF(SVM_KERNELS); k++)
        ADD_CASE(agrees, "c-svc", SVM_KERNELS[k], NULL, .n_rows = 100, .n_classes = 4,
                 .weighted = true, .settings = "precision=double");
    ADD_CASE(agrees_with_class_weights, "c-svc", "rbf", NULL, .n_rows = 300, .n_classes = 2);
    ADD_CASE(agrees_with_class_weights, "c-svc", "rbf", NULL, .n_rows = 300, .n_classes = 4,
             .weighted = true);
    return RUN_DEVICE_TESTS_OF_CASES();
}
