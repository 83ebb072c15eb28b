#include "fuzz/exercise.h"

#include "backend/cpu/tree/sieve.h"
#include "fuzz/queries.h"
#include "support/fit.h"
#include "transform/arrays.h"

enum {
    FEW_ROWS = 3,    /* These go through trees one by one, */
    BLOCK_ROWS = 37, /* and these as a block. */
    MOST_ANSWERS = 1 << 16
};

typedef hr_status (*answering)(hr_context *, const hr_model *, const hr_data *, double *);

/* Exactly the room that the API asks for, or NULL if no caller would give so much. */
static void *room_for(const hr_data *data, int64_t width) {
    assert_true(width >= 0);
    const int64_t n = hr_product(hr_data_n_rows(data), width);
    return n <= MOST_ANSWERS ? SCRATCH(double, n) : NULL;
}

/* The answers, or NULL. */
static const double *ask(hr_context *ctx, const hr_model *model, const hr_data *data,
                         answering answer, int64_t width) {
    double *out = room_for(data, width);
    return out && succeeds(ctx, answer(ctx, model, data, out)) ? out : NULL;
}

static hr_status intervals(hr_context *ctx, const hr_model *model, const hr_data *data,
                           double *out) {
    return hr_model_predict_interval(ctx, model, data, 0.5, out);
}

static hr_status leaves(hr_context *ctx, const hr_model *model, const hr_data *data, double *out) {
    return hr_model_apply(ctx, model, data, (int64_t *)out);
}

static void assert_classes(const hr_model *model, const double *predictions, int64_t n_rows) {
    const int64_t n_outputs = hr_model_n_outputs(model);
    for (int64_t i = 0; hr_model_task(model) == HR_TASK_CLASSIFY && i < n_rows * n_outputs; i++)
        assert_in_range((int64_t)predictions[i], hr_model_first_class(model, i % n_outputs),
                        hr_model_first_class(model, i % n_outputs + 1) - 1);
}

static bool predict_rows(hr_context *ctx, const hr_model *model, const hr_data *data) {
    const double *out =
        data ? ask(ctx, model, data, hr_model_predict, hr_model_n_outputs(model)) : NULL;
    if (out) assert_classes(model, out, hr_data_n_rows(data));
    return out != NULL;
}

/* Returns whether the rows could be predicted. */
static bool ask_everything(hr_context *ctx, const hr_model *model, const hr_data *data) {
    if (!data) return false;
    ask(ctx, model, data, hr_model_decide, hr_model_n_decisions(model));
    ask(ctx, model, data, hr_model_predict_proba, hr_model_n_probabilities(model));
    ask(ctx, model, data, intervals, 2 * hr_model_n_outputs(model));
    ask(ctx, model, data, leaves, hr_model_n_trees(model));
    const int64_t n_runs = hr_model_n_shap_outputs(model);
    ask(ctx, model, data, hr_model_shap, n_runs ? n_runs * (hr_model_n_cols(model) + 1) : 0);
    return predict_rows(ctx, model, data);
}

static void ask_one_row(hr_context *ctx, const hr_model *model) {
    enum { INTERVAL = HR_ANSWER_PROBABILITIES + 1 };
    if (hr_model_n_cols(model) > MOST_DENSE_COLUMNS) return;
    const row_query row = row_query_of(model);
    for (int answer = HR_ANSWER_PREDICTION; answer <= INTERVAL; answer++) {
        hr_row_predictor *predictor = NULL;
        if (!succeeds(ctx, answer == INTERVAL
                               ? hr_row_predictor_new_interval(ctx, model, 0.9, &predictor)
                               : hr_row_predictor_new(ctx, model, answer, &predictor)))
            continue;
        double *out = SCRATCH(double, hr_row_predictor_n_answers(predictor));
        if (hr_row_predict(predictor, row.numbers, row.texts, out) != HR_OK)
            assert_string_not_equal(hr_row_predictor_message(predictor), "");
        else if (answer == HR_ANSWER_PREDICTION) assert_classes(model, out, 1);
        hr_row_predictor_free(predictor);
    }
}

static void derive(hr_context *ctx, const hr_model *model) {
    static const char *const names[] = {"coef", "feature_importances", "cover_importances",
                                        "count_importances"};
    for (int64_t i = 0; i < HR_COUNT_OF(names); i++) {
        hr_arrays *arrays = NULL;
        if (succeeds(ctx, hr_model_derive(ctx, model, names[i], &arrays))) keep_arrays(arrays);
    }
}

static void export(hr_context *ctx, const hr_model *model) {
    static const char *const formats[] = {"libsvm", "liblinear", "xgboost", "xgboost:codes"};
    for (int64_t i = 0; i < HR_COUNT_OF(formats); i++)
        (void)succeeds(ctx, hr_model_export(ctx, model, formats[i], "/dev/null"));
}

/* Gives the rows a target: the model's classes in turn, or numbers. */
static bool label(hr_context *ctx, const hr_model *model, hr_data *data) {
    const int64_t n_rows = hr_data_n_rows(data);
    const int64_t n_outputs = hr_model_n_outputs(model);
    if (n_outputs > MOST_DENSE_COLUMNS) return false;
    const bool is_text = hr_model_n_classes(model) > 0 &&
                         !hr_arrays_find(hr_model_arrays(model), "transform/class_values");
    const char **names = SCRATCH(const char *, n_rows *n_outputs);
    double *numbers = SCRATCH(double, n_rows *n_outputs);
    for (int64_t i = 0; i < n_rows * n_outputs; i++) {
        const int64_t first = hr_model_first_class(model, i % n_outputs);
        const int64_t n_classes = hr_model_first_class(model, i % n_outputs + 1) - first;
        const int64_t turn = i / n_outputs % (n_classes > 0 ? n_classes : n_rows);
        names[i] = hr_model_class_name(model, first + turn);
        numbers[i] = (double)turn;
    }
    return succeeds(ctx, hr_data_set_target(ctx, data, is_text ? (void *)names : numbers,
                                            is_text ? HR_STRING : HR_F64, n_rows, n_outputs));
}

static void score(hr_context *ctx, const hr_model *model, const hr_data *data) {
    hr_arrays *arrays = NULL;
    if (succeeds(ctx, hr_model_evaluate(ctx, model, data, &arrays))) keep_arrays(arrays);
    if (succeeds(ctx, hr_model_diagnose(ctx, model, data, &arrays))) keep_arrays(arrays);
}

static void explain(hr_context *ctx, const hr_model *model, const hr_data *data) {
    const hr_options *options = learner_options(ctx, "explain", "n_repeats=1 grid_resolution=2");
    hr_arrays *arrays = NULL;
    if (succeeds(ctx, hr_model_explain(ctx, model, options, data, &arrays))) keep_arrays(arrays);
}

static void train_on_from(hr_context *ctx, const hr_model *model, const hr_data *data) {
    const char *learner = hr_model_learner(model);
    hr_options *options = learner_options(
        ctx, learner,
        strcmp(learner, "boost") == 0
            ? "max_iter=1"
            : scratch_text("n_estimators=%" PRId64 " oob_score=true", hr_model_n_trees(model) + 1));
    hr_model *longer = NULL;
    assert_ok(ctx, hr_options_set(ctx, options, "task",
                                  hr_model_n_classes(model) > 0 ? "classify" : "regress"));
    assert_ok(ctx, hr_options_set_model(ctx, options, "warm_start", model));
    if (succeeds(ctx, hr_train(ctx, options, data, &longer)))
        predict_rows(ctx, keep_model(longer), data);
}

static bool exercise(hr_context *ctx, const hr_model *model) {
    const bool has_trees = hr_model_n_trees(model) > 0;
    hr_data *few = dense_query(ctx, model, FEW_ROWS, false);
    bool has_predicted = ask_everything(ctx, model, few);
    has_predicted |= ask_everything(ctx, model, sparse_query(ctx, model));
    predict_rows(ctx, model, dense_query(ctx, model, BLOCK_ROWS, has_trees));
    if (strcmp(hr_model_learner(model), "boost") == 0)
        predict_rows(ctx, model, dense_query(ctx, model, HR_SIEVE_ROWS, true));
    predict_rows(ctx, model, file_query(ctx, model));
    ask_one_row(ctx, model);
    derive(ctx, model);
    export(ctx, model);
    assert_same_file(ctx, reload(ctx, model), model);
    if (!few || !label(ctx, model, few)) return has_predicted;
    score(ctx, model, few);
    explain(ctx, model, few);
    if (has_trees) train_on_from(ctx, model, few);
    return has_predicted;
}

/* Only categories make a model take memory by the columns that it claims to have. */
static bool may_outgrow(blob file) {
    take_until(&file, HR_ARRAY_CATEGORICAL);
    return file.size > 0;
}

/* A buffer has exact bounds, and a file is read piece by piece. */
static hr_status load(hr_context *ctx, blob file, hr_model **model) {
    forget_message(ctx);
    return file.size % 3 ? hr_model_load_buffer(ctx, file.bytes, file.size, model)
                         : hr_model_load(ctx, input_file("model", file), model);
}

bool load_and_exercise(hr_context *ctx, blob file) {
    hr_model *model = NULL;
    const hr_status status = load(ctx, file, &model);
    assert_int_equal(keep_model(model) != NULL, has_succeeded(ctx, status));
    if (model) return exercise(ctx, model);
    if (status != HR_ERR_MEMORY || !may_outgrow(file)) assert_fails(ctx, status, HR_ERR_MODEL, "");
    return false;
}
