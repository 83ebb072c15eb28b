/* How much a row counts in a tree: by its own weight, by its class, and by being drawn. */
#include "support/forest_fit.h"
#include "support/harness.h"
#include "support/scratch.h"

static double root_cover(const hr_model *model) {
    return *(const float *)model_values(model, "learner/covers");
}

/* A constant column, so that each tree is one leaf with the shares of its classes: of 1000 rows,
 * 900 are of class 0. */
static sample lopsided(void) {
    const sample s = SAMPLE(.n_rows = 1000, .n_cols = 1, .n_classes = 1, .zeros = 1);
    for (int64_t row = 0; row < s.n_rows; row++) s.y[row] = row % 10 == 0;
    return s;
}

static double share_of_class_1(hr_context *ctx, const sample *s, const char *settings) {
    const hr_data *data = sample_dense(ctx, s);
    return predict_proba(ctx, fit_forest(ctx, data, "%s", settings), data)[1];
}

static void whole_weights_act_as_repeated_rows(void **state) {
    hr_context *ctx = *state;
    for (int criterion = 0; criterion <= HR_ABSOLUTE_ERROR; criterion++) {
        sample s = criterion_sample(criterion, (sample_spec){.n_rows = 120, .n_cols = 6});
        int64_t *rows = SCRATCH(int64_t, 3 * s.n_rows);
        double *weights = SCRATCH(double, s.n_rows);
        int64_t n = 0;
        for (int64_t row = 0; row < s.n_rows; row++)
            for (int64_t copy = 0; copy < (row + 1) % 4; copy++) weights[rows[n++] = row]++;
        const sample repeated = sample_take(&s, rows, n);
        s.weights = weights;
        const char *settings =
            scratch_text("n_estimators=3 bootstrap=false criterion=%s", criterion_name(criterion));
        const hr_data *data = sample_dense(ctx, &repeated);
        const hr_model *model = fit_forest(ctx, sample_dense(ctx, &s), "%s", settings);
        assert_all_near(forest_answers(ctx, model, data),
                        forest_answers(ctx, fit_forest(ctx, data, "%s", settings), data),
                        n * answer_width(model), 0);
        assert_near(root_cover(model), (double)n, 0);
    }
}

static void the_scale_of_the_weights_changes_no_answer(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 4, .n_classes = 3, .weighted = true);
    const hr_data *data = sample_dense(ctx, &s);
    static const int exponents[] = {1020, -1000, 40};
    for (int bootstrap = 0; bootstrap < 2; bootstrap++) {
        const char *settings =
            scratch_text("n_estimators=4 max_depth=4 bootstrap=%s", bootstrap ? "true" : "false");
        const double *want = predict_proba(ctx, fit_forest(ctx, data, "%s", settings), data);
        for (int64_t i = 0; i < HR_COUNT_OF(exponents); i++) {
            sample scaled = s;
            scaled.weights = SCRATCH(double, s.n_rows);
            for (int64_t row = 0; row < s.n_rows; row++)
                scaled.weights[row] = ldexp(s.weights[row], exponents[i]);
            const hr_model *model = fit_forest(ctx, sample_dense(ctx, &scaled), "%s", settings);
            assert_all_near(predict_proba(ctx, reload(ctx, model), data), want, 3 * s.n_rows, 0);
        }
    }
}

/* 200 trees draw 200,000 rows, so a share has a standard error of at most 0.0012. */
static void weights_of_rows_and_classes_multiply(void **state) {
    sample s = lopsided();
    static const char *const modes[] = {"n_estimators=1 bootstrap=false", "n_estimators=200"};
    for (int drawn = 0; drawn < 2; drawn++) {
        const double tol = drawn ? 0.005 : 1e-6;
        s.weights = NULL;
        assert_near(share_of_class_1(*state, &s, modes[drawn]), 0.1, tol);
        const char *by_label = scratch_text("%s class_weight=1:3", modes[drawn]);
        assert_near(share_of_class_1(*state, &s, by_label), 300.0 / 1200, tol);

        s.weights = SCRATCH(double, s.n_rows);
        for (int64_t row = 0; row < s.n_rows; row++) s.weights[row] = s.y[row] > 0 ? 0.7 : 0.1;
        assert_near(share_of_class_1(*state, &s, modes[drawn]), 70.0 / 160, tol);
        assert_near(share_of_class_1(*state, &s, by_label), 210.0 / 300, tol);
        const char *balanced = scratch_text("%s class_weight=balanced", modes[drawn]);
        assert_near(share_of_class_1(*state, &s, balanced), 0.5, tol);
    }
}

static void balanced_subsample_balances_each_tree(void **state) {
    const sample s = lopsided();
    const char *settings = "n_estimators=1 class_weight=balanced_subsample";
    assert_near(share_of_class_1(*state, &s, settings), 0.5, 1e-5);
    assert_near(share_of_class_1(*state, &s, scratch_text("%s bootstrap=false", settings)), 0.5,
                1e-5);
    assert_near(root_cover(fit_forest(*state, sample_dense(*state, &s), "%s", settings)), 1000,
                0.01);
}

static void max_samples_is_a_count_or_a_share_of_the_weight(void **state) {
    hr_context *ctx = *state;
    sample s = lopsided();
    const hr_data *data = sample_dense(ctx, &s);
    assert_near(root_cover(fit_forest(ctx, data, "n_estimators=1")), 1000, 0);
    assert_near(root_cover(fit_forest(ctx, data, "n_estimators=1 max_samples=1")), 1, 0);
    assert_near(root_cover(fit_forest(ctx, data, "n_estimators=1 max_samples=2500")), 2500, 0);
    assert_near(root_cover(fit_forest(ctx, data, "n_estimators=1 max_samples=0.3339")), 333, 0);

    s.weights = SCRATCH(double, s.n_rows);
    for (int64_t row = 0; row < s.n_rows; row++) s.weights[row] = 0x1p-8;
    const warning_log *log = log_warnings(ctx);
    data = sample_dense(ctx, &s);
    assert_near(root_cover(fit_forest(ctx, data, "n_estimators=1 max_samples=1.0")), 3, 0);
    assert_contains(log->last[HR_WARN_DATA], "only 3 of 1000");
}

static void a_row_without_weight_takes_no_part(void **state) {
    hr_context *ctx = *state;
    const sample s = criterion_sample(HR_SQUARED_ERROR,
                                      (sample_spec){.n_rows = 150, .n_cols = 4, .weighted = true});
    for (int bootstrap = 0; bootstrap < 2; bootstrap++) {
        const char *settings =
            scratch_text("n_estimators=5 bootstrap=%s", bootstrap ? "true" : "false");
        s.weights[0] = s.weights[70] = s.weights[149] = 0;
        const hr_model *before = fit_forest(ctx, sample_dense(ctx, &s), "%s", settings);
        s.y[0] = s.y[70] = s.y[149] = bootstrap ? 1e30 : -1e30;
        sample_scale_row(&s, 70, -0.5);
        assert_same_trees(fit_forest(ctx, sample_dense(ctx, &s), "%s", settings), before);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(whole_weights_act_as_repeated_rows),
        TEST(the_scale_of_the_weights_changes_no_answer),
        TEST(weights_of_rows_and_classes_multiply),
        TEST(balanced_subsample_balances_each_tree),
        TEST(max_samples_is_a_count_or_a_share_of_the_weight),
        TEST(a_row_without_weight_takes_no_part),
    };
    return RUN_DEVICE_TESTS(tests);
}
