/* What all candidates of a search learn. */
#include "select/problem.h"

#include "core/context.h"
#include "core/memory.h"
#include "model/infer.h"
#include "model/learners.h"
#include "model/purpose.h"
#include "model/targets.h"
#include "select/outliers.h"

hr_task_kind hr_task_of(const hr_learner *learner, const hr_options *options, const hr_data *data) {
    return hr_purpose_settle(learner, options, data, NULL).task;
}

hr_status hr_signs_find(hr_context *ctx, const hr_data *data, hr_labels *labels) {
    const int64_t n_rows = data->matrix.n_rows;
    HR_CHECK(hr_strings_add(ctx, &labels->classes.names, "-1"));
    HR_CHECK(hr_strings_add(ctx, &labels->classes.names, "1"));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &labels->class_starts, 2));
    labels->class_starts[1] = 2;
    for (int64_t row = 0; row < n_rows; row++)
        if (hr_row_weight(data, row) > 0.0 && !hr_has_sign(&data->target, row)) return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, &labels->row_class, n_rows));
    for (int64_t row = 0; row < n_rows; row++)
        labels->row_class[row] = hr_has_sign(&data->target, row) && data->target.numbers[row] > 0.0;
    return HR_OK;
}

hr_status hr_problem_settle(hr_context *ctx, const hr_options *options, const hr_data *data,
                            hr_problem *problem) {
    const hr_learner *learner = NULL;
    const double *targets = NULL;
    HR_CHECK(hr_learner_of(ctx, options, &learner));
    if (data->matrix.n_rows == 0) return hr_fail(ctx, HR_ERR_DATA, "there are no rows to split");
    *problem = (hr_problem){.learner = learner,
                            .data = data,
                            .task = hr_task_of(learner, options, data),
                            .n_rows = data->matrix.n_rows,
                            .n_outputs = hr_count_outputs(learner, data)};
    if (problem->task == HR_TASK_DETECT) return hr_signs_find(ctx, data, &problem->labels);
    if (problem->task == HR_TASK_RANK) HR_CHECK(hr_queries_check(ctx, data));
    if (problem->task != HR_TASK_CLASSIFY)
        return hr_target_numbers(ctx, data, problem->n_outputs, &targets);
    const hr_status status = hr_labels_find(ctx, data, problem->n_outputs, &problem->labels);
    if (status == HR_ERR_DATA && hr_target_is_continuous(data))
        hr_explain(ctx, "%s: %s", hr_context_message(ctx), learner->regression_hint);
    return status;
}

void hr_problem_clear(hr_context *ctx, hr_problem *problem) {
    hr_labels_clear(ctx, &problem->labels);
}
