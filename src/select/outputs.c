/* Scores of a model with several outputs. */
#include "select/outputs.h"

#include "core/memory.h"
#include "data/outputs.h"
#include "model/targets.h"
#include "select/class_scores.h"
#include "select/log_loss.h"
#include "select/ranking.h"
#include "select/regression.h"

/* `one` has this output as its target, and `predicted` one value for each of its rows.
 * `probabilities` are of all outputs, or NULL. */
static hr_status score_output(hr_context *ctx, const hr_model *model, int64_t output,
                              const hr_data *one, const double *predicted,
                              const double *probabilities, hr_arrays *scores) {
    if (hr_model_task(model) != HR_TASK_CLASSIFY) {
        const double *targets = NULL;
        HR_CHECK(hr_target_numbers(ctx, one, 1, &targets));
        if (hr_model_task(model) == HR_TASK_RANK)
            return hr_score_ranking(ctx, one, predicted, scores);
        return hr_score_values(ctx, one, predicted, scores);
    }
    hr_status status = HR_OK;
    hr_classes classes = {0};
    hr_truth truth = {0};
    HR_TRY(hr_classes_append(ctx, &model->classes, model->class_starts[output],
                             model->class_starts[output + 1], &classes));
    HR_TRY(hr_truth_find(ctx, &classes, one, &truth));
    HR_TRY(hr_score_classes(ctx, one, &truth, predicted, scores));
    status = hr_score_log_loss(ctx, model, output, one, &truth, probabilities, scores);
done:
    hr_truth_clear(&truth);
    hr_classes_clear(&classes);
    return status;
}

static hr_status add_to_means(hr_context *ctx, const hr_arrays *own, int64_t n_outputs,
                              hr_arrays *means) {
    const hr_array *score = NULL;
    for (int64_t i = 0; (score = hr_arrays_at(own, i)); i++) {
        if (score->n_dims > 0) continue;
        double *mean = NULL;
        if (!hr_arrays_find(means, score->name))
            HR_CHECK(hr_arrays_put_real(ctx, means, score->name, 0.0));
        HR_CHECK(hr_arrays_need(ctx, means, score->name, HR_F64, HR_SCALAR, &mean));
        *mean += *(const double *)score->values / (double)n_outputs;
    }
    return HR_OK;
}

static hr_status add_output(hr_context *ctx, const hr_model *model, int64_t output,
                            const hr_data *data, const double *predicted,
                            const double *probabilities, hr_arrays *means) {
    const double first_class = (double)hr_model_first_class(model, output);
    hr_status status = HR_OK;
    hr_data one = {0};
    double *column = NULL;
    hr_arrays *own = NULL;
    HR_TRY(hr_output_take(ctx, data, output, &one));
    HR_TRY(HR_ALLOC(ctx, &column, data->matrix.n_rows));
    for (int64_t row = 0; row < data->matrix.n_rows; row++)
        column[row] = predicted[row * model->n_outputs + output] - first_class;
    HR_TRY(hr_arrays_new(ctx, &own));
    HR_TRY(score_output(ctx, model, output, &one, column, probabilities, own));
    status = add_to_means(ctx, own, model->n_outputs, means);
done:
    hr_arrays_free(own);
    hr_free(ctx, column);
    hr_output_clear(ctx, &one);
    return status;
}

hr_status hr_score_outputs(hr_context *ctx, const hr_model *model, const hr_data *data,
                           hr_arrays *scores) {
    HR_CHECK(hr_outputs_check(ctx, data, model->n_outputs));
    double *predicted = NULL;
    double *probabilities = NULL;
    HR_CHECK(HR_ALLOC(ctx, &predicted, hr_product(data->matrix.n_rows, model->n_outputs)));
    hr_status status = hr_model_predict(ctx, model, data, predicted);
    if (status == HR_OK) status = hr_log_loss_predict(ctx, model, data, &probabilities);
    for (int64_t o = 0; status == HR_OK && o < model->n_outputs; o++)
        status = add_output(ctx, model, o, data, predicted, probabilities, scores);
    hr_free(ctx, probabilities);
    hr_free(ctx, predicted);
    return status;
}
