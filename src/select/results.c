/* The results of a search, as named arrays. */
#include <math.h>

#include "core/arrays.h"
#include "model/model.h"
#include "select/contest.h"

/* Those of "auto" are without log_loss where there are no probabilities. */
static hr_scoring list_metrics(const hr_contest *contest) {
    const hr_scoring *all = &contest->scoring;
    const bool drops = all->is_auto && contest->cards[contest->best].lacks_probabilities;
    hr_scoring shown = {.n = 0};
    for (int64_t i = 0; i < all->n; i++)
        if (!drops || all->metrics[i] != HR_LOG_LOSS) shown.metrics[shown.n++] = all->metrics[i];
    return shown;
}

static hr_status add_metrics(hr_context *ctx, const hr_scoring *shown, hr_arrays *results) {
    hr_status status = HR_OK;
    hr_strings names = {0};
    int64_t directions[HR_N_METRICS];
    for (int64_t m = 0; m < shown->n; m++) {
        HR_TRY(hr_strings_add(ctx, &names, hr_metric_name(shown->metrics[m])));
        directions[m] = hr_metric_direction(shown->metrics[m]);
    }
    HR_TRY(hr_arrays_put_strings(ctx, results, "metrics", &names));
    status = hr_arrays_put(ctx, results, "direction", HR_I64, HR_VECTOR(shown->n), directions);
done:
    hr_strings_clear(&names);
    return status;
}

static hr_status add_splits(hr_context *ctx, const hr_contest *contest, const hr_scoring *shown,
                            hr_arrays *results) {
    const int64_t n = contest->candidates.n;
    const int64_t n_splits = contest->splits.n;
    double *scores = NULL;
    double *seconds = NULL;
    HR_CHECK(hr_arrays_add(ctx, results, "scores", HR_F64, (hr_shape){3, {n, n_splits, shown->n}},
                           &scores));
    HR_CHECK(hr_arrays_add(ctx, results, "seconds", HR_F64, HR_MATRIX(n, n_splits), &seconds));
    for (int64_t i = 0; i < n * n_splits; i++) {
        const hr_card *card = &contest->cards[i / n_splits];
        const int64_t s = i % n_splits;
        *seconds++ = card->n_scored > 0 ? card->seconds[s] : NAN;
        for (int64_t m = 0; m < shown->n; m++)
            *scores++ =
                card->n_scored > 0 ? card->scores[s * HR_N_METRICS + shown->metrics[m]] : NAN;
    }
    return HR_OK;
}

static hr_status add_summaries(hr_context *ctx, const hr_contest *contest, const hr_scoring *shown,
                               hr_arrays *results) {
    const int64_t n = contest->candidates.n;
    double *mean = NULL;
    double *std = NULL;
    int64_t *n_rows = NULL;
    int64_t *n_unconverged = NULL;
    HR_CHECK(hr_arrays_add(ctx, results, "mean", HR_F64, HR_MATRIX(n, shown->n), &mean));
    HR_CHECK(hr_arrays_add(ctx, results, "std", HR_F64, HR_MATRIX(n, shown->n), &std));
    HR_CHECK(hr_arrays_add(ctx, results, "n_rows", HR_I64, HR_VECTOR(n), &n_rows));
    HR_CHECK(hr_arrays_add(ctx, results, "n_unconverged", HR_I64, HR_VECTOR(n), &n_unconverged));
    for (int64_t c = 0; c < n; c++) {
        const hr_card *card = &contest->cards[c];
        n_rows[c] = card->n_scored > 0 ? card->n_rows : 0;
        n_unconverged[c] = card->n_unconverged;
        for (int64_t m = 0; m < shown->n; m++) {
            const hr_score_summary summary = hr_card_summarise(card, shown->metrics[m]);
            *mean++ = summary.mean;
            *std++ = summary.std;
        }
    }
    return HR_OK;
}

static hr_status add_candidates(hr_context *ctx, const hr_contest *contest, hr_arrays *results) {
    static const char *const fates[] = {[HR_SCORED] = "scored",
                                        [HR_SAMPLED] = "sampled",
                                        [HR_DROPPED] = "dropped",
                                        [HR_FAILED] = "failed",
                                        [HR_OUT_OF_TIME] = "out_of_time"};
    hr_status status = HR_OK;
    hr_strings values = {0};
    hr_strings states = {0};
    hr_strings messages = {0};
    for (int64_t c = 0; c < contest->candidates.n; c++) {
        const hr_options *options = contest->candidates.items[c];
        const hr_fate fate = contest->fates[c];
        for (int64_t i = 0; i < contest->varied.n; i++)
            HR_TRY(hr_strings_add(ctx, &values,
                                  hr_options_get(options, hr_strings_at(&contest->varied, i))));
        HR_TRY(hr_strings_add(ctx, &states, fates[fate]));
        HR_TRY(hr_strings_add(ctx, &messages, fate == HR_FAILED ? contest->cards[c].message : ""));
    }
    HR_TRY(hr_arrays_put_strings(ctx, results, "options", &contest->varied));
    HR_TRY(hr_arrays_put_strings(ctx, results, "values", &values));
    HR_TRY(hr_arrays_put_strings(ctx, results, "state", &states));
    HR_TRY(hr_arrays_put_strings(ctx, results, "messages", &messages));
done:
    hr_strings_clear(&messages);
    hr_strings_clear(&states);
    hr_strings_clear(&values);
    return status;
}

static hr_status add_out_of_fold(hr_context *ctx, const hr_contest *contest, hr_arrays *results) {
    const hr_problem *problem = &contest->problem;
    const hr_labels *labels = &problem->labels;
    const int64_t n_rows = problem->n_rows;
    const int64_t n_classes = labels->classes.names.n;
    hr_status status = HR_OK;
    hr_card blank = {0}; /* For one that ran out of time before it came to all the rows. */
    const hr_card *card = &contest->cards[contest->best];
    if (!card->predictions) {
        HR_TRY(hr_card_open(ctx, problem, 0, 0, true, &blank));
        card = &blank;
    }
    HR_TRY(hr_arrays_put(ctx, results, "row_split", HR_I64, HR_VECTOR(n_rows), contest->row_split));
    HR_TRY(hr_arrays_put(ctx, results, "predictions", HR_F64, HR_MATRIX(n_rows, problem->n_outputs),
                         card->predictions));
    if (n_classes > 0 && card->n_scored > 0 && !card->lacks_probabilities)
        HR_TRY(hr_arrays_put(ctx, results, "probabilities", HR_F64, HR_MATRIX(n_rows, n_classes),
                             card->probabilities));
    if (problem->task != HR_TASK_CLASSIFY) goto done;
    HR_TRY(hr_arrays_put_strings(ctx, results, "classes", &labels->classes.names));
    HR_TRY(hr_arrays_put(ctx, results, "class_starts", HR_I64, HR_VECTOR(problem->n_outputs + 1),
                         labels->class_starts));
done:
    hr_card_clear(ctx, &blank);
    return status;
}

hr_status hr_contest_report(hr_context *ctx, const hr_contest *contest, hr_arrays *results) {
    const hr_scoring shown = list_metrics(contest);
    HR_CHECK(hr_arrays_put_text(ctx, results, "task", hr_task_name(contest->problem.task)));
    HR_CHECK(hr_arrays_put_text(ctx, results, "split", contest->split_kind));
    HR_CHECK(add_metrics(ctx, &shown, results));
    HR_CHECK(add_candidates(ctx, contest, results));
    HR_CHECK(add_splits(ctx, contest, &shown, results));
    HR_CHECK(add_summaries(ctx, contest, &shown, results));
    HR_CHECK(hr_arrays_put(ctx, results, "rank", HR_I64, HR_VECTOR(contest->candidates.n),
                           contest->ranks));
    HR_CHECK(hr_arrays_put(ctx, results, "best", HR_I64, HR_SCALAR, &contest->best));
    return contest->row_split ? add_out_of_fold(ctx, contest, results) : HR_OK;
}
