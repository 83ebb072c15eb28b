/* Training: the part that every learner shares. */
#include "core/context.h"
#include "core/memory.h"
#include "data/outputs.h"
#include "model/learners.h"
#include "model/model.h"
#include "model/targets.h"
#include "model/validation.h"

/* What the steps of training pass along, beside the hr_training that they fill in. */
typedef struct fit {
    const hr_learner *learner;
    hr_purpose purpose;
    hr_columns columns;
    const hr_dictionaries *dictionaries;
    hr_arrays *arrays;
} fit;

static hr_status check_size(hr_context *ctx, const hr_data *data) {
    if (data->matrix.n_rows > 0 && data->matrix.n_cols > 0) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA, "%s has no %s",
                   data->origin.name ? data->origin.name : "the data",
                   data->matrix.n_rows == 0 ? "rows" : "columns");
}

static hr_columns columns_of(const hr_data *data, hr_purpose purpose) {
    static const hr_strings no_names;
    if (purpose.pairwise) return (hr_columns){data->matrix.n_rows, 1, &no_names, false};
    /* A model that has seen no text expects text in its usual form, with indices from 1. */
    const int64_t base = data->text_columns.open_ended ? data->matrix.index_base : 1;
    return (hr_columns){data->matrix.n_cols, base, &data->names, false};
}

/* Stores how the columns of later data are to be read, and what is predicted from them. */
static hr_status store_transform(hr_context *ctx, const hr_columns *columns, hr_task_kind task,
                                 hr_arrays *arrays) {
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "transform/task", hr_task_name(task)));
    HR_CHECK(hr_arrays_put(ctx, arrays, "transform/n_cols", HR_I64, HR_SCALAR, &columns->n_cols));
    HR_CHECK(hr_arrays_put(ctx, arrays, "transform/index_base", HR_I64, HR_SCALAR,
                           &columns->index_base));
    if (columns->names->n == 0) return HR_OK;
    return hr_arrays_put_strings(ctx, arrays, "transform/column_names", columns->names);
}

static hr_status store_classes(hr_context *ctx, const hr_training *training, hr_arrays *arrays) {
    const hr_classes *classes = training->classes;
    HR_CHECK(hr_arrays_put_strings(ctx, arrays, "transform/class_names", &classes->names));
    if (training->n_outputs > 1)
        HR_CHECK(hr_arrays_put(ctx, arrays, "transform/class_starts", HR_I64,
                               HR_VECTOR(training->n_outputs + 1), training->class_starts));
    if (!classes->values) return HR_OK;
    return hr_arrays_put(ctx, arrays, "transform/class_values", HR_F64, HR_VECTOR(classes->names.n),
                         classes->values);
}

static hr_status call_learner(hr_context *ctx, const fit *f, hr_training training) {
    hr_status status = HR_OK;
    hr_validation valid = {0};
    if (f->purpose.valid) {
        HR_TRY(hr_validation_prepare(ctx, &training, &f->columns, f->dictionaries, f->purpose.valid,
                                     &valid));
        training.valid = &valid.rows;
    }
    status = f->learner->train(ctx, &training, f->arrays);
done:
    hr_validation_clear(ctx, &valid);
    return status;
}

static hr_status train_classifier(hr_context *ctx, const fit *f, hr_training training) {
    hr_labels labels = {0};
    hr_status status = hr_labels_find(ctx, training.data, training.n_outputs, &labels);
    if (status == HR_ERR_DATA && hr_target_is_continuous(training.data))
        hr_explain(ctx, "%s: %s", hr_context_message(ctx), f->learner->regression_hint);
    training.classes = &labels.classes;
    training.class_starts = labels.class_starts;
    training.row_class = labels.row_class;
    if (status == HR_OK) status = store_classes(ctx, &training, f->arrays);
    if (status == HR_OK)
        status = hr_class_order_store(ctx, f->purpose.class_order, training.data, &labels.classes,
                                      labels.row_class, f->arrays);
    if (status == HR_OK) status = call_learner(ctx, f, training);
    hr_labels_clear(ctx, &labels);
    return status;
}

static hr_status train_for_task(hr_context *ctx, const fit *f, hr_training training) {
    training.task = f->purpose.task;
    training.categorical = f->dictionaries->categorical;
    training.n_outputs =
        f->learner->several_outputs ? hr_max(1, training.data->target.n_targets) : 1;
    if (training.n_outputs > 1)
        HR_CHECK(hr_arrays_put(ctx, f->arrays, "transform/n_outputs", HR_I64, HR_SCALAR,
                               &training.n_outputs));
    if (training.task == HR_TASK_CLASSIFY) return train_classifier(ctx, f, training);
    if (training.task == HR_TASK_RANK) HR_CHECK(hr_queries_check(ctx, training.data));
    if (training.task != HR_TASK_DETECT)
        HR_CHECK(hr_target_numbers(ctx, training.data, training.n_outputs, &training.targets));
    return call_learner(ctx, f, training);
}

static hr_status infer_task(hr_context *ctx, const hr_data *data, hr_purpose *purpose,
                            hr_arrays *arrays) {
    const char *reason = NULL;
    purpose->task = hr_target_infer_task(data, &reason);
    if (purpose->earlier && hr_model_task(purpose->earlier) != purpose->task) {
        purpose->task = hr_model_task(purpose->earlier);
        reason = "it is the task of the model of warm_start";
    }
    return hr_arrays_put_text(ctx, arrays, "report/task_reason", reason);
}

/* Trains on data whose categories are given the codes that they have in the earlier model. */
static hr_status train_recoded(hr_context *ctx, fit f, hr_training training) {
    const hr_model *earlier = f.purpose.earlier;
    hr_data recoded = *training.data; /* Borrows everything. */
    void *copies[HR_DATA_MAX_OWNED] = {0};
    hr_status status = HR_OK;
    f.dictionaries = &earlier->dictionaries;
    HR_TRY(hr_dictionaries_inherit(ctx, f.dictionaries, earlier->arrays, training.data, f.arrays));
    HR_TRY(hr_dictionaries_recode(ctx, f.dictionaries, training.data, &recoded.matrix, copies));
    training.data = &recoded;
    status = train_for_task(ctx, &f, training);
done:
    for (int i = 0; i < HR_DATA_MAX_OWNED; i++) hr_free(ctx, copies[i]);
    return status;
}

static hr_status learn(hr_context *ctx, const hr_learner *learner, hr_training training,
                       hr_arrays *arrays) {
    hr_purpose purpose = learner->purpose(training.options);
    /* The learner refuses an earlier model that is another's, or of another width. */
    if (purpose.earlier && purpose.earlier->learner != learner) purpose.earlier = NULL;
    if (purpose.open) HR_CHECK(infer_task(ctx, training.data, &purpose, arrays));
    hr_dictionaries dictionaries = {0};
    const fit f = {learner, purpose, columns_of(training.data, purpose), &dictionaries, arrays};
    HR_CHECK(store_transform(ctx, &f.columns, purpose.task, arrays));
    if (purpose.earlier && purpose.earlier->dictionaries.n > 0 &&
        purpose.earlier->n_cols == training.data->matrix.n_cols)
        return train_recoded(ctx, f, training);
    hr_status status = hr_dictionaries_learn(ctx, training.data, arrays, &dictionaries);
    if (status == HR_OK) status = train_for_task(ctx, &f, training);
    hr_dictionaries_clear(&dictionaries);
    return status;
}

/* The options as a model keeps them: those that are not saved are at their defaults. */
static hr_status copy_saved_options(hr_context *ctx, const hr_options *from, hr_options **to) {
    const hr_option_table *table = from->table;
    HR_CHECK(hr_options_from_table(ctx, table, to));
    for (int64_t i = 0; i < table->n_rows; i++)
        if (hr_option_is_saved(&table->rows[i]))
            HR_CHECK(hr_options_set(ctx, *to, table->rows[i].info.name, from->values[i].text));
    return HR_OK;
}

hr_status hr_train(hr_context *ctx, const hr_options *options, const hr_data *data,
                   hr_model **model) {
    HR_REQUIRE(ctx, options && data && model);
    const hr_learner *learner = NULL;
    HR_CHECK(hr_learner_of(ctx, options, &learner));
    HR_CHECK(check_size(ctx, data));

    hr_enter(ctx);
    hr_status status = HR_OK;
    hr_arrays *arrays = NULL;
    hr_options *kept = NULL;
    HR_TRY(hr_poll(ctx));
    HR_TRY(hr_memory_charge(ctx, hr_data_owned_bytes(data)));
    HR_TRY(hr_arrays_new(ctx, &arrays));
    HR_TRY(learn(ctx, learner, (hr_training){.options = options, .data = data}, arrays));
    HR_TRY(hr_arrays_put(ctx, arrays, "report/n_rows", HR_I64, HR_SCALAR, &data->matrix.n_rows));
    HR_TRY(copy_saved_options(ctx, options, &kept));
    status = hr_model_assemble(ctx, kept, arrays, true, model);
    kept = NULL;
    arrays = NULL;
done:
    hr_options_free(kept);
    hr_arrays_free(arrays);
    return hr_leave(ctx, status);
}
