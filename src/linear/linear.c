/* A trained linear model: opening it, and what it says of itself. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "linear/model.h"

static hr_status need_finite(hr_context *ctx, const hr_arrays *arrays,
                             const hr_signature *signature, const char *name, hr_shape shape,
                             const double **values) {
    HR_CHECK(hr_arrays_need(ctx, arrays, name, HR_F64, shape, values));
    const int64_t n = signature->trusted ? 0 : hr_arrays_find(arrays, name)->n_values;
    for (int64_t i = 0; i < n; i++)
        if (!isfinite((*values)[i])) return hr_arrays_refuse(ctx, name, "is not finite");
    return HR_OK;
}

static hr_status open_model(hr_context *ctx, const hr_arrays *arrays, const hr_signature *signature,
                            void **predictor) {
    hr_linear_model *model = NULL;
    const char *loss = NULL;
    const char *scheme = NULL;
    HR_CHECK(HR_ALLOC(ctx, &model, 1));
    *predictor = model;
    HR_CHECK(hr_arrays_need_text(ctx, arrays, "learner/loss", &loss));
    HR_CHECK(hr_arrays_need_text(ctx, arrays, "learner/multi_class", &scheme));
    *model =
        (hr_linear_model){.task = signature->purpose.task,
                          .is_logistic = strcmp(loss, hr_linear_kind_name(HR_LOGISTIC_LOSS)) == 0,
                          .n_cols = signature->n_cols,
                          .n_classes = signature->n_classes,
                          .class_order = signature->class_order};
    while (strcmp(scheme, hr_scheme_name(model->scheme)) != 0)
        if (++model->scheme == HR_N_SCHEMES)
            return hr_arrays_refuse(ctx, "learner/multi_class", "is unknown");
    if (model->task == HR_TASK_CLASSIFY && model->n_classes < 2 &&
        !hr_arrays_find(arrays, "report/imported_from"))
        return hr_arrays_refuse(ctx, "transform/class_names", "has fewer than two classes");
    const int64_t n = model->n_vectors = hr_count_vectors(model->scheme, model->n_classes);
    HR_CHECK(need_finite(ctx, arrays, signature, "learner/coef", HR_MATRIX(model->n_cols, n),
                         &model->coef));
    return need_finite(ctx, arrays, signature, "learner/intercept", HR_VECTOR(n),
                       &model->intercepts);
}

static int64_t count_probabilities(const void *predictor) {
    const hr_linear_model *model = predictor;
    return model->is_logistic && model->scheme != HR_OVO ? model->n_classes : 0;
}

static hr_status derive(hr_context *ctx, const void *predictor, const char *name,
                        hr_arrays *arrays) {
    const hr_linear_model *model = predictor;
    if (strcmp(name, "coef") != 0)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED, "a linear model can derive 'coef', but not '%s'",
                       name);
    double *coef = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, name, HR_F64, HR_MATRIX(model->n_vectors, model->n_cols),
                           &coef));
    for (int64_t c = 0; c < model->n_cols; c++)
        for (int64_t v = 0; v < model->n_vectors; v++)
            coef[v * model->n_cols + c] = model->coef[c * model->n_vectors + v];
    return HR_OK;
}

const hr_learner hr_linear_learner = {
    .options = &hr_linear_options,
    .noun = "a linear model",
    .most_rows = INT32_MAX,
    .most_cols = INT32_MAX - 1, /* The intercept is one more. */
    .regression_hint =
        "set task to regress, or loss to epsilon-insensitive or squared-epsilon-insensitive",
    .probability_hint = "only the loss logistic gives them, and not for pairs",
    .has_log_loss = true,
    .shares_rows = true,
    .needs_one_hot = true,
    .takes_any_labels = true,
    .purpose = hr_linear_purpose,
    .settle = hr_linear_settle,
    .train = hr_linear_train,
    .run_trials = hr_linear_run_trials,
    .open = open_model,
    .close = free,
    .n_decisions = hr_linear_n_decisions,
    .n_probabilities = count_probabilities,
    .predict = hr_linear_predict,
    .plan_row = hr_linear_plan_row,
    .predict_row = hr_linear_predict_row,
    .derive = derive,
};
