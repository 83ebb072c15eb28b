/* Scoring a model on rows with known answers. */
#include "core/memory.h"
#include "model/model.h"
#include "model/targets.h"
#include "select/class_scores.h"
#include "select/log_loss.h"
#include "select/outliers.h"
#include "select/outputs.h"
#include "select/ranking.h"
#include "select/regression.h"

static hr_status evaluate(hr_context *ctx, const hr_model *model, const hr_data *data,
                          hr_arrays *scores) {
    const hr_task_kind task = hr_model_task(model);
    hr_status status = HR_OK;
    hr_truth truth = {0};
    const double *targets = NULL;
    double *predicted = NULL;
    double *probabilities = NULL;

    /* Labels first, so that a bad one is reported before the long part. */
    if (task == HR_TASK_CLASSIFY) HR_TRY(hr_truth_find(ctx, &model->classes, data, &truth));
    if (task == HR_TASK_REGRESS || task == HR_TASK_RANK)
        HR_TRY(hr_target_numbers(ctx, data, 1, &targets));
    HR_TRY(HR_ALLOC(ctx, &predicted, data->matrix.n_rows));
    HR_TRY(hr_model_predict(ctx, model, data, predicted));
    if (task == HR_TASK_REGRESS) status = hr_score_values(ctx, data, predicted, scores);
    else if (task == HR_TASK_RANK) status = hr_score_ranking(ctx, data, predicted, scores);
    else if (task == HR_TASK_DETECT) status = hr_score_outliers(ctx, data, predicted, scores);
    else status = hr_score_classes(ctx, data, &truth, predicted, scores);
    if (status == HR_OK) status = hr_log_loss_predict(ctx, model, data, &probabilities);
    if (status == HR_OK)
        status = hr_score_log_loss(ctx, model, 0, data, &truth, probabilities, scores);
done:
    hr_free(ctx, probabilities);
    hr_free(ctx, predicted);
    hr_truth_clear(&truth);
    return status;
}

hr_status hr_model_evaluate(hr_context *ctx, const hr_model *model, const hr_data *data,
                            hr_arrays **scores) {
    HR_REQUIRE(ctx, model && data && scores);
    *scores = NULL;
    if (data->matrix.n_rows == 0) return hr_fail(ctx, HR_ERR_DATA, "there are no rows to score");
    if (hr_model_task(model) == HR_TASK_RANK) HR_CHECK(hr_queries_check(ctx, data));
    hr_enter(ctx);
    hr_status status = hr_arrays_new(ctx, scores);
    if (status == HR_OK)
        status = model->n_outputs > 1 ? hr_score_outputs(ctx, model, data, *scores)
                                      : evaluate(ctx, model, data, *scores);
    if (status != HR_OK) {
        hr_arrays_free(*scores);
        *scores = NULL;
    }
    return hr_leave(ctx, status);
}
