/* What training makes of labels and weights. */
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

/* Rows at x = 0, 1, 2 and so on, with a target of any type. */
static hr_data *line_of(hr_context *ctx, const void *labels, hr_dtype dtype, int64_t n_rows) {
    const sample s = {.n_rows = n_rows, .n_cols = 1, .x = SCRATCH(double, n_rows)};
    for (int64_t i = 0; i < n_rows; i++) s.x[i] = (double)i;
    hr_data *data = sample_dense(ctx, &s);
    assert_ok(ctx, hr_data_set_target(ctx, data, labels, dtype, n_rows, 1));
    return data;
}

static void assert_learns_names(hr_context *ctx, const hr_data *data, const char *const want[3]) {
    const hr_model *model = reload(ctx, fit(ctx, data, "C=100 gamma=1"));
    const double *classes = predict(ctx, model, data);
    for (int64_t i = 0; i < 3; i++)
        assert_string_equal(hr_model_class_name(model, (int64_t)classes[i]), want[i]);
}

static void any_whole_numbers_or_strings_come_back(void **state) {
    hr_context *ctx = *state;
    const char *const numerals[] = {"40", "-3", "7"};
    const char *const words[] = {"dog", "cat", "\xc3\xa9lan, or moose"};
    assert_learns_names(ctx, line_of(ctx, (double[]){40, -3, 7}, HR_F64, 3), numerals);
    assert_learns_names(ctx, line_of(ctx, (int32_t[]){40, -3, 7}, HR_I32, 3), numerals);
    assert_learns_names(ctx, line_of(ctx, words, HR_STRING, 3), words);
    assert_learns_names(ctx, data_from_text(ctx, "+1 1:0\n-1.0 1:1\n1 1:2\n"),
                        (const char *[]){"+1", "-1.0", "+1"});
}

static void classes_are_sorted_and_the_later_is_positive(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = data_from_text(ctx, "5 1:1\n2 1:-1\n");
    const hr_model *model = fit(ctx, data, "kernel=linear C=10");
    assert_all_near(model_values(model, "transform/class_values"), (double[]){2, 5}, 2, 0);
    assert_all_near(model_values(model, "learner/dual_coef"), (double[]){-0.5, 0.5}, 2, 1e-6);
    assert_all_near(model_values(model, "learner/intercept"), (double[]){0}, 1, 1e-6);
    assert_all_near(decide(ctx, model, data), (double[]){1, -1}, 2, 1e-6);
    assert_all_near(predict(ctx, model, data), (double[]){1, 0}, 2, 0);
}

static void a_row_with_only_a_label_is_all_zeros(void **state) {
    const hr_data *data = data_from_text(*state, "-1\n1 1:2\n");
    const hr_model *model = fit(*state, data, "kernel=linear C=10");
    assert_all_near(model_values(model, "learner/intercept"), (double[]){-1}, 1, 1e-6);
    assert_all_near(decide(*state, model, data), (double[]){-1, 1}, 2, 1e-6);
}

static void labels_that_are_not_classes_are_refused(void **state) {
    hr_context *ctx = *state;
    assert_fails(ctx, try_fit(ctx, line_of(ctx, (double[]){0.5, 1.7}, HR_F64, 2), "type=c-svc"),
                 HR_ERR_DATA, "0.5", "regression");
    assert_fails(ctx, try_fit(ctx, line_of(ctx, (double[]){0, 1, NAN}, HR_F64, 3), ""), HR_ERR_DATA,
                 "row 2");
    assert_fails(ctx, try_fit(ctx, line_of(ctx, (double[]){7, 7}, HR_F64, 2), ""), HR_ERR_DATA,
                 "2 classes", "7");
}

static void a_row_of_weight_zero_is_left_out_but_still_counted(void **state) {
    enum { N_ROWS = 90 };
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = N_ROWS, .n_cols = 4, .n_classes = 3, .weighted = true);
    int64_t rest[N_ROWS], n_rest = 0;
    for (int64_t i = 0; i < N_ROWS; i++) {
        if (i % 4 == 0) s.weights[i] = 0;
        else rest[n_rest++] = i;
    }
    const sample without = sample_take(&s, rest, n_rest);
    const hr_data *data = sample_dense(ctx, &s);
    const hr_model *model = fit(ctx, data, TIGHT " gamma=1");
    assert_optimal(ctx, model, &s, NULL);
    assert_same_decisions(ctx, model, fit(ctx, sample_dense(ctx, &without), TIGHT " gamma=1"), data,
                          TIGHT_AGREEMENT);
}

static void a_class_of_weight_zero_keeps_its_column_and_is_never_predicted(void **state) {
    hr_context *ctx = *state;
    for (int absent = 0; absent < 3; absent++) {
        const sample s = SAMPLE(.n_rows = 60, .n_cols = 4, .n_classes = 3, .weighted = true);
        for (int64_t i = 0; i < s.n_rows; i++) s.weights[i] = s.y[i] != absent;
        const hr_data *data = sample_dense(ctx, &s);
        const hr_model *model = reload(ctx, fit(ctx, data, ""));
        assert_int_equal(hr_model_n_decisions(model), 3);
        const double *classes = predict(ctx, model, data);
        for (int64_t i = 0; i < s.n_rows; i++) assert_int_not_equal(classes[i], absent);
    }
}

static void weights_that_leave_one_class_are_refused(void **state) {
    hr_context *ctx = *state;
    hr_data *data = line_of(ctx, (double[]){0, 0, 1, 1}, HR_F64, 4);
    assert_ok(ctx, hr_data_set_weights(ctx, data, (double[]){1, 1, 0, 0}, 4));
    assert_fails(ctx, try_fit(ctx, data, ""), HR_ERR_DATA, "weight");
}

static void class_weights_name_numbers_by_value_and_strings_by_text(void **state) {
    hr_context *ctx = *state;
    const hr_data *numbers = data_from_text(ctx, "-1 1:0\n+1 1:1\n");
    const hr_data *words = line_of(ctx, (const char *[]){"dog", "cat"}, HR_STRING, 2);
    assert_all_near(model_values(fit(ctx, numbers, "class_weight=1.0:3"), "report/class_weight"),
                    (double[]){1, 3}, 2, 0);
    assert_all_near(model_values(fit(ctx, words, "class_weight=cat:3"), "report/class_weight"),
                    (double[]){3, 1}, 2, 0);
    assert_fails(ctx, try_fit(ctx, words, "class_weight=cow:3"), HR_ERR_OPTION, "class_weight",
                 "cow");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(any_whole_numbers_or_strings_come_back),
        TEST(classes_are_sorted_and_the_later_is_positive),
        TEST(a_row_with_only_a_label_is_all_zeros),
        TEST(labels_that_are_not_classes_are_refused),
        TEST(a_row_of_weight_zero_is_left_out_but_still_counted),
        TEST(a_class_of_weight_zero_keeps_its_column_and_is_never_predicted),
        TEST(weights_that_leave_one_class_are_refused),
        TEST(class_weights_name_numbers_by_value_and_strings_by_text),
    };
    return RUN_DEVICE_TESTS(tests);
}
