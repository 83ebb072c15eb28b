/* Rows with known answers, in a trained model's terms. */
#include "select/known.h"

#include <string.h>

#include "core/memory.h"
#include "io/token.h"
#include "model/model.h"
#include "model/targets.h"
#include "select/outliers.h"
#include "select/truth.h"

bool hr_data_has_answers(const hr_model *model, const hr_data *data) {
    const hr_task_kind task = hr_model_task(model);
    if (data->target.n_targets == 0 || (task == HR_TASK_RANK && !data->groups)) return false;
    for (int64_t row = 0; task == HR_TASK_DETECT && row < data->matrix.n_rows; row++)
        if (hr_row_weight(data, row) > 0.0 && !hr_has_sign(&data->target, row)) return false;
    return true;
}

static hr_status leave_out(hr_context *ctx, hr_known *known, int64_t row, const char *label) {
    if (!known->weights) {
        const int64_t n_rows = known->problem.n_rows;
        HR_CHECK(HR_ALLOC(ctx, &known->weights, n_rows));
        for (int64_t i = 0; i < n_rows; i++) known->weights[i] = hr_row_weight(&known->data, i);
        known->data.weights = known->weights;
        hr_warn(ctx, HR_WARN_DATA,
                "rows of a class that the model lacks, such as %s, are not scored",
                hr_quote(hr_token_of(label)).text);
    }
    known->weights[row] = 0.0;
    return HR_OK;
}

static hr_status match_output(hr_context *ctx, const hr_model *model, int64_t output,
                              hr_known *known) {
    const int64_t *starts = model->class_starts + output;
    hr_status status = HR_OK;
    hr_data one = {0};
    hr_classes classes = {0};
    hr_truth truth = {0};
    HR_TRY(hr_output_take(ctx, &known->data, output, &one));
    HR_TRY(hr_classes_append(ctx, &model->classes, starts[0], starts[1], &classes));
    HR_TRY(hr_truth_find(ctx, &classes, &one, &truth));
    for (int64_t row = 0; row < one.matrix.n_rows; row++) {
        const int32_t found = hr_row_weight(&one, row) > 0.0 ? truth.row_class[row] : 0;
        const bool is_known = found < classes.names.n;
        if (!is_known) HR_TRY(leave_out(ctx, known, row, hr_strings_at(&truth.names, found)));
        known->problem.labels.row_class[row * model->n_outputs + output] =
            (int32_t)starts[0] + (is_known ? found : 0);
    }
done:
    hr_truth_clear(&truth);
    hr_classes_clear(&classes);
    hr_output_clear(ctx, &one);
    return status;
}

static hr_status match_classes(hr_context *ctx, const hr_model *model, hr_known *known) {
    hr_labels *labels = &known->problem.labels;
    const int64_t n_outputs = model->n_outputs;
    HR_CHECK(hr_outputs_check(ctx, &known->data, n_outputs));
    HR_CHECK(hr_classes_append(ctx, &model->classes, 0, model->classes.names.n, &labels->classes));
    HR_CHECK(HR_ALLOC(ctx, &labels->class_starts, n_outputs + 1));
    memcpy(labels->class_starts, model->class_starts, (n_outputs + 1) * sizeof(int64_t));
    HR_CHECK(HR_ALLOC(ctx, &labels->row_class, hr_product(known->problem.n_rows, n_outputs)));
    for (int64_t o = 0; o < n_outputs; o++) HR_CHECK(match_output(ctx, model, o, known));
    return HR_OK;
}

hr_status hr_known_find(hr_context *ctx, const hr_model *model, const hr_data *data,
                        hr_known *known) {
    const hr_task_kind task = hr_model_task(model);
    const double *targets = NULL;
    *known = (hr_known){.problem = {.learner = model->learner,
                                    .data = &known->data,
                                    .task = task,
                                    .n_rows = data->matrix.n_rows,
                                    .n_outputs = model->n_outputs},
                        .data = *data};
    if (task == HR_TASK_DETECT) return hr_signs_find(ctx, data, &known->problem.labels);
    if (task == HR_TASK_CLASSIFY) return match_classes(ctx, model, known);
    if (task == HR_TASK_RANK) HR_CHECK(hr_queries_check(ctx, data));
    return hr_target_numbers(ctx, data, model->n_outputs, &targets);
}

void hr_known_clear(hr_context *ctx, hr_known *known) {
    hr_problem_clear(ctx, &known->problem);
    hr_free(ctx, known->weights);
}
