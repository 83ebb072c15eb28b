/* The model handle: putting one together, and asking it about itself. */
#include "model/model.h"

#include <lzma.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "model/learners.h"

const char *hr_task_name(hr_task_kind task) {
    static const char *const names[] = {[HR_TASK_CLASSIFY] = "classify",
                                        [HR_TASK_REGRESS] = "regress",
                                        [HR_TASK_DETECT] = "detect",
                                        [HR_TASK_RANK] = "rank"};
    return names[task];
}

static hr_status open_task(hr_context *ctx, hr_model *model) {
    const char *task = NULL;
    model->purpose = model->learner->purpose(model->options);
    HR_CHECK(hr_arrays_need_text(ctx, model->arrays, "transform/task", &task));
    if (model->purpose.open)
        model->purpose.task =
            strcmp(task, hr_task_name(HR_TASK_REGRESS)) == 0 ? HR_TASK_REGRESS : HR_TASK_CLASSIFY;
    if (model->purpose.open && model->learner->ranks &&
        strcmp(task, hr_task_name(HR_TASK_RANK)) == 0)
        model->purpose.task = HR_TASK_RANK;
    if (strcmp(task, hr_task_name(model->purpose.task)) == 0) return HR_OK;
    return hr_arrays_refuse(ctx, "transform/task", "does not agree with the options");
}

static hr_status open_transform(hr_context *ctx, hr_model *model) {
    hr_transform *t = &model->transform;
    HR_CHECK(hr_transform_open(ctx, model->arrays, model->purpose.pairwise, t));
    if (t->open_ended && (!model->learner->may_be_open_ended || t->features))
        return hr_arrays_refuse(ctx, "transform/open_ended", "does not suit the learner");
    const bool suits = (!t->features || t->one_hot == model->learner->needs_one_hot) &&
                       (!hr_transform_scales_target(t) || model->purpose.task == HR_TASK_REGRESS);
    return suits ? HR_OK : hr_arrays_refuse(ctx, "transform/scaling", "does not suit the learner");
}

static hr_status open_classes(hr_context *ctx, const hr_arrays *arrays, hr_classes *classes) {
    HR_CHECK(hr_arrays_need_strings(ctx, arrays, "transform/class_names", &classes->names));
    if (!hr_arrays_find(arrays, "transform/class_values")) return HR_OK;
    const int64_t n = classes->names.n;
    const double *values = NULL;
    HR_CHECK(hr_arrays_need(ctx, arrays, "transform/class_values", HR_F64, HR_VECTOR(n), &values));
    HR_CHECK(HR_ALLOC(ctx, &classes->values, n));
    memcpy(classes->values, values, n * sizeof *values);
    return HR_OK;
}

static hr_status open_outputs(hr_context *ctx, hr_model *model) {
    static const char count[] = "transform/n_outputs";
    static const char starts[] = "transform/class_starts";
    model->n_outputs = 1;
    model->one_output[1] = model->classes.names.n;
    model->class_starts = model->one_output;
    if (!hr_arrays_find(model->arrays, count)) return HR_OK;
    const int64_t *n = NULL;
    HR_CHECK(hr_arrays_need(ctx, model->arrays, count, HR_I64, HR_SCALAR, &n));
    if (*n < 2 || *n > INT32_MAX || !model->learner->several_outputs)
        return hr_arrays_refuse(ctx, count, "is out of range");
    model->n_outputs = *n;
    if (model->purpose.task != HR_TASK_CLASSIFY) return HR_OK;
    HR_CHECK(hr_arrays_need(ctx, model->arrays, starts, HR_I64, HR_VECTOR(*n + 1),
                            &model->class_starts));
    bool rising = model->class_starts[0] == 0 && model->class_starts[*n] == model->classes.names.n;
    for (int64_t o = 0; o < *n; o++) rising &= model->class_starts[o] < model->class_starts[o + 1];
    return rising ? HR_OK : hr_arrays_refuse(ctx, starts, "does not rise from 0 to the classes");
}

hr_status hr_model_assemble(hr_context *ctx, hr_options *options, hr_arrays *arrays, bool trained,
                            hr_model **model) {
    hr_model *made = NULL;
    const int64_t *n_rows = NULL;
    hr_status status = HR_ALLOC_ZERO(ctx, &made, 1);
    if (status != HR_OK) {
        hr_options_free(options);
        hr_arrays_free(arrays);
        return status;
    }
    made->options = options;
    made->arrays = arrays;
    HR_TRY(hr_learner_of(ctx, options, &made->learner));
    if (!hr_arrays_find(arrays, "report/imported_from"))
        HR_TRY(hr_arrays_need(ctx, arrays, "report/n_rows", HR_I64, HR_SCALAR, &n_rows));
    HR_TRY(open_task(ctx, made));
    HR_TRY(open_transform(ctx, made));
    if (made->purpose.task == HR_TASK_CLASSIFY) HR_TRY(open_classes(ctx, arrays, &made->classes));
    HR_TRY(hr_class_order_open(ctx, arrays, made->classes.names.n, &made->class_order));
    HR_TRY(open_outputs(ctx, made));
    const hr_signature signature = {.purpose = made->purpose,
                                    .n_cols = made->transform.n_features,
                                    .n_classes = made->classes.names.n,
                                    .n_outputs = made->n_outputs,
                                    .class_starts =
                                        made->classes.names.n ? made->class_starts : NULL,
                                    .categorical = made->transform.categorical,
                                    .class_order = made->class_order,
                                    .open_ended = made->transform.open_ended,
                                    .trusted = trained};
    HR_TRY(made->learner->open(ctx, arrays, &signature, &made->predictor));
    *model = made;
    made = NULL;
done:
    hr_model_free(made);
    return status;
}

void hr_model_free(hr_model *model) {
    if (!model) return;
    if (model->predictor) model->learner->close(model->predictor);
    hr_classes_clear(&model->classes);
    hr_transform_clear(&model->transform);
    hr_arrays_free(model->arrays);
    hr_options_free(model->options);
    free(model);
}

const char *hr_model_learner(const hr_model *model) { return model->options->table->group; }
hr_task_kind hr_model_task(const hr_model *model) { return model->purpose.task; }
int64_t hr_model_n_cols(const hr_model *model) { return model->transform.n_cols; }
const hr_data *hr_model_schema(const hr_model *model) { return model->transform.schema; }
int64_t hr_model_n_classes(const hr_model *model) { return model->classes.names.n; }
int64_t hr_model_n_outputs(const hr_model *model) { return model->n_outputs; }
const hr_arrays *hr_model_arrays(const hr_model *model) { return model->arrays; }
const hr_options *hr_model_options(const hr_model *model) { return model->options; }

const char *hr_model_class_name(const hr_model *model, int64_t index) {
    const hr_strings *names = &model->classes.names;
    return index >= 0 && index < names->n ? hr_strings_at(names, index) : NULL;
}

int64_t hr_model_first_class(const hr_model *model, int64_t output) {
    if (model->classes.names.n == 0 || output < 0) return 0;
    return model->class_starts[hr_min(output, model->n_outputs)];
}

int64_t hr_model_n_trees(const hr_model *model) {
    return model->learner->n_trees ? model->learner->n_trees(model->predictor) : 0;
}

int64_t hr_model_n_decisions(const hr_model *model) {
    return model->learner->n_decisions(model->predictor, model->options);
}

int64_t hr_model_n_probabilities(const hr_model *model) {
    return model->learner->n_probabilities(model->predictor);
}

hr_status hr_model_set_option(hr_context *ctx, hr_model *model, const char *name,
                              const char *value) {
    HR_REQUIRE(ctx, model && name && value);
    int64_t row = 0;
    HR_CHECK(hr_options_find(ctx, model->options, name, &row));
    if (!(model->options->table->rows[row].info.flags & HR_OPTION_PREDICTION))
        return hr_fail(ctx, HR_ERR_OPTION, "%s cannot be changed after training", name);
    return hr_options_set(ctx, model->options, name, value);
}

/* Replaces a set of one array, with a share for each feature, by their sums for each column. */
static hr_status sum_by_column(hr_context *ctx, const hr_transform *t, hr_arrays **shares) {
    hr_status status = HR_OK;
    hr_arrays *by_feature = *shares;
    const hr_array *array = hr_arrays_at(by_feature, 0);
    double *sums = NULL;
    *shares = NULL;
    HR_TRY(hr_arrays_new(ctx, shares));
    HR_TRY(hr_arrays_add(ctx, *shares, array->name, HR_F64, HR_VECTOR(t->n_cols), &sums));
    memset(sums, 0, t->n_cols * sizeof *sums);
    for (int64_t f = 0; f < t->n_features; f++)
        sums[hr_feature_column(t, f)] += ((const double *)array->values)[f];
done:
    hr_arrays_free(by_feature);
    return status;
}

hr_status hr_model_derive(hr_context *ctx, const hr_model *model, const char *name,
                          hr_arrays **arrays) {
    HR_REQUIRE(ctx, model && name && arrays);
    hr_enter(ctx);
    hr_status status = HR_OK;
    hr_arrays *made = NULL;
    HR_TRY(hr_arrays_new(ctx, &made));
    HR_TRY(model->learner->derive(ctx, model->predictor, name, made));
    if (model->transform.features && strstr(name, "_importances"))
        HR_TRY(sum_by_column(ctx, &model->transform, &made));
    *arrays = made;
    made = NULL;
done:
    hr_arrays_free(made);
    return hr_leave(ctx, status);
}

static uint64_t hash(uint64_t crc, const void *bytes, int64_t n_bytes) {
    return lzma_crc64(bytes, n_bytes, crc);
}

uint64_t hr_model_fingerprint(const hr_model *model) {
    static const char prefix[] = "learner/";
    uint64_t sum = 0; /* Of the arrays' own hashes, so that their order is of no account. */
    const hr_array *array = NULL;
    for (int64_t i = 0; (array = hr_arrays_at(model->arrays, i)); i++) {
        if (strncmp(array->name, prefix, strlen(prefix)) != 0) continue;
        uint64_t crc = hash(0, array->name, (int64_t)strlen(array->name) + 1);
        crc = hash(crc, array->shape, array->n_dims * (int64_t)sizeof *array->shape);
        sum += hash(crc, array->values, array->n_values * hr_dtype_size(array->dtype));
    }
    return sum;
}
