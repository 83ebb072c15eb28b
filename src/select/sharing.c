/* Sharing a round among ranks. Each enters its own trials on its cards, which are then united. */
#include <math.h>
#include <string.h>

#include "core/joint.h"
#include "core/memory.h"
#include "core/ranks.h"
#include "core/tasks.h"
#include "select/contest.h"

/* Trials in one batch share work, so a task is a whole candidate unless ranks would then lack some.
 */
enum { LEAST_TASKS_PER_RANK = 2, MOST_TAKINGS = 4 };

/* Fills in the values that are NaN here, and known to another rank. NaN becomes the least word. */
static hr_status fill_unknown(hr_context *ctx, double *values, int64_t n) {
    if (!values) return HR_OK;
    int64_t *words = NULL;
    HR_CHECK(HR_ALLOC(ctx, &words, n));
    for (int64_t i = 0; i < n; i++) {
        const double value = values[i] + 0.0; /* The bits of -0 are that word. */
        words[i] = INT64_MIN;
        if (!isnan(value)) memcpy(&words[i], &value, sizeof value);
    }
    const hr_status status = hr_ranks_most(ctx, words, n);
    for (int64_t i = 0; i < n; i++)
        if (words[i] != INT64_MIN) memcpy(&values[i], &words[i], sizeof *values);
    hr_free(ctx, words);
    return status;
}

typedef struct outcome {
    int64_t n_unconverged, failed_split;
    hr_status failure;
    bool lacks_probabilities;
} outcome;

static hr_status unite_outcomes(hr_context *ctx, hr_card *card) {
    hr_status status = HR_OK;
    hr_strings own = {0};
    hr_strings messages = {0};
    outcome *all = NULL;
    int64_t n = 1;
    HR_TRY(HR_ALLOC(ctx, &all, n));
    *all = (outcome){card->n_unconverged, card->failed_split, card->failure,
                     card->lacks_probabilities};
    HR_TRY(HR_GATHER(ctx, &all, &n));
    HR_TRY(hr_strings_add(ctx, &own, card->message ? card->message : ""));
    HR_TRY(hr_ranks_gather_strings(ctx, &own, &messages));
    card->n_unconverged = 0;
    for (int64_t r = 0; r < n; r++) {
        card->n_unconverged += all[r].n_unconverged;
        card->lacks_probabilities |= all[r].lacks_probabilities;
        if (all[r].failure == HR_OK) continue;
        hr_explain(ctx, "%s", hr_strings_at(&messages, r));
        HR_TRY(hr_card_fail(ctx, card, all[r].failed_split, all[r].failure));
    }
done:
    hr_strings_clear(&messages);
    hr_strings_clear(&own);
    hr_free(ctx, all);
    return status;
}

static hr_status unite_card(hr_context *ctx, const hr_problem *problem, hr_card *card) {
    HR_CHECK(fill_unknown(ctx, card->scores, card->n_splits * HR_N_METRICS));
    HR_CHECK(fill_unknown(ctx, card->seconds, card->n_splits));
    HR_CHECK(fill_unknown(ctx, card->predictions, problem->n_rows * problem->n_outputs));
    HR_CHECK(
        fill_unknown(ctx, card->probabilities, problem->n_rows * problem->labels.classes.names.n));
    card->n_scored = 0;
    for (int64_t s = 0; s < card->n_splits; s++) card->n_scored += !isnan(card->seconds[s]);
    return unite_outcomes(ctx, card);
}

static hr_status try_candidates(hr_context *ctx, hr_round round, hr_span tasks, double deadline) {
    round.entrants += tasks.first;
    round.n_entrants = tasks.last - tasks.first;
    return hr_round_run(ctx, &round, deadline);
}

/* A task is one split of one entrant. */
static hr_status try_splits(hr_context *ctx, hr_round round, hr_span tasks, double deadline) {
    const int64_t k = round.splits->n;
    for (int64_t i = tasks.first / k; i * k < tasks.last && hr_now() < deadline; i++) {
        const hr_span splits = {hr_max(0, tasks.first - i * k), hr_min(k, tasks.last - i * k)};
        round.only = &splits;
        if (hr_card_is_pending(&round.cards[round.entrants[i]]))
            HR_CHECK(hr_round_try(ctx, &round, &round.entrants[i], 1, deadline));
    }
    return HR_OK;
}

static hr_status try_share(hr_context *ctx, const hr_round *round, double deadline) {
    const int64_t n_ranks = hr_context_n_ranks(ctx);
    const bool by_splits = round->n_entrants < LEAST_TASKS_PER_RANK * n_ranks;
    const int64_t n = round->n_entrants * (by_splits ? round->splits->n : 1);
    hr_tasks tasks;
    HR_CHECK(hr_tasks_open(ctx, n, &tasks));
    for (hr_span taken = {0}; taken.last < n;) {
        HR_CHECK(hr_tasks_take(ctx, &tasks, hr_max(1, n / (MOST_TAKINGS * n_ranks)), n, &taken));
        if (taken.first == n) break;
        hr_withdraw(ctx);
        const hr_phase outer = hr_phase_begin(ctx, (double)taken.first / (double)n,
                                              (double)taken.last / (double)n, deadline);
        const hr_status status =
            (by_splits ? try_splits : try_candidates)(ctx, *round, taken, deadline);
        hr_phase_end(ctx, outer);
        hr_rejoin(ctx);
        HR_CHECK(status);
    }
    return HR_OK;
}

hr_status hr_round_share(hr_context *ctx, const hr_round *round, double deadline) {
    if (hr_sharing_of(ctx) == HR_ALONE) return hr_round_run(ctx, round, deadline);
    /* What was counted before stays on one rank, so that it is summed once. */
    for (int64_t i = 0; hr_context_rank(ctx) > 0 && i < round->n_entrants; i++)
        round->cards[round->entrants[i]].n_unconverged = 0;
    hr_status status = try_share(ctx, round, deadline);
    const hr_sharing former = hr_confer(ctx);
    for (int64_t i = 0; i < round->n_entrants && status == HR_OK; i++)
        status = unite_card(ctx, &round->contest->problem, &round->cards[round->entrants[i]]);
    hr_share(ctx, former);
    return status;
}
