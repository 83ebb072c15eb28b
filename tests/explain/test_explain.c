/* The C side of explanations. tests/python/test_explain.py checks their values. */
#include "support/fit.h"
#include "support/harness.h"
#include "support/sample.h"
#include "support/scratch.h"

static hr_status try_explain(hr_context *ctx, const hr_model *model, const hr_options *options,
                             const hr_data *data, const hr_arrays **results) {
    hr_arrays *made = NULL;
    const hr_status status = hr_model_explain(ctx, model, options, data, &made);
    assert_int_equal(made != NULL, status == HR_OK);
    *results = keep_arrays(made);
    return status;
}

static void assert_same_array(const hr_arrays *a, const hr_arrays *b, const char *name) {
    const hr_array *got = hr_arrays_find(a, name);
    const hr_array *want = hr_arrays_find(b, name);
    assert_int_equal(got != NULL, want != NULL);
    if (!got || !want) return;
    assert_int_equal(got->n_values, want->n_values);
    assert_all_near(got->values, want->values, got->n_values, 1e-5); /* Kernels round as floats. */
}

static void each_learner_gets_its_methods_from_dense_or_sparse_rows(void **state) {
    static const struct {
        const char *learner, *settings;
        bool has_shap, has_weights;
    } cases[] = {{"svm", "decision_function_shape=ovo", false, false},
                 {"svm", "kernel=linear", false, true},
                 {"linear", "loss=logistic", false, true},
                 {"forest", "n_estimators=3", true, false},
                 {"boost", "budget=0.2", true, false}};
    const sample s = SAMPLE(.n_rows = 60, .n_cols = 4, .n_classes = 3, .zeros = 0.4);
    const hr_data *dense = sample_dense(*state, &s);
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const hr_model *model = fit_options(
            *state, dense, learner_options(*state, cases[i].learner, cases[i].settings));
        const hr_arrays *found = NULL;
        const hr_arrays *of_sparse = NULL;
        assert_ok(*state, try_explain(*state, model, NULL, dense, &found));
        assert_ok(*state, try_explain(*state, model, NULL, sample_csr(*state, &s), &of_sparse));
        assert_int_equal(hr_arrays_find(found, "shap/base") != NULL, cases[i].has_shap);
        assert_int_equal(hr_model_n_shap_outputs(model), 3 * cases[i].has_shap);
        assert_int_equal(hr_arrays_find(found, "weights/values") != NULL, cases[i].has_weights);
        assert_int_equal(hr_arrays_find(found, "dependence/values")->shape[1], 3);
        assert_near(*(const double *)hr_arrays_find(found, "permutation/score")->values,
                    accuracy(*state, model, dense), 1e-15);
        assert_same_array(found, of_sparse, "permutation/importances");
        assert_same_array(found, of_sparse, "shap/mean_abs");
        assert_same_array(found, of_sparse, "dependence/values");
    }
}

static void a_failure_gives_no_results(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 40, .n_cols = 3, .n_classes = 2);
    const hr_data *data = sample_dense(ctx, &s);
    const hr_model *model = fit(ctx, data, "C=1");
    const hr_arrays *found = NULL;
    hr_data *no_rows = NULL;
    double value = 0.0;
    assert_ok(ctx, hr_data_view(ctx, data, NULL, 0, &no_rows));
    assert_fails(ctx, try_explain(ctx, model, NULL, keep_data(no_rows), &found), HR_ERR_DATA,
                 "no rows");
    assert_fails(ctx, try_explain(ctx, model, hr_model_options(model), data, &found),
                 HR_ERR_ARGUMENT, "'svm'", "'explain'");
    assert_fails(ctx, hr_model_shap(ctx, model, data, &value), HR_ERR_UNSUPPORTED, "svm");
    hr_context_interrupt(ctx);
    assert_int_equal(try_explain(ctx, model, NULL, data, &found), HR_INTERRUPTED);
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "1K"));
    assert_fails(ctx, try_explain(ctx, model, NULL, data, &found), HR_ERR_MEMORY, "max_memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_learner_gets_its_methods_from_dense_or_sparse_rows),
        TEST(a_failure_gives_no_results),
    };
    return RUN_DEVICE_TESTS(tests);
}
