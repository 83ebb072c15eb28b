/* Training: the part that every learner shares. */
#include "core/gang.h"
#include "core/joint.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "data/limits.h"
#include "data/outputs.h"
#include "model/accord.h"
#include "model/infer.h"
#include "model/learners.h"
#include "model/model.h"
#include "model/purpose.h"
#include "model/targets.h"
#include "model/validation.h"
#include "transform/spellings.h"
#include "transform/suspects.h"

/* What the steps of training pass along, beside the hr_training that they fill in. */
typedef struct fit {
    const hr_learner *learner;
    hr_purpose purpose;
    hr_part_of_rows part;
    const hr_data *given; /* Its rows: the user's columns, where the training has features. */
    hr_transform transform;
    hr_arrays *arrays;
} fit;

static hr_status check_size(hr_context *ctx, const hr_learner *learner, const hr_data *data) {
    HR_CHECK(hr_check_count(ctx, learner->noun, "rows", data->matrix.n_rows, learner->most_rows));
    HR_CHECK(
        hr_check_count(ctx, learner->noun, "columns", data->matrix.n_cols, learner->most_cols));
    if (data->matrix.n_rows > 0 && data->matrix.n_cols > 0) return HR_OK;
    return hr_fail(ctx, HR_ERR_DATA, "%s has no %s", hr_data_name(data),
                   data->matrix.n_rows == 0 ? "rows" : "columns");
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

/* Every GPU of a gang ends with the whole model, in arrays of its own. */
typedef struct shared_fit {
    const hr_learner *learner;
    const hr_training *training;
    hr_arrays *arrays[HR_MAX_WORKERS];
} shared_fit;

static hr_status train_on_one(hr_context *ctx, void *user) {
    const shared_fit *all = user;
    return all->learner->train(ctx, all->training, all->arrays[hr_context_rank(ctx)]);
}

static hr_status train_on_gpus(hr_context *ctx, const fit *f, const hr_training *training) {
    const int64_t n_shares = f->learner->count_shares ? f->learner->count_shares(training) : 1;
    const int size = hr_gang_size(ctx, training->data->matrix.gpu, n_shares);
    if (size == 1) return f->learner->train(ctx, training, f->arrays);
    hr_status status = HR_OK;
    shared_fit all = {f->learner, training, {f->arrays}};
    const hr_array *array = NULL;
    for (int r = 1; r < size; r++) {
        HR_TRY(hr_arrays_new(ctx, &all.arrays[r]));
        for (int64_t i = 0; (array = hr_arrays_at(f->arrays, i)); i++)
            HR_TRY(hr_arrays_put_copy(ctx, all.arrays[r], array));
    }
    status = hr_gang_run(ctx, size, train_on_one, &all);
done:
    for (int r = 1; r < size; r++) hr_arrays_free(all.arrays[r]);
    return status;
}

static hr_status call_learner(hr_context *ctx, const fit *f, hr_training training) {
    hr_status status = HR_OK;
    hr_validation valid = {0};
    if (hr_data_is_table(f->given) && !f->purpose.pairwise) {
        HR_TRY(hr_suspects_warn(ctx, f->given, &training));
        HR_TRY(hr_spellings_warn_of_known(ctx, &f->transform));
        if (training.classes && !training.classes->values && training.n_outputs == 1)
            HR_TRY(hr_spellings_warn_of_classes(ctx, &training.classes->names));
    }
    if (f->purpose.valid) {
        HR_TRY(hr_validation_prepare(ctx, &training, &f->transform, f->purpose.valid, &valid));
        training.valid = &valid.rows;
    }
    status = train_on_gpus(ctx, f, &training);
done:
    hr_validation_clear(ctx, &valid);
    return status;
}

/* Time grows with rows x classes or faster, so this mistake would otherwise look like a hang. */
static void warn_of_lone_labels(hr_context *ctx, const fit *f, const hr_training *training) {
    enum { FEW_CLASSES = 1000 };
    const int64_t n_classes = training->classes->names.n;
    const int64_t n_labels = f->part.n_all_rows * training->n_outputs;
    if (n_classes <= FEW_CLASSES * training->n_outputs || 2 * n_classes <= n_labels) return;
    hr_warn(ctx, HR_WARN_DATA,
            "%" PRId64 " labels make %" PRId64 " classes, so they may be identifiers or values; %s",
            n_labels, n_classes, f->learner->regression_hint);
}

static hr_status train_classifier(hr_context *ctx, const fit *f, hr_training training) {
    hr_labels labels = {0};
    hr_status status = hr_labels_find(ctx, training.data, training.n_outputs, &labels);
    if (status == HR_ERR_DATA && hr_target_is_continuous(training.data))
        hr_explain(ctx, "%s: %s", hr_context_message(ctx), f->learner->regression_hint);
    training.classes = &labels.classes;
    training.class_starts = labels.class_starts;
    training.row_class = labels.row_class;
    if (status == HR_OK) warn_of_lone_labels(ctx, f, &training);
    if (status == HR_OK) status = store_classes(ctx, &training, f->arrays);
    if (status == HR_OK)
        status = hr_class_order_store(ctx, f->purpose.class_order, training.data, NULL,
                                      &labels.classes, labels.row_class, f->arrays);
    if (status == HR_OK) status = call_learner(ctx, f, training);
    hr_labels_clear(ctx, &labels);
    return status;
}

static hr_status train_for_task(hr_context *ctx, const fit *f, hr_training training) {
    training.task = f->purpose.task;
    training.categorical = f->transform.categorical;
    training.n_derived = f->transform.n_features - f->transform.n_cols;
    training.sources = f->transform.sources;
    training.n_outputs = hr_count_outputs(f->learner, training.data);
    if (training.n_outputs > 1)
        HR_CHECK(hr_arrays_put(ctx, f->arrays, "transform/n_outputs", HR_I64, HR_SCALAR,
                               &training.n_outputs));
    if (training.task == HR_TASK_CLASSIFY) return train_classifier(ctx, f, training);
    if (training.task == HR_TASK_RANK) HR_CHECK(hr_queries_check(ctx, training.data));
    if (training.task != HR_TASK_DETECT)
        HR_CHECK(hr_target_numbers(ctx, training.data, training.n_outputs, &training.targets));
    return call_learner(ctx, f, training);
}

/* The learner found the scale of its errors in the units that it saw. */
static void restore_noise_scale(const fit *f) {
    const hr_array *noise = hr_arrays_find(f->arrays, "calibration/noise_scale");
    if (noise) *(double *)noise->values *= f->transform.target_scale;
}

static hr_status learn(hr_context *ctx, fit *f, const hr_options *options) {
    const hr_task_kind task = f->purpose.task;
    if (task != HR_TASK_DETECT && f->given->target.n_targets == 0)
        return hr_data_refuse_no_target(ctx, f->given,
                                        task == HR_TASK_CLASSIFY ? "labels" : "target");
    const hr_recipe recipe = hr_recipe_for(f->learner, &f->purpose, f->given);
    hr_status status = HR_OK;
    hr_plain plain = {0};
    HR_TRY(hr_arrays_put_text(ctx, f->arrays, "transform/task", hr_task_name(task)));
    HR_TRY(hr_transform_fit(ctx, &recipe, f->given, f->arrays, &f->transform));
    HR_TRY(hr_transform_apply_with_target(ctx, &f->transform, f->given, &plain));
    HR_TRY(train_for_task(
        ctx, f,
        (hr_training){.options = options, .data = &plain.data, .first_row = f->part.first_row}));
    restore_noise_scale(f);
done:
    hr_plain_clear(ctx, &plain);
    hr_transform_clear(&f->transform);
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

static hr_status settle_purpose(hr_context *ctx, fit *f, const hr_options *options,
                                const hr_data *data) {
    const bool is_spread = data->is_part && hr_has_other_ranks(ctx);
    const char *reason = NULL;
    hr_status status = HR_OK;
    hr_data abridged = {0};
    if (is_spread) HR_TRY(hr_target_abridge(ctx, data, &abridged));
    f->purpose = hr_purpose_settle(f->learner, options, is_spread ? &abridged : data, &reason);
    if (reason) status = hr_arrays_put_text(ctx, f->arrays, "report/task_reason", reason);
done:
    hr_free(ctx, abridged.target.numbers);
    return status;
}

/* Settles the purpose, and which rows this rank learns from. */
static hr_status take_rows(hr_context *ctx, fit *f, const hr_options *options,
                           const hr_data *data) {
    HR_CHECK(hr_accord_on_options(ctx, options));
    if (!f->learner->shares_rows) HR_CHECK(hr_accord_on_rows(ctx, data, options->table->group));
    HR_CHECK(settle_purpose(ctx, f, options, data));
    HR_CHECK(hr_part_take(ctx, data, f->purpose.task == HR_TASK_RANK, &f->part));
    if (f->purpose.earlier)
        HR_CHECK(hr_transform_continue(ctx, &f->purpose.earlier->transform, &f->part.data));
    f->given = &f->part.data;
    return check_size(ctx, f->learner, f->given);
}

static hr_status report_run(hr_context *ctx, const fit *f) {
    const hr_traffic traffic = hr_traffic_of(ctx);
    HR_CHECK(
        hr_arrays_put(ctx, f->arrays, "report/n_rows", HR_I64, HR_SCALAR, &f->part.n_all_rows));
    if (hr_sharing_of(ctx) == HR_ALONE) return HR_OK;
    HR_CHECK(
        hr_arrays_put(ctx, f->arrays, "run/exchanges", HR_I64, HR_SCALAR, &traffic.n_exchanges));
    return hr_arrays_put(ctx, f->arrays, "run/bytes_exchanged", HR_I64, HR_SCALAR,
                         &traffic.n_bytes);
}

hr_status hr_train(hr_context *ctx, const hr_options *options, const hr_data *data,
                   hr_model **model) {
    HR_REQUIRE(ctx, options && data && model);
    const hr_learner *learner = NULL;
    HR_CHECK(hr_learner_of(ctx, options, &learner));

    hr_enter(ctx);
    const hr_sharing outer = hr_joint_begin(ctx, learner->shares_rows ? HR_BY_ROWS : HR_BY_TASKS);
    fit f = {.learner = learner};
    hr_status status = HR_OK;
    hr_options *settled = NULL;
    hr_options *kept = NULL;
    hr_model *made = NULL;
    HR_TRY(hr_arrays_new(ctx, &f.arrays));
    HR_TRY(take_rows(ctx, &f, options, data));
    HR_TRY(hr_poll(ctx));
    HR_TRY(hr_options_settle(ctx, learner, options, f.purpose.task, &settled));
    HR_TRY(hr_memory_charge(ctx, hr_data_owned_bytes(data)));
    HR_TRY(learn(ctx, &f, settled));
    HR_TRY(report_run(ctx, &f));
    HR_TRY(copy_saved_options(ctx, settled, &kept));
    status = hr_model_assemble(ctx, kept, f.arrays, true, &made);
    kept = NULL;
    f.arrays = NULL;
done:
    hr_options_free(kept);
    hr_options_free(settled);
    hr_arrays_free(f.arrays);
    hr_data_free(f.part.view);
    status = hr_joint_end(ctx, outer, status);
    if (status == HR_OK) *model = made;
    else hr_model_free(made);
    return hr_leave(ctx, status);
}
