/* hr_model_evaluate() for regression and for one-class models. */
#include "support/fit.h"
#include "support/harness.h"
#include "support/sample.h"
#include "support/scratch.h"

static double *const X = (double[]){0, 0.1, -0.1, 9, -9};

static const hr_data *rows_with(hr_context *ctx, int64_t n_rows, double *y, double *weights) {
    return sample_dense(ctx, &(sample){n_rows, 1, X, y, weights});
}

static const hr_arrays *scores_of(hr_context *ctx, const hr_model *model, const hr_data *data) {
    hr_arrays *scores = NULL;
    assert_ok(ctx, hr_model_evaluate(ctx, model, data, &scores));
    return keep_arrays(scores);
}

static double score(const hr_arrays *scores, const char *name) {
    const hr_array *array = hr_arrays_find(scores, name);
    assert_non_null(array);
    return *(const double *)array->values;
}

/* Its tube holds both rows, so it predicts exactly the middle of their targets. */
static const hr_model *always(hr_context *ctx, double value) {
    return fit(ctx, rows_with(ctx, 2, (double[]){value - 1, value + 1}, NULL),
               "type=epsilon-svr epsilon=4");
}

static void errors_match_a_case_worked_by_hand(void **state) {
    const hr_data *data = rows_with(*state, 4, (double[]){1, 2, 6, 1e300}, (double[]){2, 1, 1, 0});
    const hr_arrays *scores = scores_of(*state, always(*state, 2), data);
    assert_near(score(scores, "mae"), 6.0 / 4, 1e-15);
    assert_near(score(scores, "rmse"), sqrt(18.0 / 4), 1e-15);
    assert_near(score(scores, "r2"), 1 - 18.0 / 17, 1e-15); /* The mean is 2.5. */
    assert_null(hr_arrays_find(scores, "accuracy"));
}

static void a_large_mean_costs_no_digits(void **state) {
    const hr_data *data = rows_with(*state, 3, (double[]){1e12 + 1, 1e12 + 2, 1e12 + 6}, NULL);
    assert_near(score(scores_of(*state, always(*state, 1e12 + 2), data), "r2"), 1 - 17.0 / 14,
                1e-15);
}

/* Three tenths do not sum to three times a tenth. */
static void a_constant_target_gives_an_r2_of_one_or_zero(void **state) {
    const hr_model *model = always(*state, 2);
    const hr_data *exact = rows_with(*state, 3, (double[]){2, 2, 2}, NULL);
    const hr_data *missed = rows_with(*state, 3, (double[]){0.1, 0.1, 0.1}, NULL);
    assert_near(score(scores_of(*state, model, exact), "r2"), 1, 0);
    assert_near(score(scores_of(*state, model, missed), "r2"), 0, 0);
}

static void targets_that_cannot_be_scored_are_refused(void **state) {
    hr_context *ctx = *state;
    const hr_model *model = always(ctx, 2);
    const hr_data *holed = rows_with(ctx, 2, (double[]){1, NAN}, NULL);
    const hr_data *huge = rows_with(ctx, 2, (double[]){1e308, 1.5e308}, NULL);
    hr_arrays *out = NULL;
    assert_fails(ctx, hr_model_evaluate(ctx, model, rows_with(ctx, 2, NULL, NULL), &out),
                 HR_ERR_DATA, "has no");
    assert_fails(ctx, hr_model_evaluate(ctx, model, holed, &out), HR_ERR_DATA, "row 1");
    assert_fails(ctx, hr_model_evaluate(ctx, model, data_from_text(ctx, "cat 1:1\n"), &out),
                 HR_ERR_DATA, "number");
    assert_fails(ctx, hr_model_evaluate(ctx, model, huge, &out), HR_ERR_NUMERIC, "overflow");
}

/* The first three rows of X are normal to it, and the last two are outliers. */
static const hr_model *detector(hr_context *ctx) {
    return fit(ctx, data_from_text(ctx, "1:-0.5\n1:0.5\n"), "type=one-class gamma=0.5");
}

static void outliers_are_counted_by_weight_and_need_no_labels(void **state) {
    const warning_log *log = log_warnings(*state);
    const hr_data *data = rows_with(*state, 5, NULL, (double[]){1, 1, 3, 2, 1});
    const hr_arrays *scores = scores_of(*state, detector(*state), data);
    assert_near(score(scores, "outlier_fraction"), 3.0 / 8, 0);
    assert_null(hr_arrays_at(scores, 1));
    assert_int_equal(log->count[HR_WARN_DATA], 0);
}

static void signs_as_labels_add_the_scores_of_a_classifier(void **state) {
    const hr_data *data = rows_with(*state, 5, (double[]){1, -1, 1, -1, -1}, NULL);
    const hr_arrays *scores = scores_of(*state, detector(*state), data);
    assert_near(score(scores, "outlier_fraction"), 0.4, 0);
    assert_near(score(scores, "accuracy"), 0.8, 0);
    assert_all_near(hr_arrays_find(scores, "confusion")->values, (double[]){2, 1, 0, 2}, 4, 0);
}

static void other_labels_are_left_out_with_a_warning(void **state) {
    const warning_log *log = log_warnings(*state);
    const hr_data *data = rows_with(*state, 5, (double[]){0, 0, 0, 1, 1}, NULL);
    assert_null(hr_arrays_find(scores_of(*state, detector(*state), data), "accuracy"));
    assert_contains(log->last[HR_WARN_DATA], "labels are not used");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(errors_match_a_case_worked_by_hand),
        TEST(a_large_mean_costs_no_digits),
        TEST(a_constant_target_gives_an_r2_of_one_or_zero),
        TEST(targets_that_cannot_be_scored_are_refused),
        TEST(outliers_are_counted_by_weight_and_need_no_labels),
        TEST(signs_as_labels_add_the_scores_of_a_classifier),
        TEST(other_labels_are_left_out_with_a_warning),
    };
    return RUN_DEVICE_TESTS(tests);
}
