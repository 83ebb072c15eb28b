/* Prediction: transforming new data as in training before a model's learner sees it. */
#include "model/predict.h"

#include "core/gang.h"
#include "core/joint.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/ranks.h"
#include "data/learner.h"
#include "data/trials.h"
#include "model/accord.h"

static int64_t model_bytes(const hr_model *model) {
    int64_t bytes = 0;
    const hr_array *array = NULL;
    for (int64_t i = 0; (array = hr_arrays_at(model->arrays, i)); i++)
        bytes += array->n_values * hr_dtype_size(array->dtype);
    return bytes;
}

hr_status hr_model_answer(hr_context *ctx, const hr_model *model, hr_prediction prediction) {
    prediction.players = (hr_players){model->transform.n_cols, model->transform.sources};
    HR_CHECK(model->learner->predict(ctx, model->predictor, &prediction));
    /* A model that scales its target has one output, and gives only predictions of it. */
    hr_transform_restore(&model->transform, prediction.out, prediction.data->matrix.n_rows);
    return HR_OK;
}

static hr_status predict_plain(hr_context *ctx, const hr_model *model, hr_prediction prediction) {
    hr_status status = HR_OK;
    hr_plain plain = {0};
    HR_TRY(hr_transform_apply(ctx, &model->transform, prediction.data, &plain));
    prediction.data = &plain.data;
    status = hr_model_answer(ctx, model, prediction);
done:
    hr_plain_clear(ctx, &plain);
    return status;
}

/* A cap covers all that the library holds for the call, and not only what the call adds. */
static hr_status predict_within_cap(hr_context *ctx, const hr_model *model,
                                    const hr_prediction *prediction) {
    const int64_t held = model_bytes(model) + hr_data_owned_bytes(prediction->data);
    HR_CHECK(hr_poll(ctx));
    HR_CHECK(hr_memory_charge(ctx, held));
    const hr_status status = predict_plain(ctx, model, *prediction);
    hr_memory_refund(ctx, held);
    return status;
}

int64_t hr_model_n_shap_outputs(const hr_model *model) {
    if (hr_model_n_trees(model) == 0) return 0;
    if (hr_model_task(model) != HR_TASK_CLASSIFY) return model->n_outputs;
    int64_t n = 0;
    for (int64_t o = 0; o < model->n_outputs; o++)
        n += hr_decision_width(model->class_starts[o + 1] - model->class_starts[o]);
    return n;
}

hr_status hr_model_check_shap(hr_context *ctx, const hr_model *model) {
    if (hr_model_n_shap_outputs(model) > 0) return HR_OK;
    return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                   "SHAP values are for forests and boosted trees, and the model's learner is %s",
                   hr_model_learner(model));
}

static hr_status check_probabilities(hr_context *ctx, const hr_model *model) {
    const hr_task_kind task = model->purpose.task;
    if (task == HR_TASK_REGRESS || task == HR_TASK_RANK)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "a %s model has no probabilities",
                       task == HR_TASK_RANK ? "ranking" : "regression");
    if (hr_model_n_probabilities(model) > 0) return HR_OK;
    return hr_fail(ctx, HR_ERR_UNSUPPORTED, "the model has no probabilities: %s",
                   model->learner->probability_hint);
}

static hr_status check_intervals(hr_context *ctx, const hr_model *model, double coverage) {
    if (!model->learner->has_intervals)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "the learner %s gives no intervals; boost does",
                       hr_model_learner(model));
    if (model->purpose.task != HR_TASK_REGRESS)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "intervals are for regression, and the model's task is to %s",
                       hr_task_name(model->purpose.task));
    if (coverage > 0.0 && coverage < 1.0) return HR_OK;
    return hr_fail(ctx, HR_ERR_ARGUMENT,
                   "an interval's coverage must be above 0 and below 1, not %s",
                   hr_format_real(coverage).text);
}

hr_status hr_model_check_wanted(hr_context *ctx, const hr_model *model,
                                const hr_prediction *prediction) {
    const hr_wanted wanted = prediction->wanted;
    if (wanted == HR_WANT_PROBABILITIES) return check_probabilities(ctx, model);
    if (wanted == HR_WANT_SHAP) return hr_model_check_shap(ctx, model);
    if (wanted == HR_WANT_INTERVALS) return check_intervals(ctx, model, prediction->coverage);
    if (wanted == HR_WANT_DECISIONS && hr_model_n_decisions(model) == 0)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "a %s model has no decision values",
                       hr_model_n_classes(model) == 1 ? "single-class" : hr_model_learner(model));
    if (wanted == HR_WANT_LEAVES && hr_model_n_trees(model) == 0)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "the learner %s has no trees",
                       hr_model_learner(model));
    return HR_OK;
}

/* ---- Sharing the rows among ranks, or among GPUs ---- */

enum { LEAST_GPU_ROWS = 4096 }; /* Fewer would not repay another GPU's copy of the model. */

typedef struct job {
    const hr_model *model;
    hr_prediction prediction;
} job;

/* All answers are as wide as a double. */
static int64_t count_row_bytes(const job *j) {
    const hr_model *model = j->model;
    const int64_t widths[] = {[HR_WANT_PREDICTIONS] = model->n_outputs,
                              [HR_WANT_DECISIONS] = hr_model_n_decisions(model),
                              [HR_WANT_PROBABILITIES] = hr_model_n_probabilities(model),
                              [HR_WANT_LEAVES] = hr_model_n_trees(model),
                              [HR_WANT_INTERVALS] = 2 * model->n_outputs,
                              [HR_WANT_SHAP] =
                                  hr_model_n_shap_outputs(model) * (model->transform.n_cols + 1)};
    return widths[j->prediction.wanted] * (int64_t)sizeof(double);
}

static int64_t share_start(hr_context *ctx, const job *j, int rank) {
    return j->prediction.data->matrix.n_rows * rank / hr_context_n_ranks(ctx);
}

static hr_status predict_share(hr_context *ctx, void *user) {
    const job *j = user;
    const int rank = hr_context_rank(ctx);
    const hr_span rows = {share_start(ctx, j, rank), share_start(ctx, j, rank + 1)};
    hr_data *view = NULL;
    if (rows.last == rows.first) return HR_OK;
    HR_CHECK(hr_data_view_span(ctx, j->prediction.data, rows, &view));
    hr_prediction own = j->prediction;
    own.data = view;
    own.out = (char *)own.out + rows.first * count_row_bytes(j);
    const hr_status status = predict_within_cap(ctx, j->model, &own);
    hr_data_free(view);
    return status;
}

static hr_status predict_on_ranks(hr_context *ctx, job *j) {
    hr_status status = HR_OK;
    int64_t *starts = NULL;
    HR_TRY(hr_accord_on(ctx, hr_model_fingerprint(j->model), "the model"));
    HR_TRY(hr_accord_on_options(ctx, j->model->options));
    HR_TRY(hr_accord_on(ctx, j->prediction.wanted + (uint64_t)(j->prediction.coverage * 0x1p60),
                        "the kind of answer"));
    HR_TRY(hr_accord_on_rows(ctx, j->prediction.data, "prediction"));
    HR_TRY(HR_ALLOC(ctx, &starts, hr_context_n_ranks(ctx) + 1));
    for (int r = 0; r <= hr_context_n_ranks(ctx); r++)
        starts[r] = share_start(ctx, j, r) * count_row_bytes(j);
    HR_TRY(predict_share(ctx, j));
    hr_confer(ctx);
    status = hr_ranks_complete(ctx, j->prediction.out, starts);
done:
    hr_free(ctx, starts);
    return status;
}

static hr_status predict_on_gpus(hr_context *ctx, job *j) {
    const hr_matrix *m = &j->prediction.data->matrix;
    const int size = hr_gang_size(ctx, m->gpu, m->n_rows / LEAST_GPU_ROWS);
    return size > 1 ? hr_gang_run(ctx, size, predict_share, j)
                    : predict_within_cap(ctx, j->model, &j->prediction);
}

/* A part, or rows that are on a GPU, are this rank's business alone. */
static hr_status predict(hr_context *ctx, job *j) {
    const hr_data *data = j->prediction.data;
    if (data->is_part || data->matrix.gpu != HR_ON_HOST) return predict_on_gpus(ctx, j);
    const hr_sharing outer = hr_joint_begin(ctx, HR_BY_TASKS);
    const bool is_shared = hr_sharing_of(ctx) != HR_ALONE && data->matrix.n_rows > 0;
    return hr_joint_end(ctx, outer, is_shared ? predict_on_ranks(ctx, j) : predict_on_gpus(ctx, j));
}

static hr_status run(hr_context *ctx, const hr_model *model, hr_prediction prediction) {
    HR_CHECK(hr_model_check_wanted(ctx, model, &prediction));
    if (!prediction.out && prediction.data->matrix.n_rows > 0)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "a prediction of some rows needs out");
    prediction.options = model->options;
    hr_enter(ctx);
    return hr_leave(ctx, predict(ctx, &(job){model, prediction}));
}

hr_status hr_model_predict(hr_context *ctx, const hr_model *model, const hr_data *data,
                           double *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model,
               (hr_prediction){.data = data, .wanted = HR_WANT_PREDICTIONS, .out = out});
}

hr_status hr_model_decide(hr_context *ctx, const hr_model *model, const hr_data *data,
                          double *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model, (hr_prediction){.data = data, .wanted = HR_WANT_DECISIONS, .out = out});
}

hr_status hr_model_apply(hr_context *ctx, const hr_model *model, const hr_data *data,
                         int64_t *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model, (hr_prediction){.data = data, .wanted = HR_WANT_LEAVES, .out = out});
}

hr_status hr_model_predict_proba(hr_context *ctx, const hr_model *model, const hr_data *data,
                                 double *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model,
               (hr_prediction){.data = data, .wanted = HR_WANT_PROBABILITIES, .out = out});
}

hr_status hr_model_predict_interval(hr_context *ctx, const hr_model *model, const hr_data *data,
                                    double coverage, double *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model,
               (hr_prediction){
                   .data = data, .wanted = HR_WANT_INTERVALS, .out = out, .coverage = coverage});
}

hr_status hr_model_shap(hr_context *ctx, const hr_model *model, const hr_data *data, double *out) {
    HR_REQUIRE(ctx, model && data);
    return run(ctx, model, (hr_prediction){.data = data, .wanted = HR_WANT_SHAP, .out = out});
}
