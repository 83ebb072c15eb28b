/* Linear training at its edges: bad options, bad or extreme data, and short memory or time. */
#include <string.h>

#include "support/gpu_array.h"
#include "support/harness.h"
#include "support/linear_case.h"
#include "support/scratch.h"

/* Float scores are off by some 1e-7 of their terms. */
static const double FLOAT_ROUNDING = 1e-5;

static const char *const forms[] = {
    "loss=squared-hinge",      "loss=hinge multi_class=ovo", "loss=logistic penalty=l1",
    "multi_class=multinomial", "multi_class=crammer-singer", "solver=bb",
    "solver=accelerated",      "standardize=true",           "layout=csr"};

static sample some_rows(int64_t n_classes) {
    return SAMPLE(.n_rows = 60, .n_cols = 4, .n_classes = n_classes, .values = VALUES_FLOAT,
                  .weighted = true);
}

static void options_that_conflict_are_refused(void **state) {
    static const char *const cases[][2] = {
        {"multi_class=crammer-singer loss=logistic", "needs the loss hinge, not logistic"},
        {"multi_class=multinomial loss=hinge", "needs the loss logistic, not hinge"},
        {"solver=accelerated loss=hinge", "accelerated needs a smooth loss"},
        {"solver=accelerated multi_class=crammer-singer", "accelerated needs a smooth loss"},
        {"solver=accelerated loss=one-class", "accelerated needs a smooth loss"},
        {"loss=hinge penalty=l1", "need the penalty l2"},
        {"loss=epsilon-insensitive penalty=none", "need the penalty l2"},
        {"multi_class=crammer-singer penalty=l1", "crammer-singer needs the penalty l2"},
        {"solver=bb penalty=l1", "bb needs the penalty l2"},
        {"solver=bb penalize_intercept=false", "also on the intercept"},
        {"solver=bb loss=logistic", "bb needs a hinge"},
        {"solver=bb multi_class=crammer-singer", "multi_class ovr or ovo"},
        {"loss=epsilon-insensitive class_weight=balanced", "class_weight is only for classes"},
        {"loss=epsilon-insensitive alphas=auto", "alphas is only for classes"},
        {"multi_class=multinomial alphas=1,2", "with multi_class ovr or ovo"},
        {"loss=one-class penalty=l1", "one-class needs the penalty l2"},
        {"loss=one-class fit_intercept=false", "and an intercept"},
        {"loss=one-class standardize=true", "cannot standardize"}};
    hr_context *ctx = *state;
    const sample s = some_rows(3);
    const hr_data *data = sample_dense(ctx, &s);
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_fails(ctx, try_linear(ctx, data, cases[i][0]), HR_ERR_OPTION, cases[i][1]);
}

static void values_out_of_range_are_refused(void **state) {
    static const char *const cases[][2] = {
        {"C", "0"},        {"C", "inf"},         {"tol", "nan"},     {"nu", "1.5"},
        {"epsilon", "-1"}, {"huber_width", "0"}, {"l1_ratio", "2"},  {"intercept_scaling", "0"},
        {"n_folds", "1"},  {"alphas", "0"},      {"loss", "square"}, {"layout", "csc"}};
    hr_context *ctx = *state;
    hr_options *options = learner_options(ctx, "linear", "");
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_fails(ctx, hr_options_set(ctx, options, cases[i][0], cases[i][1]), HR_ERR_OPTION,
                     cases[i][0], cases[i][1]);
}

static void a_value_that_is_not_finite_is_named(void **state) {
    static const double values[] = {NAN, INFINITY, -INFINITY};
    hr_context *ctx = *state;
    const sample s = some_rows(3);
    /* Weights of 0, which must not hide the value either. */
    const hr_model *model = fit_linear(ctx, sample_dense(ctx, &s), "penalty=l1 C=1e-6");
    double *out = SCRATCH(double, s.n_rows);
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(forms); i++) {
        sample_row(&s, 41)[2] = values[i % 3];
        s.weights[41] = (double)(i % 2);
        const hr_data *sets[] = {sample_floats(ctx, &s), sample_csr(ctx, &s),
                                 (testing_gpu() ? rows_on_gpu : sample_dense)(ctx, &s)};
        for (int64_t d = 0; d < 3; d++) {
            assert_fails(ctx, try_linear(ctx, sets[d], forms[i / 2]), HR_ERR_DATA, "row 41",
                         "column 2");
            assert_fails(ctx, hr_model_predict(ctx, model, sets[d], out), HR_ERR_DATA, "row 41",
                         "column 2");
        }
    }
}

static void float_goes_on_in_double_where_it_overflows(void **state) {
    hr_context *ctx = *state;
    const sample s = some_rows(2);
    assert_string_equal(model_text(fit_linear(ctx, sample_floats(ctx, &s), ""), "report/precision"),
                        "float");
    for (int64_t i = 0; i < s.n_rows; i++) sample_scale_row(&s, i, 0x1p80);
    for (int64_t i = 0; i < s.n_rows; i += 3) s.y[i] = 1 - s.y[i]; /* So that there is a least. */
    const hr_data *data = sample_floats(ctx, &s);
    const hr_model *model = fit_linear(ctx, data, "C=1e-49"); /* About 2^-160. */
    assert_string_equal(model_text(model, "report/precision"), "double");
    model = fit_linear(ctx, data, "penalty=none");
    assert_solved(model, &s);
    assert_fails(ctx, try_linear(ctx, data, "precision=float"), HR_ERR_NUMERIC, "scale the data");
    sample_scale_row(&s, 0, 1e200);
    assert_fails(ctx, try_linear(ctx, sample_dense(ctx, &s), ""), HR_ERR_NUMERIC, "scale the data");
}

/* With l2 the gap is a proof, and float cannot give it for a column this large. */
static void float_goes_on_in_double_where_it_stalls(void **state) {
    hr_context *ctx = *state;
    const sample s = some_rows(2);
    for (int64_t i = 0; i < s.n_rows; i++) sample_row(&s, i)[0] *= 0x1p26;
    const hr_data *data = sample_floats(ctx, &s);
    const hr_model *model = fit_linear(ctx, data, "");
    assert_string_equal(model_text(model, "report/precision"), "double");
    assert_solved(model, &s);
    const warning_log *log = log_warnings(ctx);
    model = fit_linear(ctx, data, "precision=float");
    assert_string_equal(model_text(model, "report/stop_reason"), "stalled");
    assert_contains(log->last[HR_WARN_CONVERGENCE], "no more progress");
}

static void a_class_without_weight_is_never_predicted(void **state) {
    hr_context *ctx = *state;
    const sample s = some_rows(3);
    for (int64_t i = 0; i < s.n_rows; i++) s.weights[i] *= s.y[i] != 0;
    const hr_data *data = sample_dense(ctx, &s);
    for (int64_t f = 0; f < HR_COUNT_OF(forms); f++) {
        const hr_model *model = fit_linear(ctx, data, forms[f]);
        const double *classes = predict(ctx, model, data);
        if (!strstr(forms[f], "ovo")) assert_solved(model, &s); /* Its pairs are not solved. */
        for (int64_t i = 0; i < s.n_rows; i++)
            if (classes[i] == 0 && s.weights[i] > 0) fail_msg("%s predicts it", forms[f]);
    }
    assert_fails(ctx, try_linear(ctx, data, "class_weight=1:0"), HR_ERR_DATA, "leave 1 class");
}

static void rows_of_zeros_leave_only_the_intercept(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 30, .n_cols = 2, .n_classes = 3, .zeros = 1);
    const double zeros[6] = {0};
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(forms); i++) {
        const hr_model *model =
            fit_linear(ctx, i % 2 ? sample_csr(ctx, &s) : sample_floats(ctx, &s),
                       scratch_text("%s fit_intercept=%s", forms[i / 2], i % 2 ? "false" : "true"));
        assert_least(model, &s, NULL, FLOAT_ROUNDING);
        assert_all_near(model_values(model, "learner/coef"), zeros, HR_COUNT_OF(zeros), 0);
    }
}

static void a_huge_c_separates_what_can_be(void **state) {
    static const char *const losses[] = {"loss=squared-hinge",      "loss=hinge",
                                         "loss=huber-hinge",        "loss=logistic",
                                         "multi_class=multinomial", "multi_class=crammer-singer"};
    hr_context *ctx = *state;
    const sample s = some_rows(3);
    for (int64_t i = 0; i < s.n_rows; i++) sample_row(&s, i)[(int64_t)s.y[i]] = 4;
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(losses); i++) {
        const hr_data *data = (i % 2 ? sample_floats : sample_dense)(ctx, &s);
        const warning_log *log = log_warnings(ctx);
        const hr_model *model = fit_linear(ctx, data, scratch_text("C=1e12 %s", losses[i / 2]));
        assert_near(accuracy(ctx, model, data), 1, 0);
        const bool converged = strcmp(model_text(model, "report/stop_reason"), "converged") == 0;
        assert_int_equal(log->count[HR_WARN_CONVERGENCE], !converged);
    }
}

static void too_many_columns_are_refused_with_the_bytes(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = data_from_text(ctx, "1 1:1\n-1 2000000000:1\n");
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "1G"));
    assert_fails(ctx, try_linear(ctx, data, ""), HR_ERR_MEMORY, "16000000000", "bytes");
}

/* Each cap makes a later allocation the one that fails; the sanitizers watch the way out. Returns
 * the model of the first that is enough. */
static hr_model *fit_in_least_memory(hr_context *ctx, const hr_data *data, const char *settings) {
    const hr_options *options = learner_options(ctx, "linear", settings);
    for (int64_t bytes = 64;; bytes += bytes / 6) {
        assert_in_range(bytes, 0, 256 << 20);
        assert_ok(ctx, hr_context_set(ctx, "max_memory", scratch_text("%" PRId64, bytes)));
        hr_model *model = NULL;
        const hr_status status = hr_train(ctx, options, data, &model);
        assert_ok(ctx, hr_context_set(ctx, "max_memory", "auto"));
        if (keep_model(model)) return model;
        assert_fails(ctx, status, HR_ERR_MEMORY, "bytes");
    }
}

static void every_cap_gives_a_model_or_an_error(void **state) {
    static const char *const cases[] = {"layout=sertilp", "multi_class=multinomial layout=csr",
                                        "multi_class=ovo standardize=true alphas=0.1,1",
                                        "alphas=0.1,1"};
    const sample s = some_rows(3);
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_solved(fit_in_least_memory(*state, sample_dense(*state, &s), cases[i]), &s);
}

static void classes_go_in_smaller_batches_if_memory_is_short(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 1500, .n_cols = 2, .n_classes = 21);
    const hr_data *data = sample_dense(ctx, &s);
    const hr_model *roomy = fit_linear(ctx, data, "class_weight=20:3");
    const hr_model *cramped = fit_in_least_memory(ctx, data, "class_weight=20:3");
    const int64_t *n_passes[] = {model_values(roomy, "report/n_passes"),
                                 model_values(cramped, "report/n_passes")};
    const double *want = model_values(roomy, "report/objective");
    const double *got = model_values(cramped, "report/objective");
    assert_true(*n_passes[1] > *n_passes[0] || testing_gpu());
    for (int64_t c = 0; c < 21; c++) assert_near(got[c] / want[c], 1, 1e-4); /* tol */
    /* A gap g leaves the weights within sqrt(2 g) of the best, and rows are shorter than 2. */
    assert_same_decisions(ctx, roomy, cramped, data, 4 * sqrt(2e-4 * want[20]));
}

static void max_iter_and_time_limit_end_with_a_model_and_a_warning(void **state) {
    static const char *const solvers[] = {"newton", "bb", "accelerated"};
    hr_context *ctx = *state;
    const sample s = some_rows(3);
    const hr_data *data = sample_dense(ctx, &s);
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(solvers); i++) {
        const char *reason = i % 2 ? "time_limit" : "max_iter";
        const warning_log *log = log_warnings(ctx);
        assert_ok(ctx, hr_context_set(ctx, "time_limit", i % 2 ? "1e-9" : "none"));
        const hr_model *model = fit_linear(
            ctx, data,
            scratch_text("tol=1e-12 solver=%s max_iter=%d", solvers[i / 2], i % 2 ? -1 : 1));
        assert_string_equal(model_text(model, "report/stop_reason"), reason);
        assert_int_equal(*(const int64_t *)model_values(model, "report/n_iter"), 1);
        assert_int_equal(log->count[HR_WARN_CONVERGENCE], 1);
        assert_contains(log->last[HR_WARN_CONVERGENCE], reason);
        assert_same_decisions(ctx, reload(ctx, model), model, data, 0);
    }
    const hr_model *model = fit_linear(ctx, data, "alphas=auto");
    assert_string_equal(model_text(model, "report/stop_reason"), "time_limit");
    assert_near(*(const double *)model_values(reload(ctx, model), "report/alpha"), 0x1p-10, 0);
    /* No search was begun. */
    assert_int_equal(*(const int64_t *)model_values(model, "report/n_passes"),
                     *(const int64_t *)model_values(fit_linear(ctx, data, ""), "report/n_passes"));
}

static int cancel(void *user, const hr_progress *progress) {
    (void)user;
    return progress->fraction <= 1;
}

static void an_interruption_ends_one_call(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 5000, .n_cols = 10, .n_classes = 3);
    const hr_data *data = sample_dense(ctx, &s);
    const char *endless = "solver=bb loss=hinge C=1e6 tol=1e-15 alphas=auto";
    const hr_model *before = fit_linear(ctx, data, "");
    hr_context_on_progress(ctx, cancel, NULL);
    assert_int_equal(try_linear(ctx, data, endless), HR_INTERRUPTED);
    hr_context_on_progress(ctx, NULL, NULL);
    hr_context_interrupt(ctx);
    assert_int_equal(try_linear(ctx, data, endless), HR_INTERRUPTED);
    assert_same_file(ctx, fit_linear(ctx, data, ""), before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(options_that_conflict_are_refused),
        TEST(values_out_of_range_are_refused),
        TEST(a_value_that_is_not_finite_is_named),
        TEST(float_goes_on_in_double_where_it_overflows),
        TEST(float_goes_on_in_double_where_it_stalls),
        TEST(a_class_without_weight_is_never_predicted),
        TEST(rows_of_zeros_leave_only_the_intercept),
        TEST(a_huge_c_separates_what_can_be),
        TEST(too_many_columns_are_refused_with_the_bytes),
        TEST(every_cap_gives_a_model_or_an_error),
        TEST(classes_go_in_smaller_batches_if_memory_is_short),
        TEST(max_iter_and_time_limit_end_with_a_model_and_a_warning),
        TEST(an_interruption_ends_one_call),
    };
    return RUN_DEVICE_TESTS(tests);
}
