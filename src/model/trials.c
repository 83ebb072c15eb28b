/* Trials: first those that their learner runs as a batch, then the rest, one fit at a time. */
#include "model/trials.h"

#include <string.h>

#include "core/context.h"
#include "model/learners.h"
#include "model/model.h"
#include "model/trial_answers.h"
#include "model/trial_batches.h"
#include "model/trial_rows.h"

typedef struct job {
    const hr_learner *learner;
    const hr_data *data;
    const hr_trials *trials;
    hr_labels labels; /* Of all the data, to classify. */
    bool *settled;    /* For each trial. */
    int64_t n_settled;
} job;

static bool was_cut_short(const hr_model *model) {
    return strcmp(hr_arrays_find(model->arrays, "report/stop_reason")->values, "time_limit") == 0;
}

/* Leaves the trial without answers if the deadline cuts its training short. */
static hr_status train_and_ask(hr_context *ctx, const job *j, hr_trial *trial) {
    const hr_trials *trials = j->trials;
    const hr_options *candidate = trials->candidates[trial->candidate];
    const hr_purpose purpose = j->learner->purpose(candidate);
    const int64_t n_unconverged = hr_count_unconverged(ctx);
    hr_status status = HR_OK;
    hr_options *options = NULL;
    hr_data *train = NULL;
    hr_data *test = NULL;
    hr_model *model = NULL;
    HR_TRY(hr_options_copy(ctx, candidate, &options));
    /* The few targets of a fold may look like classes, where all of them do not. */
    if (purpose.open) HR_TRY(hr_options_set(ctx, options, "task", hr_task_name(trials->task)));
    HR_TRY(hr_split_take(ctx, j->data, &trials->splits[trial->split], purpose.pairwise, &train,
                         &test));
    const double started = hr_now();
    HR_TRY(hr_train(ctx, options, train, &model));
    trial->fit_seconds = hr_now() - started;
    if (trials->wants_models_weighed)
        HR_TRY(hr_model_save_buffer(ctx, model, NULL, &trial->model_bytes));
    trial->converged = hr_count_unconverged(ctx) == n_unconverged;
    if (!was_cut_short(model)) status = hr_trial_ask(ctx, trials, &j->labels, model, test, trial);
done:
    hr_model_free(model);
    hr_data_free(test);
    hr_data_free(train);
    hr_options_free(options);
    return status;
}

static hr_status run_trial(hr_context *ctx, const job *j, int64_t index) {
    const hr_trials *trials = j->trials;
    const double n_trials = (double)(trials->n_candidates * trials->n_splits);
    const double started = hr_now();
    hr_trial trial = {.candidate = index / trials->n_splits, .split = index % trials->n_splits};
    const hr_phase outer = hr_phase_begin(ctx, (double)j->n_settled / n_trials,
                                          (double)(j->n_settled + 1) / n_trials, trials->deadline);
    hr_status status = trial.status = train_and_ask(ctx, j, &trial);
    trial.seconds = hr_now() - started;
    if (status != HR_OK) hr_trial_clear(ctx, &trial);
    if (trial.predictions || hr_trial_is_impossible(status))
        status = trials->deliver(trials->user, &trial);
    hr_trial_clear(ctx, &trial);
    hr_phase_end(ctx, outer);
    return status;
}

static hr_status run_all(hr_context *ctx, const hr_learner *learner, const hr_data *data,
                         const hr_trials *trials) {
    const int64_t n_outputs = hr_count_outputs(learner, data);
    const int64_t n_trials = trials->n_candidates * trials->n_splits;
    hr_status status = HR_OK;
    job j = {.learner = learner, .data = data, .trials = trials};
    HR_TRY(HR_ALLOC_ZERO(ctx, &j.settled, n_trials));
    if (trials->task == HR_TASK_CLASSIFY) HR_TRY(hr_labels_find(ctx, data, n_outputs, &j.labels));
    if (!trials->wants_models_weighed) /* A batch builds none. */
        HR_TRY(hr_trial_batches_run(ctx, learner, data, &j.labels, trials, j.settled));
    for (int64_t i = 0; i < n_trials; i++) j.n_settled += j.settled[i];
    for (int64_t i = 0; i < n_trials && hr_now() < trials->deadline; i++) {
        if (j.settled[i]) continue;
        HR_TRY(run_trial(ctx, &j, i));
        j.n_settled++;
    }
done:
    hr_labels_clear(ctx, &j.labels);
    hr_free(ctx, j.settled);
    return status;
}

hr_status hr_trials_run(hr_context *ctx, const hr_data *data, const hr_trials *trials) {
    const hr_learner *learner = NULL;
    HR_CHECK(hr_learner_of(ctx, trials->candidates[0], &learner));
    hr_set_many_fits(ctx, true);
    const hr_status status = run_all(ctx, learner, data, trials);
    hr_set_many_fits(ctx, false);
    return status;
}
