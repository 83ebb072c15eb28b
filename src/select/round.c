/* One batch of trials, and their entry on the candidates' cards. */
#include <math.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "model/trials.h"
#include "select/contest.h"
#include "select/trial_scores.h"

typedef struct batch {
    hr_context *ctx;
    const hr_round *round;
    const int64_t *candidates;
    int64_t *splits; /* The round's number for each of the batch's. */
} batch;

static void keep_answers(const hr_contest *contest, int64_t s, const hr_trial *trial,
                         hr_card *card) {
    const hr_row_split *split = &contest->splits.items[s];
    const int64_t n_outputs = contest->problem.n_outputs;
    const int64_t n_classes = contest->problem.labels.classes.names.n;
    for (int64_t i = 0; i < split->n_test; i++) {
        const int64_t row = split->test[i];
        if (contest->row_split[row] != s) continue;
        memcpy(card->predictions + row * n_outputs, trial->predictions + i * n_outputs,
               n_outputs * sizeof(double));
        if (trial->probabilities)
            memcpy(card->probabilities + row * n_classes, trial->probabilities + i * n_classes,
                   n_classes * sizeof(double));
    }
}

hr_status hr_round_enter(hr_context *ctx, const hr_round *round, int64_t s, const hr_trial *trial,
                         hr_card *card) {
    const hr_contest *contest = round->contest;
    double scores[HR_N_METRICS];
    HR_CHECK(hr_trial_score(ctx, &contest->problem, &contest->scoring, &round->splits->items[s],
                            trial, scores));
    memcpy(card->scores + s * HR_N_METRICS, scores, sizeof scores);
    card->seconds[s] = trial->seconds;
    card->fit_seconds += trial->fit_seconds;
    card->model_bytes += trial->model_bytes;
    card->n_scored++;
    card->n_unconverged += !trial->converged;
    card->lacks_probabilities |= !trial->probabilities;
    if (card->predictions) keep_answers(contest, s, trial, card);
    return HR_OK;
}

/* The one class that the training rows have while the data has others, or HR_NO_CLASS. */
static int32_t find_lone_class(const hr_problem *problem, const hr_row_split *split) {
    if (problem->task != HR_TASK_CLASSIFY || problem->n_outputs > 1) return HR_NO_CLASS;
    const int32_t *row_class = problem->labels.row_class;
    int32_t lone = HR_NO_CLASS;
    for (int64_t i = 0; i < split->n_train; i++) {
        const int64_t row = split->train[i];
        if (hr_row_weight(problem->data, row) == 0.0) continue;
        if (lone != HR_NO_CLASS && row_class[row] != lone) return HR_NO_CLASS;
        lone = row_class[row];
    }
    for (int64_t row = 0; row < problem->n_rows; row++)
        if (hr_row_weight(problem->data, row) > 0.0 && row_class[row] != lone) return lone;
    return HR_NO_CLASS;
}

/* Most learners refuse rows of one class, from which all that can be learned is to predict it. */
static hr_status enter_constant(hr_context *ctx, const hr_round *round, int64_t s, int32_t lone,
                                hr_card *card) {
    const hr_strings *names = &round->contest->problem.labels.classes.names;
    const int64_t n_test = round->splits->items[s].n_test;
    hr_status status = HR_OK;
    double *predictions = NULL;
    double *probabilities = NULL;
    HR_TRY(HR_ALLOC(ctx, &predictions, n_test));
    HR_TRY(HR_ALLOC_ZERO(ctx, &probabilities, hr_product(n_test, names->n)));
    for (int64_t i = 0; i < n_test; i++) {
        predictions[i] = lone;
        probabilities[i * names->n + lone] = 1.0;
    }
    hr_warn(ctx, HR_WARN_DATA, "all training rows are of class %s, so only that is predicted",
            hr_strings_at(names, lone));
    const hr_trial trial = {
        .converged = true, .predictions = predictions, .probabilities = probabilities};
    status = hr_round_enter(ctx, round, s, &trial, card);
done:
    hr_free(ctx, probabilities);
    hr_free(ctx, predictions);
    return status;
}

static hr_status receive(void *user, const hr_trial *trial) {
    const batch *b = user;
    const hr_round *round = b->round;
    const int64_t s = b->splits[trial->split];
    hr_card *card = &round->cards[b->candidates[trial->candidate]];
    hr_status status = trial->status;
    if (status == HR_OK) {
        status = hr_round_enter(b->ctx, round, s, trial, card);
        /* A metric that the model cannot have is a mistake in the request: no fit should follow. */
        if (status == HR_ERR_UNSUPPORTED) return status;
    } else if (status == HR_ERR_DATA) {
        const int32_t lone = find_lone_class(&round->contest->problem, &round->splits->items[s]);
        if (lone != HR_NO_CLASS) status = enter_constant(b->ctx, round, s, lone, card);
    }
    if (status == HR_OK || status == HR_INTERRUPTED || status == HR_ERR_MEMORY) return status;
    return hr_card_fail(b->ctx, card, s, status);
}

static hr_trials describe(const hr_round *round, const hr_card *card) {
    const hr_contest *contest = round->contest;
    const bool has_curve = hr_scoring_has_curve(&contest->scoring);
    return (hr_trials){.task = contest->problem.task,
                       .wants_decisions = has_curve,
                       .wants_probabilities = has_curve || card->probabilities ||
                                              hr_scoring_has(&contest->scoring, HR_LOG_LOSS),
                       .wants_models_weighed = contest->weighs_models,
                       .deliver = receive};
}

hr_status hr_round_try(hr_context *ctx, const hr_round *round, const int64_t *entrants, int64_t n,
                       double deadline) {
    const hr_card *card = &round->cards[entrants[0]];
    hr_status status = HR_OK;
    batch b = {ctx, round, entrants, NULL};
    hr_trials trials = describe(round, card);
    const hr_options **candidates = NULL;
    hr_row_split *splits = NULL;
    HR_TRY(hr_alloc(ctx, n, sizeof(const hr_options *), false, &candidates));
    HR_TRY(HR_ALLOC(ctx, &splits, round->splits->n));
    HR_TRY(HR_ALLOC(ctx, &b.splits, round->splits->n));
    for (int64_t i = 0; i < n; i++) candidates[i] = round->contest->candidates.items[entrants[i]];
    const hr_span tried = round->only ? *round->only : (hr_span){0, round->splits->n};
    for (int64_t s = tried.first; s < tried.last; s++) {
        if (!isnan(card->seconds[s])) continue;
        b.splits[trials.n_splits] = s;
        splits[trials.n_splits++] = round->splits->items[s];
    }
    trials.candidates = candidates;
    trials.n_candidates = n;
    trials.splits = splits;
    trials.deadline = deadline;
    trials.user = &b;
    if (trials.n_splits > 0) status = hr_trials_run(ctx, round->contest->problem.data, &trials);
done:
    hr_free(ctx, b.splits);
    hr_free(ctx, splits);
    hr_free(ctx, (void *)candidates);
    return status;
}
