/* Which kinds of answer a model has. */
#include "model/wanted.h"

#include "core/context.h"
#include "core/number.h"

int64_t hr_model_n_shap_outputs(const hr_model *model) {
    if (hr_model_n_trees(model) == 0) return 0;
    if (hr_model_task(model) != HR_TASK_CLASSIFY) return model->n_outputs;
    return hr_count_decisions(model->class_starts, model->n_outputs);
}

int64_t hr_model_n_answers(const hr_model *model, hr_wanted wanted) {
    switch (wanted) {
    case HR_WANT_DECISIONS: return hr_model_n_decisions(model);
    case HR_WANT_PROBABILITIES: return hr_model_n_probabilities(model);
    case HR_WANT_LEAVES: return hr_model_n_trees(model);
    case HR_WANT_INTERVALS: return 2 * model->n_outputs;
    case HR_WANT_SHAP: return hr_model_n_shap_outputs(model) * (model->transform.n_cols + 1);
    default: return model->n_outputs;
    }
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
