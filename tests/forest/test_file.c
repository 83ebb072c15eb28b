/* A forest's file whose checksum is right, but whose arrays are not. */
#include "support/damage.h"
#include "support/forest_fit.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { N_ROWS = 14, MOST_ANSWERS = 6 * N_ROWS };

/* With a categorical column, missing values, and leaves of one class and of several. */
static hr_data *rows(hr_context *ctx, int64_t n_outputs) {
    const sample s = SAMPLE(.n_rows = N_ROWS, .n_cols = 2, .n_classes = 3);
    double *y = SCRATCH(double, N_ROWS *n_outputs);
    for (int64_t i = 0; i < N_ROWS * n_outputs; i++) y[i] = (double)(i * i / 5 % 3);
    for (int64_t row = 0; row < N_ROWS; row++)
        sample_row(&s, row)[1] = row % 5 < 4 ? (double)(row % 5) : NAN;
    hr_data *data = sample_dense(ctx, &s);
    assert_ok(ctx, hr_data_set_target(ctx, data, y, HR_F64, N_ROWS, n_outputs));
    assert_ok(ctx, hr_data_set_categories(ctx, data, 1, (const char *[]){"a", "b", "c", "d"}, 4));
    return data;
}

static void use(hr_context *ctx, const hr_model *model, const hr_data *data) {
    double out[MOST_ANSWERS];
    assert_in_range(N_ROWS * answer_width(model), 1, MOST_ANSWERS);
    const bool classes = hr_model_task(model) == HR_TASK_CLASSIFY;
    const hr_status status =
        (classes ? hr_model_predict_proba : hr_model_predict)(ctx, model, data, out);
    assert_true(status == HR_OK || status == HR_ERR_SHAPE);
    for (int64_t i = 0; status == HR_OK && i < N_ROWS * answer_width(model); i++)
        assert_true(classes ? out[i] >= 0 && out[i] <= 1 : !isnan(out[i]));
    hr_arrays *derived = NULL;
    if (status == HR_OK)
        assert_ok(ctx, hr_model_derive(ctx, model, "feature_importances", &derived));
    hr_arrays_free(derived);
}

static void a_change_to_any_byte_is_refused_or_harmless(void **state) {
    hr_context *ctx = *state;
    for (int kind = 0; kind < 3; kind++) {
        const hr_data *data = rows(ctx, kind ? 2 : 1);
        const hr_model *model =
            fit_forest(ctx, data, "n_estimators=3 max_depth=3 max_features=1 task=%s",
                       kind < 2 ? "classify" : "regress");
        assert_true(model_array(model, "learner/sets")->n_values > 0);
        assert_true(model_array(model, "learner/values")->n_values > 0);
        assert_true(try_damage(ctx, model, data, use) > 0.25);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_change_to_any_byte_is_refused_or_harmless)};
    return RUN_TESTS(tests);
}
