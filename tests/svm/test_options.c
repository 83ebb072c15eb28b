/* The SVM's options have scikit-learn's defaults and meanings. */
#include "support/fit.h"
#include "support/harness.h"
#include "support/sample.h"

static double gamma_of(hr_context *ctx, const hr_data *data, const char *settings) {
    return *(const double *)model_values(fit(ctx, data, settings), "learner/gamma");
}

static void the_defaults_are_those_of_scikit_learn(void **state) {
    const sample s = SAMPLE(.n_rows = 50, .n_cols = 3, .n_classes = 3);
    const hr_data *data = sample_dense(*state, &s);
    assert_same_file(*state, fit(*state, data, ""),
                     fit(*state, data,
                         "C=1.0 kernel=rbf degree=3 gamma=scale coef0=0.0 shrinking=true tol=1e-3 "
                         "class_weight=none max_iter=-1 decision_function_shape=ovr "
                         "break_ties=false"));
}

static void gamma_scale_uses_the_variance_of_all_entries_unweighted(void **state) {
    hr_context *ctx = *state;
    /* The entries have mean 2 and variance 7. */
    sample s = {3, 2, (double[]){0, 1, 0, 4, 7, 0}, (double[]){0, 1, 0}, (double[]){1, 9, 2}};
    assert_near(gamma_of(ctx, sample_dense(ctx, &s), "gamma=scale"), 1.0 / 14, 1e-15);
    assert_near(gamma_of(ctx, sample_csr(ctx, &s), "gamma=scale"), 1.0 / 14, 1e-15);
    assert_near(gamma_of(ctx, sample_dense(ctx, &s), "gamma=auto"), 1.0 / 2, 0);

    for (int i = 0; i < 6; i++) s.x[i] += 1e9;
    assert_near(gamma_of(ctx, sample_dense(ctx, &s), "gamma=scale"), 1.0 / 14, 1e-12);
    for (int i = 0; i < 6; i++) s.x[i] = 0.1;
    assert_near(gamma_of(ctx, sample_dense(ctx, &s), "gamma=scale"), 1, 0);
}

static void options_that_the_kernel_lacks_leave_the_fingerprint_alone(void **state) {
    const sample s = SAMPLE(.n_rows = 50, .n_cols = 3, .n_classes = 2);
    const hr_data *data = sample_dense(*state, &s);
    assert_int_equal(
        hr_model_fingerprint(fit(*state, data, "kernel=linear")),
        hr_model_fingerprint(fit(*state, data, "kernel=linear gamma=2 coef0=3 degree=4")));
}

static void impossible_values_are_refused_by_name_and_value(void **state) {
    hr_context *ctx = *state;
    const char *const bad[][2] = {{"C", "0"},
                                  {"C", "inf"},
                                  {"C", "nan"},
                                  {"gamma", "-1"},
                                  {"gamma", "large"},
                                  {"degree", "-1"},
                                  {"degree", "2.5"},
                                  {"tol", "0"},
                                  {"max_iter", "-2"},
                                  {"kernel", "gauss"},
                                  {"coef0", "-inf"},
                                  {"coef0", "1e39"},
                                  {"class_weight", "a:-1"}};
    hr_options *options = svm_options(ctx, "");
    for (int64_t i = 0; i < HR_COUNT_OF(bad); i++)
        assert_fails(ctx, hr_options_set(ctx, options, bad[i][0], bad[i][1]), HR_ERR_OPTION,
                     bad[i][0], bad[i][1]);
    assert_fails(ctx, hr_options_set(ctx, options, "gama", "1"), HR_ERR_OPTION, "gama", "gamma");
}

static void a_model_lets_only_options_of_prediction_change(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 40, .n_cols = 3, .n_classes = 4);
    hr_model *model = fit(ctx, sample_dense(ctx, &s), "");
    assert_fails(ctx, hr_model_set_option(ctx, model, "gamma", "2"), HR_ERR_OPTION, "gamma");
    assert_int_equal(hr_model_n_decisions(model), 4);
    assert_ok(ctx, hr_model_set_option(ctx, model, "decision_function_shape", "ovo"));
    assert_int_equal(hr_model_n_decisions(reload(ctx, model)), 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_defaults_are_those_of_scikit_learn),
        TEST(gamma_scale_uses_the_variance_of_all_entries_unweighted),
        TEST(options_that_the_kernel_lacks_leave_the_fingerprint_alone),
        TEST(impossible_values_are_refused_by_name_and_value),
        TEST(a_model_lets_only_options_of_prediction_change),
    };
    return RUN_DEVICE_TESTS(tests);
}
