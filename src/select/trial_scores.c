/* The scores of one trial. */
#include "select/trial_scores.h"

#include <math.h>

#include "core/memory.h"
#include "select/ranking.h"
#include "select/regression.h"
#include "select/total_weight.h"
#include "select/trial_classes.h"

/* Scores one output as hr_model_evaluate() does. */
static hr_status score_numbers(hr_context *ctx, const hr_problem *problem,
                               const hr_row_split *split, const hr_trial *trial, int64_t output,
                               double *scores) {
    const hr_data *all = problem->data;
    /* Without the text that a view would copy. */
    const hr_data bare = {
        .matrix = all->matrix,
        .target = {.n_targets = all->target.n_targets, .numbers = all->target.numbers},
        .weights = all->weights,
        .groups = all->groups};
    hr_status status = HR_OK;
    hr_data *test = NULL;
    hr_data one = {0};
    double *predicted = NULL;
    hr_arrays *named = NULL;
    HR_TRY(hr_data_view(ctx, &bare, split->test, split->n_test, &test));
    HR_TRY(hr_output_take(ctx, test, output, &one));
    HR_TRY(HR_ALLOC(ctx, &predicted, split->n_test));
    for (int64_t i = 0; i < split->n_test; i++)
        predicted[i] = trial->predictions[i * problem->n_outputs + output];
    HR_TRY(hr_arrays_new(ctx, &named));
    HR_TRY(problem->task == HR_TASK_RANK ? hr_score_ranking(ctx, &one, predicted, named)
                                         : hr_score_values(ctx, &one, predicted, named));
    for (hr_metric m = 0; m < HR_N_METRICS; m++) {
        const hr_array *score = hr_arrays_find(named, hr_metric_name(m));
        if (score) scores[m] = *(const double *)score->values;
    }
done:
    hr_arrays_free(named);
    hr_free(ctx, predicted);
    hr_output_clear(ctx, &one);
    hr_data_free(test);
    return status;
}

static double weigh_outliers(const hr_data *data, const hr_row_split *split,
                             const hr_trial *trial) {
    double weight = 0.0;
    for (int64_t i = 0; i < split->n_test; i++)
        weight += trial->predictions[i] < 0.0 ? hr_row_weight(data, split->test[i]) : 0.0;
    return weight;
}

static hr_status score_output(hr_context *ctx, const hr_problem *problem, const hr_scoring *scoring,
                              const hr_row_split *split, const hr_trial *trial, int64_t output,
                              double *scores) {
    double total = 0.0;
    for (int64_t i = 0; i < split->n_test; i++)
        total += hr_row_weight(problem->data, split->test[i]);
    for (hr_metric m = 0; m < HR_N_METRICS; m++) scores[m] = NAN;
    if (total == 0.0) return HR_OK;
    HR_CHECK(hr_check_total_weight(ctx, total));
    if (problem->task == HR_TASK_REGRESS || problem->task == HR_TASK_RANK)
        return score_numbers(ctx, problem, split, trial, output, scores);
    if (problem->task == HR_TASK_DETECT)
        scores[HR_OUTLIER_FRACTION] = weigh_outliers(problem->data, split, trial) / total;
    if (!problem->labels.row_class) return HR_OK;
    return hr_trial_score_classes(ctx, problem, scoring, split, trial, output, scores);
}

hr_status hr_trial_score(hr_context *ctx, const hr_problem *problem, const hr_scoring *scoring,
                         const hr_row_split *split, const hr_trial *trial, double *scores) {
    if (!scoring->is_auto && hr_scoring_has(scoring, HR_LOG_LOSS) && !trial->probabilities)
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "log_loss needs probabilities, and the model has none: %s",
                       problem->learner->probability_hint);
    double sums[HR_N_METRICS] = {0};
    for (int64_t o = 0; o < problem->n_outputs; o++) {
        HR_CHECK(score_output(ctx, problem, scoring, split, trial, o, scores));
        for (hr_metric m = 0; m < HR_N_METRICS; m++) sums[m] += scores[m];
    }
    for (hr_metric m = 0; m < HR_N_METRICS; m++) scores[m] = sums[m] / (double)problem->n_outputs;
    return HR_OK;
}
