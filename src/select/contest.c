/* The rounds of a search. Narrowing is successive halving (Jamieson and Talwalkar, 2016): the best
 * third of the candidates go on from each sample to one of four times the rows. */
#include "select/contest.h"

#include <math.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "select/grid.h"
#include "select/samples.h"

enum {
    CUT = 3,
    GROWTH = 4,
    FINALISTS = 2,
    LARGE_ROWS = 50000,
    LEAST_AUTO_ROWS = 3000, /* In a sample: fewer tell candidates apart too poorly. */
    LEAST_ASKED_ROWS = 100
};

typedef struct run {
    hr_contest *contest;
    hr_round round;
    bool fit_follows;
    double *levels; /* Of the rows, if there are samples. */
    int64_t *ranked;
} run;

static int64_t count_survivors(int64_t n) { return hr_max(FINALISTS, hr_ceil_div(n, CUT)); }

static int64_t count_samples(const hr_contest *contest) {
    const hr_option_value *narrow = &contest->search->settings->values[HR_SEARCH_NARROW];
    const hr_problem *problem = &contest->problem;
    const bool is_auto = narrow->word != HR_NO_WORD;
    if (is_auto ? problem->n_rows <= LARGE_ROWS : narrow->number == 0.0) return 0;
    const int64_t least = hr_max(is_auto ? LEAST_AUTO_ROWS : LEAST_ASKED_ROWS,
                                 HR_LEAST_CLASS_ROWS * problem->labels.classes.names.n);
    int64_t n_samples = 0;
    int64_t n_rows = problem->n_rows / GROWTH;
    for (int64_t n = contest->candidates.n; n > FINALISTS && n_rows >= least; n_samples++) {
        n = count_survivors(n);
        n_rows /= GROWTH;
    }
    return n_samples;
}

/* The deadline for trials. If the k splits of a candidate fit in k / (k + 2) of the time, the rest
 * holds its fit on all rows. Many splits keep more, as the best may be known from a sample only. */
static double safe_deadline(hr_context *ctx, const run *r) {
    const double deadline = hr_deadline(ctx);
    const double kept = fmax(0.2, 2.0 / (double)(r->contest->splits.n + 2));
    return r->fit_follows && isfinite(deadline) ? deadline - kept * (deadline - hr_now())
                                                : deadline;
}

/* A later one, once it is known how long the slowest that may win takes. The margin is for a cost
 * that is quadratic in the rows, and for trials that a batch made faster than a lone fit. Half of
 * the time that `safe` kept stays kept, since a trial does not stop the moment it is told to. */
static double informed_deadline(hr_context *ctx, const run *r, double safe) {
    const hr_round *round = &r->round;
    const double growth =
        (double)r->contest->problem.n_rows / (double)round->splits->items[0].n_train;
    double pace = 0.0;
    for (int64_t i = 0; i < round->n_entrants; i++)
        pace = fmax(pace, hr_card_pace(&round->cards[round->entrants[i]]));
    if (pace == 0.0) return safe;
    return fmin(hr_deadline(ctx) - 4.0 * pace * growth * growth, (safe + hr_deadline(ctx)) / 2);
}

static hr_status open_cards(hr_context *ctx, const run *r, int64_t n_rows, bool out_of_fold) {
    for (int64_t i = 0; i < r->round.n_entrants; i++)
        HR_CHECK(hr_card_open(ctx, &r->contest->problem, r->contest->splits.n, n_rows, out_of_fold,
                              &r->round.cards[r->round.entrants[i]]));
    return HR_OK;
}

/* A card that time cut short does not replace a complete one from a smaller sample. */
static void file_cards(hr_context *ctx, const run *r) {
    hr_contest *contest = r->contest;
    for (int64_t i = 0; i < r->round.n_entrants; i++) {
        const int64_t c = r->round.entrants[i];
        hr_card *fresh = &r->round.cards[c];
        hr_card *old = &contest->cards[c];
        const bool is_pending = hr_card_is_pending(fresh);
        contest->fates[c] = is_pending ? HR_OUT_OF_TIME : fresh->failure ? HR_FAILED : HR_SCORED;
        if (!is_pending || (fresh->n_scored > 0 && !hr_card_is_complete(old))) {
            hr_card_clear(ctx, old);
            *old = *fresh;
            *fresh = (hr_card){0};
        }
        hr_card_clear(ctx, fresh);
    }
}

/* One that failed goes on as well, since the sample may be to blame. */
static hr_status drop_worse(hr_context *ctx, run *r) {
    hr_contest *contest = r->contest;
    hr_round *round = &r->round;
    const int64_t n = round->n_entrants;
    memcpy(r->ranked, round->entrants, n * sizeof *r->ranked);
    HR_CHECK(hr_cards_rank(ctx, contest->cards, contest->scoring.metrics[0], r->ranked, n, NULL));
    for (int64_t i = 0; i < n; i++) contest->ranks[r->ranked[i]] = i + 1;
    round->n_entrants = 0;
    for (int64_t i = 0; i < n; i++) {
        const int64_t c = round->entrants[i];
        if (contest->ranks[c] <= count_survivors(n) || contest->fates[c] == HR_FAILED)
            round->entrants[round->n_entrants++] = c;
        else if (contest->fates[c] == HR_SCORED) contest->fates[c] = HR_DROPPED;
    }
    return HR_OK;
}

static hr_status run_between(hr_context *ctx, const run *r, double from, double to,
                             double deadline) {
    const hr_phase outer = hr_phase_begin(ctx, from, to, deadline);
    const hr_status status = hr_round_share(ctx, &r->round, deadline);
    hr_phase_end(ctx, outer);
    return status;
}

/* Round `i` of `n_samples`, which may take half the time that is left. */
static hr_status hold_sample_round(hr_context *ctx, run *r, int64_t i, int64_t n_samples,
                                   double deadline) {
    const double share = pow(GROWTH, (double)(i - n_samples));
    const double part = 1.0 / (double)(n_samples + 1);
    hr_status status = HR_OK;
    hr_splits splits = {0};
    const int64_t n_rows = hr_samples_count(r->levels, r->contest->problem.n_rows, share);
    r->round.splits = &splits;
    HR_TRY(hr_samples_cut(ctx, &r->contest->splits, r->levels, share, share, &splits));
    HR_TRY(open_cards(ctx, r, n_rows, false));
    HR_TRY(
        run_between(ctx, r, (double)i * part, (double)(i + 1) * part, (hr_now() + deadline) / 2));
    file_cards(ctx, r);
    status = drop_worse(ctx, r);
done:
    r->round.splits = &r->contest->splits;
    hr_splits_clear(ctx, &splits);
    return status;
}

static hr_status hold_rounds(hr_context *ctx, run *r) {
    const hr_contest *contest = r->contest;
    const hr_problem *problem = &contest->problem;
    const uint64_t seed = (uint64_t)contest->search->settings->values[HR_SEARCH_SEED].number;
    const int64_t n_samples = count_samples(contest);
    const double deadline = safe_deadline(ctx, r);
    if (n_samples > 0) {
        HR_CHECK(HR_ALLOC(ctx, &r->levels, problem->n_rows));
        HR_CHECK(hr_samples_draw(ctx, problem, seed, HR_LEAST_CLASS_ROWS, r->levels));
    }
    for (int64_t i = 0; i < n_samples; i++)
        HR_CHECK(hold_sample_round(ctx, r, i, n_samples, deadline));

    const double from = (double)n_samples / (double)(n_samples + 1);
    HR_CHECK(open_cards(ctx, r, problem->n_rows, contest->row_split != NULL));
    HR_CHECK(run_between(ctx, r, from, 1.0, deadline));
    HR_CHECK(run_between(ctx, r, from, 1.0, informed_deadline(ctx, r, deadline)));
    file_cards(ctx, r);
    return HR_OK;
}

hr_status hr_contest_run(hr_context *ctx, hr_contest *contest, bool fit_follows) {
    const int64_t n = contest->candidates.n;
    /* A default search is laid around a likely candidate. If time may run out, that goes first. */
    const hr_axes *centred = isfinite(hr_deadline(ctx)) ? &contest->defaults : NULL;
    hr_status status = HR_OK;
    run r = {.contest = contest,
             .round = {.contest = contest, .splits = &contest->splits, .n_entrants = n},
             .fit_follows = fit_follows};
    HR_TRY(HR_ALLOC_ZERO(ctx, &r.round.cards, n));
    HR_TRY(HR_ALLOC(ctx, &r.round.entrants, n));
    HR_TRY(HR_ALLOC(ctx, &r.ranked, n));
    HR_TRY(hr_grid_order(ctx, &contest->candidates, centred, r.round.entrants));
    const int64_t leader = r.round.entrants[0];
    HR_TRY(hold_rounds(ctx, &r));
    for (int64_t c = 0; c < n; c++) r.ranked[c] = c;
    HR_TRY(hr_cards_rank(ctx, contest->cards, contest->scoring.metrics[0], r.ranked, n,
                         contest->ranks));
    contest->best = r.ranked[0];
    if (contest->cards[contest->best].n_scored == 0 && contest->fates[leader] != HR_FAILED)
        contest->best = leader;
done:
    for (int64_t c = 0; r.round.cards && c < n; c++) hr_card_clear(ctx, &r.round.cards[c]);
    hr_free(ctx, r.levels);
    hr_free(ctx, r.ranked);
    hr_free(ctx, r.round.entrants);
    hr_free(ctx, r.round.cards);
    return status;
}
