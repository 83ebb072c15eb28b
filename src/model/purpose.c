/* What a learner's options come to once the data is known. */
#include "model/purpose.h"

#include "model/infer.h"
#include "model/model.h"

hr_purpose hr_purpose_settle(const hr_learner *learner, const hr_options *options,
                             const hr_data *data, const char **reason) {
    hr_purpose purpose = learner->purpose(options);
    /* The learner refuses an earlier model that is another's. */
    if (purpose.earlier && purpose.earlier->learner != learner) purpose.earlier = NULL;
    if (!purpose.open) return purpose;
    const char *why = NULL;
    const bool any_classes = learner->takes_any_labels && !hr_data_is_table(data);
    purpose.task = hr_target_infer_task(data, any_classes, &why);
    if (purpose.earlier && hr_model_task(purpose.earlier) != purpose.task) {
        purpose.task = hr_model_task(purpose.earlier);
        why = "it is the task of the model of warm_start";
    }
    if (reason) *reason = why;
    return purpose;
}

hr_status hr_options_settle(hr_context *ctx, const hr_learner *learner, const hr_options *options,
                            hr_task_kind task, hr_options **settled) {
    HR_CHECK(hr_options_copy(ctx, options, settled));
    return learner->settle ? learner->settle(ctx, *settled, task) : HR_OK;
}

hr_recipe hr_recipe_for(const hr_learner *learner, const hr_purpose *purpose, const hr_data *data) {
    hr_scaling scale = purpose->scale;
    if (scale == HR_SCALE_AUTO && hr_data_is_table(data)) scale = purpose->table_scale;
    const hr_model *earlier = purpose->earlier;
    return (hr_recipe){.one_hot = learner->needs_one_hot,
                       .scale = scale == HR_SCALE_AUTO ? HR_SCALE_NONE : scale,
                       .regresses = purpose->task == HR_TASK_REGRESS,
                       .pairwise = purpose->pairwise,
                       .earlier = earlier ? &earlier->transform : NULL,
                       .earlier_arrays = earlier ? earlier->arrays : NULL};
}
