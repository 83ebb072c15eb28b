/* Prediction: matching the columns of new data to a model's before its learner sees them. */
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/learner.h"
#include "model/model.h"

/* Text that lacks index 0 cannot tell where its indices start, so the model's base decides. */
static hr_status settle_index_base(hr_context *ctx, const hr_model *model, hr_data *data) {
    hr_matrix *matrix = &data->matrix;
    if (!data->text_columns.base_guessed) return HR_OK;
    if (matrix->index_base < model->index_base)
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s, line %" PRId64 ": index 0, but the model's indices start at 1; if this "
                       "file counts the same columns from 0, set index_base to 0",
                       data->origin.name, data->text_columns.zero_line);
    matrix->n_cols += matrix->index_base - model->index_base;
    matrix->index_base = model->index_base;
    return HR_OK;
}

static hr_status check_columns(hr_context *ctx, const hr_model *model, const hr_data *data) {
    const char *name = data->origin.name ? data->origin.name : "the data";
    if (data->text_columns.open_ended) return HR_OK;
    if (data->matrix.n_cols != model->n_cols)
        return hr_fail(ctx, HR_ERR_SHAPE,
                       "%s has %" PRId64 " columns, and the model needs %" PRId64, name,
                       data->matrix.n_cols, model->n_cols);
    for (int64_t c = 0; c < hr_min(data->names.n, model->column_names.n); c++) {
        const char *given = hr_strings_at(&data->names, c);
        const char *trained = hr_strings_at(&model->column_names, c);
        if (strcmp(given, trained) != 0)
            return hr_fail(ctx, HR_ERR_SHAPE,
                           "column %" PRId64 " of %s is named '%s', but was '%s' in training", c,
                           name, given, trained);
    }
    return HR_OK;
}

static int64_t model_bytes(const hr_model *model) {
    int64_t bytes = 0;
    const hr_array *array = NULL;
    for (int64_t i = 0; (array = hr_arrays_at(model->arrays, i)); i++)
        bytes += array->n_values * hr_dtype_size(array->dtype);
    return bytes;
}

static hr_status predict_recoded(hr_context *ctx, const hr_model *model, hr_prediction prediction) {
    hr_data recoded = *prediction.data; /* Borrows everything but `copies`. */
    void *copies[HR_DATA_MAX_OWNED] = {NULL};
    hr_status status =
        hr_dictionaries_recode(ctx, &model->dictionaries, prediction.data, &recoded.matrix, copies);
    prediction.data = &recoded;
    if (status == HR_OK) status = model->learner->predict(ctx, model->predictor, &prediction);
    for (int i = 0; i < HR_DATA_MAX_OWNED; i++) hr_free(ctx, copies[i]);
    return status;
}

/* A cap covers all that the library holds for the call, and not only what the call adds. */
static hr_status predict_within_cap(hr_context *ctx, const hr_model *model,
                                    const hr_prediction *prediction) {
    const int64_t held = model_bytes(model) + hr_data_owned_bytes(prediction->data);
    HR_CHECK(hr_poll(ctx));
    HR_CHECK(hr_memory_charge(ctx, held));
    const hr_status status = predict_recoded(ctx, model, *prediction);
    hr_memory_refund(ctx, held);
    return status;
}

static hr_status run(hr_context *ctx, const hr_model *model, hr_prediction prediction) {
    hr_data matched = *prediction.data; /* Borrows everything. */
    if (!model->purpose.pairwise) {
        HR_CHECK(settle_index_base(ctx, model, &matched));
        HR_CHECK(check_columns(ctx, model, &matched));
    }
    prediction.data = &matched;
    hr_enter(ctx);
    return hr_leave(ctx, predict_within_cap(ctx, model, &prediction));
}

hr_status hr_model_predict(hr_context *ctx, const hr_model *model, const hr_data *data,
                           double *out) {
    HR_REQUIRE(ctx, model && data && (out || data->matrix.n_rows == 0));
    return run(ctx, model, (hr_prediction){model->options, data, HR_WANT_PREDICTIONS, out});
}

hr_status hr_model_decide(hr_context *ctx, const hr_model *model, const hr_data *data,
                          double *out) {
    HR_REQUIRE(ctx, model && data);
    if (hr_model_n_decisions(model) == 0)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "a %s model has no decision values",
                       hr_model_learner(model));
    HR_REQUIRE(ctx, out || data->matrix.n_rows == 0);
    return run(ctx, model, (hr_prediction){model->options, data, HR_WANT_DECISIONS, out});
}

hr_status hr_model_apply(hr_context *ctx, const hr_model *model, const hr_data *data,
                         int64_t *out) {
    HR_REQUIRE(ctx, model && data);
    if (hr_model_n_trees(model) == 0)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "the learner %s has no trees",
                       hr_model_learner(model));
    HR_REQUIRE(ctx, out || data->matrix.n_rows == 0);
    return run(ctx, model, (hr_prediction){model->options, data, HR_WANT_LEAVES, out});
}

hr_status hr_model_predict_proba(hr_context *ctx, const hr_model *model, const hr_data *data,
                                 double *out) {
    HR_REQUIRE(ctx, model && data);
    if (model->purpose.task == HR_TASK_REGRESS)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "a regression model has no probabilities");
    if (hr_model_n_probabilities(model) == 0)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "the model has no probabilities: train it with probability set to true");
    HR_REQUIRE(ctx, out || data->matrix.n_rows == 0);
    return run(ctx, model, (hr_prediction){model->options, data, HR_WANT_PROBABILITIES, out});
}
