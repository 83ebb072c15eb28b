/* Comparing the learners: a contest whose candidates are their defaults, and last the baseline. */
#include <math.h>
#include <string.h>

#include "core/arrays.h"
#include "core/context.h"
#include "core/memory.h"
#include "forest/forest.h"
#include "model/learners.h"
#include "model/model.h"
#include "select/baseline.h"
#include "select/ladder.h"
#include "select/samples.h"

enum { UNEQUAL_ROWS = 4 }; /* With so many times another's rows, a learner has won unfairly. */

typedef struct comparison {
    hr_contest contest;
    int64_t n_learners; /* Also the baseline's number. */
    double *levels;     /* Of the rows. */
    double *shares;     /* Of the rows, for each learner. */
} comparison;

static const char *name_of(const comparison *cmp, int64_t c) {
    return c < cmp->n_learners ? hr_learner_name(c) : "baseline";
}

/* A forest classifies and regresses any target, so the problem is as it would see it. */
static hr_status settle_problem(hr_context *ctx, const char *task, const hr_data *data,
                                hr_problem *problem) {
    hr_status status = HR_OK;
    hr_options *options = NULL;
    HR_TRY(hr_options_from_table(ctx, hr_forest_learner.options, &options));
    if (task) HR_TRY(hr_options_set(ctx, options, "task", task));
    status = hr_problem_settle(ctx, options, data, problem);
done:
    hr_options_free(options);
    return status;
}

static hr_status ask_for_probabilities(hr_context *ctx, hr_options *options) {
    const char *learner = options->table->group;
    if (strcmp(learner, "svm") == 0) return hr_options_set(ctx, options, "probability", "true");
    return strcmp(learner, "linear") ? HR_OK : hr_options_set(ctx, options, "loss", "logistic");
}

static hr_status add_learner(hr_context *ctx, const char *learner, hr_contest *contest) {
    const char *seed = contest->search->settings->values[HR_SEARCH_SEED].text;
    hr_status status = HR_OK;
    hr_options *options = NULL;
    HR_TRY(hr_options_new(ctx, learner, &options));
    HR_TRY(hr_options_set(ctx, options, "task", hr_task_name(contest->problem.task)));
    HR_TRY(hr_options_set(ctx, options, "seed", seed));
    status = hr_candidates_add(ctx, &contest->candidates, options);
done:
    hr_options_free(options);
    return status;
}

/* Fits a learner to the scoring, or marks it as failed if it cannot take the target. */
static hr_status admit(hr_context *ctx, hr_contest *contest, int64_t c) {
    hr_options *options = contest->candidates.items[c];
    const hr_learner *learner = NULL;
    HR_CHECK(hr_learner_of(ctx, options, &learner));
    if (hr_scoring_has(&contest->scoring, HR_LOG_LOSS))
        HR_CHECK(ask_for_probabilities(ctx, options));
    if (learner->several_outputs || contest->problem.n_outputs == 1) return HR_OK;
    hr_explain(ctx, "it learns one column, and the target has %" PRId64,
               contest->problem.n_outputs);
    return hr_card_fail(ctx, &contest->cards[c], 0, HR_ERR_SHAPE);
}

static hr_status open_comparison(hr_context *ctx, const char *task, const hr_data *data,
                                 comparison *cmp) {
    hr_contest *contest = &cmp->contest;
    HR_CHECK(settle_problem(ctx, task, data, &contest->problem));
    for (; hr_learner_name(cmp->n_learners); cmp->n_learners++)
        HR_CHECK(add_learner(ctx, hr_learner_name(cmp->n_learners), contest));
    HR_CHECK(hr_candidates_add(ctx, &contest->candidates, NULL));
    HR_CHECK(hr_contest_open(ctx, contest, true));
    for (int64_t c = 0; c < cmp->n_learners; c++) HR_CHECK(admit(ctx, contest, c));
    HR_CHECK(HR_ALLOC(ctx, &cmp->shares, cmp->n_learners));
    HR_CHECK(HR_ALLOC(ctx, &cmp->levels, contest->problem.n_rows));
    const uint64_t seed = (uint64_t)contest->search->settings->values[HR_SEARCH_SEED].number;
    return hr_samples_draw(ctx, &contest->problem, seed, HR_LEAST_CLASS_ROWS, cmp->levels);
}

/* All were tested on the same rows, so a score from a sample counts like any other. */
static hr_status rank(hr_context *ctx, comparison *cmp) {
    hr_contest *contest = &cmp->contest;
    const int64_t n = contest->candidates.n;
    hr_status status = HR_OK;
    hr_card *alike = NULL;
    int64_t *order = NULL;
    HR_TRY(HR_ALLOC(ctx, &alike, n));
    HR_TRY(HR_ALLOC(ctx, &order, n));
    for (int64_t c = 0; c < n; c++) {
        alike[c] = contest->cards[c];
        alike[c].n_rows = contest->problem.n_rows;
        order[c] = c;
    }
    HR_TRY(hr_cards_rank(ctx, alike, contest->scoring.metrics[0], order, n, contest->ranks));
    contest->best = order[order[0] == cmp->n_learners];
done:
    hr_free(ctx, order);
    hr_free(ctx, alike);
    return status;
}

static hr_status refuse_unscored(hr_context *ctx, const comparison *cmp) {
    const hr_contest *contest = &cmp->contest;
    const hr_card *card = &contest->cards[contest->best];
    if (card->failure == HR_OK)
        return hr_fail(ctx, HR_ERR_OPTION, "time_limit was reached before any learner was scored");
    return hr_fail(ctx, card->failure, "every learner failed; %s: %s", name_of(cmp, contest->best),
                   card->message);
}

static hr_status review(hr_context *ctx, const comparison *cmp) {
    const hr_contest *contest = &cmp->contest;
    const hr_card *best = &contest->cards[contest->best];
    if (best->failure != HR_OK || best->n_scored == 0) return refuse_unscored(ctx, cmp);
    HR_CHECK(hr_contest_review_metrics(ctx, contest));
    for (int64_t c = 0; c < cmp->n_learners; c++) {
        const hr_card *card = &contest->cards[c];
        if (contest->fates[c] == HR_FAILED)
            hr_warn(ctx, HR_WARN_DATA, "%s failed: %s", name_of(cmp, c), card->message);
        else if (contest->fates[c] == HR_OUT_OF_TIME)
            hr_warn(ctx, HR_WARN_CONVERGENCE,
                    "time_limit was reached with %s scored on %" PRId64 " of %" PRId64 " splits",
                    name_of(cmp, c), card->n_scored, contest->splits.n);
        else if (isfinite(hr_deadline(ctx)) && UNEQUAL_ROWS * card->n_rows < best->n_rows)
            hr_warn(ctx, HR_WARN_CONVERGENCE,
                    "time_limit left %s with %" PRId64 " rows, against the %" PRId64
                    " of %s; with more time it might win",
                    name_of(cmp, c), card->n_rows, best->n_rows, name_of(cmp, contest->best));
        else if (card->n_unconverged > 0)
            hr_warn(ctx, HR_WARN_CONVERGENCE,
                    "%" PRId64 " of %" PRId64 " fits of %s did not converge", card->n_unconverged,
                    card->n_scored, name_of(cmp, c));
    }
    if (hr_card_is_complete(best) &&
        contest->ranks[cmp->n_learners] <= contest->ranks[contest->best])
        hr_warn(ctx, HR_WARN_DATA, "no learner beats the baseline, which looks at no column");
    return HR_OK;
}

static hr_status report(hr_context *ctx, const comparison *cmp, hr_arrays *results) {
    const int64_t n = cmp->contest.candidates.n;
    hr_status status = HR_OK;
    hr_strings names = {0};
    double *seconds = NULL;
    double *bytes = NULL;
    HR_TRY(hr_contest_report(ctx, &cmp->contest, results));
    HR_TRY(hr_arrays_add(ctx, results, "fit_seconds", HR_F64, HR_VECTOR(n), &seconds));
    HR_TRY(hr_arrays_add(ctx, results, "model_bytes", HR_F64, HR_VECTOR(n), &bytes));
    for (int64_t c = 0; c < n; c++) {
        const hr_card *card = &cmp->contest.cards[c];
        const bool has_models = c < cmp->n_learners && card->n_scored > 0 && !card->failure;
        seconds[c] = has_models ? card->fit_seconds / (double)card->n_scored : NAN;
        bytes[c] = has_models ? round((double)card->model_bytes / (double)card->n_scored) : NAN;
        HR_TRY(hr_strings_add(ctx, &names, name_of(cmp, c)));
    }
    status = hr_arrays_put_strings(ctx, results, "learners", &names);
done:
    hr_strings_clear(&names);
    return status;
}

static hr_status train_best(hr_context *ctx, const comparison *cmp, hr_model **best) {
    const hr_contest *contest = &cmp->contest;
    const hr_data *data = contest->problem.data;
    const hr_options *options = contest->candidates.items[contest->best];
    const double share = hr_ladder_last_share(contest, contest->best, cmp->shares[contest->best],
                                              hr_deadline(ctx) - hr_now());
    if (hr_samples_count(cmp->levels, contest->problem.n_rows, share) == contest->problem.n_rows)
        return hr_train(ctx, options, data, best);
    hr_status status = HR_OK;
    int64_t *rows = NULL;
    hr_data *sample = NULL;
    int64_t n = 0;
    HR_TRY(HR_ALLOC(ctx, &rows, contest->problem.n_rows));
    for (int64_t row = 0; row < contest->problem.n_rows; row++)
        if (cmp->levels[row] < share) rows[n++] = row;
    hr_warn(ctx, HR_WARN_CONVERGENCE,
            "the best model, %s, is trained on a sample of %" PRId64 " of the %" PRId64 " rows",
            name_of(cmp, contest->best), n, contest->problem.n_rows);
    HR_TRY(hr_data_view(ctx, data, rows, n, &sample));
    status = hr_train(ctx, options, sample, best);
done:
    hr_data_free(sample);
    hr_free(ctx, rows);
    return status;
}

static hr_status run_all(hr_context *ctx, comparison *cmp) {
    hr_contest *contest = &cmp->contest;
    const hr_problem *problem = &contest->problem;
    hr_card *baseline = &contest->cards[cmp->n_learners];
    HR_CHECK(hr_memory_charge(ctx, hr_data_owned_bytes(problem->data)));
    HR_CHECK(hr_card_open(ctx, problem, contest->splits.n, problem->n_rows, false, baseline));
    HR_CHECK(hr_baseline_score(ctx, contest, baseline));
    contest->fates[cmp->n_learners] = HR_SCORED;
    return hr_ladder_climb(ctx, contest, cmp->n_learners, cmp->levels, cmp->shares);
}

static hr_status hold(hr_context *ctx, comparison *cmp, hr_arrays *results, hr_model **best) {
    /* One learner may take nearly all the time, and its last fit is like one more split. */
    const double n_splits = (double)cmp->contest.splits.n;
    const double share = best ? n_splits / (n_splits + 1.0) : 1.0;
    const double now = hr_now();
    hr_phase outer = hr_phase_begin(ctx, 0.0, share, now + share * (hr_deadline(ctx) - now));
    hr_status status = run_all(ctx, cmp);
    hr_phase_end(ctx, outer);
    HR_CHECK(status);
    HR_CHECK(rank(ctx, cmp));
    HR_CHECK(review(ctx, cmp));
    HR_CHECK(report(ctx, cmp, results));
    if (!best) return HR_OK;
    outer = hr_phase_begin(ctx, share, 1.0, INFINITY);
    status = train_best(ctx, cmp, best);
    hr_phase_end(ctx, outer);
    return status;
}

hr_status hr_compare(hr_context *ctx, const hr_search *search, const char *task,
                     const hr_data *data, hr_arrays **results, hr_model **best) {
    HR_REQUIRE(ctx, data && results);
    *results = NULL;
    if (best) *best = NULL;
    if (search && (search->axes.n > 0 || search->candidates.n > 0))
        return hr_fail(ctx, HR_ERR_ARGUMENT,
                       "a comparison is of the learners' defaults; axes and candidates are for "
                       "hr_tune()");
    hr_enter(ctx);
    hr_status status = HR_OK;
    hr_search *usual = NULL;
    hr_arrays *made = NULL;
    comparison cmp = {.contest.weighs_models = true};
    if (!search) HR_TRY(hr_search_new(ctx, NULL, &usual));
    cmp.contest.search = search ? search : usual;
    HR_TRY(open_comparison(ctx, task, data, &cmp));
    HR_TRY(hr_arrays_new(ctx, &made));
    HR_TRY(hold(ctx, &cmp, made, best));
    *results = made;
    made = NULL;
done:
    hr_arrays_free(made);
    hr_free(ctx, cmp.levels);
    hr_free(ctx, cmp.shares);
    hr_contest_clear(ctx, &cmp.contest);
    hr_search_free(usual);
    return hr_leave(ctx, status);
}
