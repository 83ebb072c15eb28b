/* Hard numbers end in a clear error or a finite model, and never in a loop. */
#include <string.h>

#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

static void a_value_that_is_not_finite_is_named_by_row_and_column(void **state) {
    hr_context *ctx = *state;
    const char *const kernels[] = {"gamma=scale", "gamma=0.1", "kernel=linear",
                                   "kernel=sigmoid gamma=0.1", "kernel=poly gamma=1 degree=0"};
    const double bad_values[] = {NAN, INFINITY, -INFINITY};
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 20, .n_classes = 3);
    double *out = SCRATCH(double, s.n_rows);
    for (int64_t k = 0; k < HR_COUNT_OF(kernels); k++) {
        sample_row(&s, 137)[18] = 0;
        const hr_model *model = fit(ctx, sample_dense(ctx, &s), kernels[k]);
        for (int64_t i = 0; i < HR_COUNT_OF(bad_values); i++) {
            sample_row(&s, 137)[18] = bad_values[i];
            const hr_data *layouts[2] = {sample_dense(ctx, &s), sample_csr(ctx, &s)};
            for (int64_t d = 0; d < 2; d++) {
                assert_fails(ctx, try_fit(ctx, layouts[d], kernels[k]), HR_ERR_DATA, "row 137",
                             "column 18");
                assert_fails(ctx, hr_model_predict(ctx, model, layouts[d], out), HR_ERR_DATA,
                             "row 137", "column 18");
            }
        }
    }
}

static void values_whose_squares_overflow_are_refused(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = data_from_text(ctx, "1 1:1e200\n-1 1:-1e200\n");
    assert_fails(ctx, try_fit(ctx, data, "kernel=linear"), HR_ERR_NUMERIC, "scale");
    assert_fails(ctx, try_fit(ctx, data, "kernel=rbf"), HR_ERR_NUMERIC, "scale");
}

static void rows_past_the_range_of_float_train_in_double(void **state) {
    hr_context *ctx = *state;
    const struct {
        int exponent;
        const char *plain, *scaled;
    } cases[] = {{-63, "tol=1e-5", "tol=1e-5"},
                 {64, "tol=1e-5", "tol=1e-5"},
                 /* C is 2^-128, which undoes the scale. */
                 {64, "tol=1e-5 kernel=linear", "tol=1e-5 kernel=linear C=2.938735877055719e-39"}};
    for (int64_t c = 0; c < HR_COUNT_OF(cases); c++) {
        const sample s = SAMPLE(.n_rows = 60, .n_cols = 20, .n_classes = 2);
        const hr_data *data = sample_dense(ctx, &s);
        const double *want = decide(ctx, fit(ctx, data, cases[c].plain), data);
        for (int64_t i = 0; i < s.n_rows; i++) sample_scale_row(&s, i, ldexp(1, cases[c].exponent));
        const hr_model *model = fit(ctx, data, cases[c].scaled);
        assert_string_equal(model_values(model, "learner/precision"), "double");
        assert_all_near(decide(ctx, model, data), want, s.n_rows, 1e-3);
    }
}

static void one_huge_value_leaves_the_other_predictions_alone(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 60, .n_cols = 20, .n_classes = 2);
    const hr_data *data = sample_dense(ctx, &s);
    const hr_model *model = fit(ctx, data, "kernel=rbf");
    double *want = decide(ctx, model, data);
    s.x[0] = 9.97e36; /* netCDF's mark for a missing value. */
    want[0] = *(const double *)model_values(model, "learner/intercept");
    assert_all_near(decide(ctx, model, data), want, s.n_rows, 1e-5);
    assert_all_near(decide(ctx, model, sample_csr(ctx, &s)), want, s.n_rows, 1e-5);
}

static void a_kernel_that_overflows_is_refused(void **state) {
    hr_context *ctx = *state;
    const char *settings = "kernel=poly degree=60 gamma=1";
    const hr_data *large = data_from_text(ctx, "1 1:1e6\n-1 1:-1e6\n");
    assert_fails(ctx, try_fit(ctx, large, settings), HR_ERR_NUMERIC, "not finite", "scale",
                 "degree");

    const hr_model *model = fit(ctx, data_from_text(ctx, "1 1:1\n-1 1:0\n"), settings);
    double out[2];
    assert_fails(ctx, hr_model_predict(ctx, model, large, out), HR_ERR_NUMERIC, "not finite");
}

/* Training ends by itself with a usable model, and warns exactly when it did not converge. */
static void assert_ends(hr_context *ctx, const hr_data *data, const char *settings) {
    const warning_log *log = log_warnings(ctx);
    const hr_model *model = reload(ctx, fit(ctx, data, settings));
    const double *values = decide(ctx, model, data);
    for (int64_t i = 0; i < hr_data_n_rows(data); i++) assert_true(isfinite(values[i]));

    const bool converged = strcmp(model_values(model, "report/stop_reason"), "converged") == 0;
    assert_int_equal(log->count[HR_WARN_CONVERGENCE], !converged);
    if (!converged) assert_contains(log->last[HR_WARN_CONVERGENCE], "gap");
}

static void a_huge_c_ends(void **state) {
    assert_ends(*state, data_from_text(*state, "-1 1:0\n1 1:0\n-1 1:-1\n1 1:1\n"),
                "kernel=linear C=1e12");
}

static void steps_lost_to_rounding_end(void **state) {
    const hr_data *data = data_from_text(*state, "0 1:3 2:250000\n1 1:4 2:250000\n");
    assert_ends(*state, data, "kernel=poly degree=2");
    assert_ends(*state, data, "kernel=poly degree=2 gamma=auto");
}

static void a_tolerance_below_rounding_ends(void **state) {
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 5, .n_classes = 2);
    assert_ends(*state, sample_dense(*state, &s), "tol=1e-300");
}

static void an_indefinite_kernel_ends(void **state) {
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 5, .n_classes = 2);
    assert_ends(*state, sample_dense(*state, &s), "kernel=sigmoid gamma=5 coef0=1 C=100");
}

/* The gap, recomputed in double, is what the model says; if that is not within tol, it warns. */
static const hr_model *fit_honestly(hr_context *ctx, const sample *s, const char *settings) {
    print_message("%s\n", settings);
    const warning_log *log = log_warnings(ctx);
    const hr_model *model = reload(ctx, fit(ctx, sample_dense(ctx, s), settings));
    const oracle_svm svm = oracle_from_model(model, s);
    const double gap = oracle_worst_gap(model, &svm), tol = real_option(model, "tol");
    const bool converged = strcmp(model_values(model, "report/stop_reason"), "converged") == 0;
    assert_int_equal(log->count[HR_WARN_CONVERGENCE], !converged);
    /* Float kernel values are trusted while they move the gap by less than the tolerance. */
    if (converged) assert_near(gap, 0, 2 * tol);
    else assert_near(*(const double *)model_values(model, "report/gap"), gap, tol + gap / 100);
    return model;
}

static void assert_finished_in_double(const hr_model *model) {
    assert_string_equal(model_values(model, "report/stop_reason"), "converged");
    assert_string_equal(model_values(model, "learner/precision"), "double");
}

/* A code for a missing value puts some rows where float cannot resolve their distances. */
static void a_few_rows_far_from_the_rest_carry_on_in_double(void **state) {
    for (int64_t n_far = 12; n_far <= 48; n_far *= 2) {
        const sample s = SAMPLE(.n_rows = 600, .n_cols = 5, .n_classes = 2, .seed = n_far);
        for (int64_t i = 0; i < n_far; i++) sample_row(&s, 5 + 10 * i)[2] = -9999;
        assert_finished_in_double(fit_honestly(*state, &s, "C=10 gamma=0.5"));
    }
}

/* A solver on float kernel values converges here, but to a point whose true gap is some tenths. */
static void a_large_c_on_noisy_rows_carries_on_in_double(void **state) {
    const sample s = SAMPLE(.n_rows = 100, .n_cols = 2, .n_classes = 1);
    for (int64_t i = 0; i < s.n_rows; i++) s.y[i] = (double)(i % 2);
    assert_finished_in_double(fit_honestly(*state, &s, "C=1e6 gamma=3"));
    assert_finished_in_double(fit_honestly(*state, &s, "C=1e6 gamma=3 precision=double"));
    fit_honestly(*state, &s, "C=1e6 gamma=1e-4 max_iter=300000");
    sample_fold_signs(&s);
    fit_honestly(*state, &s, "C=1e6 kernel=exp-chi2 gamma=3 max_iter=300000");
}

static void an_unscaled_polynomial_reports_its_true_gap(void **state) {
    const sample s = SAMPLE(.n_rows = 80, .n_cols = 4, .n_classes = 2, .values = VALUES_BYTES);
    const char *const types[] = {"c-svc", "one-class", "epsilon-svr"};
    for (int64_t i = 0; i < HR_COUNT_OF(types); i++)
        fit_honestly(
            *state, &s,
            scratch_text("type=%s kernel=poly degree=2 gamma=auto max_iter=300000", types[i]));
}

static void large_targets_carry_on_in_double(void **state) {
    const sample s = SAMPLE(.n_rows = 150, .n_cols = 4, .n_classes = 2);
    sample_make_targets(&s);
    for (int64_t i = 0; i < s.n_rows; i++) s.y[i] *= 1e6;
    assert_finished_in_double(fit_honestly(*state, &s, "type=epsilon-svr C=1e6"));
    assert_finished_in_double(fit_honestly(*state, &s, "type=nu-svr C=1e6"));
}

static void targets_far_from_zero_converge(void **state) {
    const sample s = SAMPLE(.n_rows = 150, .n_cols = 4, .n_classes = 2);
    sample_make_targets(&s);
    for (int64_t i = 0; i < s.n_rows; i++) s.y[i] += 1e8;
    const hr_model *model = fit_honestly(*state, &s, "type=epsilon-svr");
    assert_string_equal(model_values(model, "report/stop_reason"), "converged");
}

static void only_a_kernel_that_vanishes_between_rows_is_warned_of(void **state) {
    hr_context *ctx = *state;
    const sample s = {4, 1, (double[]){0, 1000, 2000, 3000}, (double[]){0, 0, 1, 1}, NULL};
    const warning_log *log = log_warnings(ctx);
    fit(ctx, sample_dense(ctx, &s), "gamma=scale");
    assert_int_equal(log->count[HR_WARN_DATA], 0);

    const hr_model *model = fit(ctx, sample_dense(ctx, &s), "gamma=1");
    assert_int_equal(log->count[HR_WARN_DATA], 1);
    assert_contains(log->last[HR_WARN_DATA], "gamma");
    assert_near(*(const double *)model_values(model, "learner/gamma"), 1, 0);
    assert_optimal(ctx, model, &s, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_value_that_is_not_finite_is_named_by_row_and_column),
        TEST(values_whose_squares_overflow_are_refused),
        TEST(rows_past_the_range_of_float_train_in_double),
        TEST(one_huge_value_leaves_the_other_predictions_alone),
        TEST(a_kernel_that_overflows_is_refused),
        TEST(a_huge_c_ends),
        TEST(steps_lost_to_rounding_end),
        TEST(a_tolerance_below_rounding_ends),
        TEST(an_indefinite_kernel_ends),
        TEST(a_few_rows_far_from_the_rest_carry_on_in_double),
        TEST(a_large_c_on_noisy_rows_carries_on_in_double),
        TEST(an_unscaled_polynomial_reports_its_true_gap),
        TEST(large_targets_carry_on_in_double),
        TEST(targets_far_from_zero_converge),
        TEST(only_a_kernel_that_vanishes_between_rows_is_warned_of),
    };
    return RUN_DEVICE_TESTS(tests);
}
