/* An eval_set is put in the terms of the training data. */
#include "core/context.h"
#include "model/model.h"
#include "model/validation.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/sample.h"
#include "support/scratch.h"

static void release_validation(void *valid) { hr_validation_clear(NULL, valid); }

/* Prepares `given` for a fit like that of `model`. */
static hr_status prepare(hr_context *ctx, const hr_model *model, hr_task_kind task,
                         const hr_data *given, const hr_training **rows) {
    const bool classes = task == HR_TASK_CLASSIFY;
    const hr_training training = {.task = task,
                                  .n_outputs = model->n_outputs,
                                  .classes = classes ? &model->classes : NULL,
                                  .class_starts = classes ? model->class_starts : NULL};
    hr_validation *valid = keep(SCRATCH(hr_validation, 1), release_validation);
    *rows = &valid->rows;
    hr_enter(ctx);
    return hr_leave(ctx, hr_validation_prepare(ctx, &training, &model->transform, given, valid));
}

static const hr_model *model_of(hr_context *ctx, const hr_data *data) {
    return fit_options(ctx, data, learner_options(ctx, "forest", "n_estimators=1 task=classify"));
}

/* Three rows, whose one column holds each category in turn. */
static hr_data *table(hr_context *ctx, const char *const *categories, const char *const *labels) {
    static double codes[] = {0, 1, 2};
    hr_data *data = sample_dense(ctx, &(sample){3, 1, codes, codes, NULL});
    assert_ok(ctx, hr_data_set_categories(ctx, data, 0, categories, 3));
    assert_ok(ctx, hr_data_set_target(ctx, data, labels, HR_STRING, 3, 2));
    return data;
}

static void categories_and_labels_are_matched_by_name(void **state) {
    hr_context *ctx = *state;
    const hr_model *model = model_of(ctx, table(ctx, (const char *[]){"x", "y", "z"},
                                                (const char *[]){"a", "b", "b", "c", "c", "b"}));
    hr_data *given = table(ctx, (const char *[]){"z", "new", "x"},
                           (const char *[]){"c", "c", "b", "b", "b", "a"});
    const hr_training *rows = NULL;
    assert_fails(ctx, prepare(ctx, model, HR_TASK_CLASSIFY, given, &rows), HR_ERR_DATA,
                 "eval_set: row 2", "'a'");

    assert_ok(ctx, hr_data_set_weights(ctx, given, (const double[]){1, 1, 0}, 3));
    assert_ok(ctx, prepare(ctx, model, HR_TASK_CLASSIFY, given, &rows));
    assert_memory_equal(rows->row_class, ((const int32_t[]){2, 4, 1, 3, 1, 3}),
                        6 * sizeof(int32_t));
    assert_near(hr_matrix_value(&rows->data->matrix, 0, 0), 2.0, 0.0);
    assert_true(isnan(hr_matrix_value(&rows->data->matrix, 1, 0)));
}

static void text_takes_the_index_base_of_training(void **state) {
    hr_context *ctx = *state;
    const hr_model *model = model_of(ctx, data_from_text(ctx, "-1 0:1 2:1\n1 1:1\n"));
    const hr_training *rows = NULL;
    assert_ok(ctx,
              prepare(ctx, model, HR_TASK_CLASSIFY, data_from_text(ctx, "+1.0 1:5 9:1\n"), &rows));
    assert_near(hr_matrix_value(&rows->data->matrix, 0, 1), 5.0, 0.0);
    assert_int_equal(rows->row_class[0], 1);
    assert_ok(ctx, prepare(ctx, model, HR_TASK_REGRESS, data_from_text(ctx, "2.5 1:5\n"), &rows));
    assert_near(rows->targets[0], 2.5, 0.0);
}

static void rows_that_do_not_fit_are_refused(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 9, .n_cols = 2, .n_classes = 2);
    const sample wide = SAMPLE(.n_rows = 9, .n_cols = 3, .n_classes = 2);
    hr_data *data = sample_dense(ctx, &s), *none = NULL;
    assert_ok(ctx, hr_data_set_names(ctx, data, (const char *[]){"u", "v"}, 2));
    const hr_model *model = model_of(ctx, data);
    const hr_training *rows = NULL;
    assert_ok(ctx, hr_data_view(ctx, data, NULL, 0, &none));
    assert_fails(ctx, prepare(ctx, model, HR_TASK_CLASSIFY, keep_data(none), &rows), HR_ERR_DATA,
                 "eval_set has no rows");
    assert_fails(ctx, prepare(ctx, model, HR_TASK_CLASSIFY, sample_dense(ctx, &wide), &rows),
                 HR_ERR_SHAPE, "eval_set", "3 columns");
    assert_fails(ctx, prepare(ctx, model, HR_TASK_RANK, data, &rows), HR_ERR_DATA, "eval_set",
                 "no groups");
    s.y[4] = NAN;
    assert_fails(ctx, prepare(ctx, model, HR_TASK_REGRESS, sample_dense(ctx, &s), &rows),
                 HR_ERR_DATA, "eval_set: row 4", "NaN");
    assert_ok(ctx, hr_data_set_names(ctx, data, (const char *[]){"v", "u"}, 2));
    assert_fails(ctx, prepare(ctx, model, HR_TASK_CLASSIFY, data, &rows), HR_ERR_SHAPE, "eval_set",
                 "named 'v'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(categories_and_labels_are_matched_by_name),
        TEST(text_takes_the_index_base_of_training),
        TEST(rows_that_do_not_fit_are_refused),
    };
    return RUN_TESTS(tests);
}
