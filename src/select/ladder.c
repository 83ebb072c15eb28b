/* Without a deadline each learner runs once. With one, each is first timed on a small sample. Then
 * the one that was cheapest moves to the largest sample that should fit in its part of the time
 * left, and so on, so what the fast learners do not need goes to the slow ones. When a part is too
 * small for any step, the learner with the worst score leaves its own to the others. */
#include "select/ladder.h"

#include <math.h>

#include "core/context.h"
#include "core/memory.h"
#include "select/samples.h"
#include "svm/svm.h"

enum {
    FIRST_ROWS = 1000,
    MOST_GROWTH = 16,         /* In one step: a time says little about a far larger sample. */
    UNTIMED_SVM_ROWS = 50000, /* Its time is quadratic, and nothing else would bound it. */
};

static const double LEAST_GROWTH = 1.5; /* That is worth another run. */
static const double MARGIN = 0.7;       /* The part of its time that a step is planned to fill. */

typedef struct climber {
    double share, seconds; /* Of its last run; zeros before the first. */
    bool is_done;
} climber;

typedef struct ladder {
    hr_contest *contest;
    const double *levels;
    double *shares;
    climber *climbers;
    int64_t n;
} ladder;

static bool is_quadratic(const hr_contest *contest, int64_t c) {
    return contest->candidates.items[c]->table == hr_svm_learner.options;
}

/* How long a run should take on `growth` times the rows of the last. Its test rows stay, and cost
 * in proportion to an SVM's support vectors, but little more in larger trees. */
static double foresee(const ladder *l, int64_t c, double growth) {
    const climber *last = &l->climbers[c];
    const double fitting = l->contest->cards[c].fit_seconds;
    const double testing = last->seconds - fitting;
    if (is_quadratic(l->contest, c)) return (fitting * growth + testing) * growth;
    return fitting * growth + testing * pow(growth, 0.25);
}

static double share_of(const ladder *l, int64_t n_rows) {
    return fmin(1.0, (double)n_rows / (double)l->contest->problem.n_rows);
}

/* The share for a run that may take so many seconds, or 0 if none is worth making. */
static double next_share(const ladder *l, int64_t c, double seconds) {
    const climber *last = &l->climbers[c];
    if (isinf(seconds)) return is_quadratic(l->contest, c) ? share_of(l, UNTIMED_SVM_ROWS) : 1.0;
    if (last->share == 0.0) {
        const double first = share_of(l, FIRST_ROWS);
        return first * LEAST_GROWTH >= 1.0 ? 1.0 : first;
    }
    const double missing = 1.0 / last->share;
    if (missing <= 2 * MOST_GROWTH && foresee(l, c, missing) <= MARGIN * seconds) return 1.0;
    double growth = fmin(missing, MOST_GROWTH);
    while (growth >= LEAST_GROWTH && foresee(l, c, growth) > MARGIN * seconds) growth *= 0.95;
    if (growth >= LEAST_GROWTH) return last->share * growth;
    /* The time of the first sample may be all overhead, as on a busy machine. Only a run can tell.
     */
    const bool is_first = last->share == share_of(l, FIRST_ROWS);
    return is_first && last->seconds < seconds && !is_quadratic(l->contest, c)
               ? fmin(1.0, last->share * MOST_GROWTH / 2)
               : 0.0;
}

static hr_status run_on_sample(hr_context *ctx, const ladder *l, int64_t c, double share,
                               hr_card *card) {
    hr_contest *contest = l->contest;
    hr_status status = HR_OK;
    hr_splits splits = {0};
    const int64_t n_rows = hr_samples_count(l->levels, contest->problem.n_rows, share);
    const hr_round round = {.contest = contest, .splits = &splits, .cards = contest->cards};
    HR_TRY(hr_samples_cut(ctx, &contest->splits, l->levels, share, 1.0, &splits));
    HR_TRY(hr_card_open(ctx, &contest->problem, splits.n, n_rows, contest->row_split, card));
    status = hr_round_try(ctx, &round, &c, 1, hr_deadline(ctx));
    /* One learner's want of memory need not end the comparison. */
    if (status == HR_ERR_MEMORY) status = hr_card_fail(ctx, card, 0, status);
done:
    hr_splits_clear(ctx, &splits);
    return status;
}

/* A run that lacked time or memory does not replace a complete one on fewer rows. */
static hr_status step(hr_context *ctx, ladder *l, int64_t c, double share) {
    hr_card *card = &l->contest->cards[c];
    hr_card earlier = *card;
    *card = (hr_card){0};
    const double started = hr_now();
    const hr_status status = run_on_sample(ctx, l, c, share, card);
    const bool fell_short = hr_card_is_pending(card) || card->failure == HR_ERR_MEMORY;
    const bool is_done = fell_short || share == 1.0 || isinf(hr_deadline(ctx));
    l->climbers[c] = (climber){share, hr_now() - started, is_done};
    if (fell_short && hr_card_is_complete(&earlier)) {
        hr_card_clear(ctx, card);
        *card = earlier;
    } else {
        hr_card_clear(ctx, &earlier);
        l->shares[c] = share;
    }
    return status;
}

/* Counts those that may still climb, and finds the cheapest. */
static int64_t find_next(const ladder *l, int64_t *next) {
    int64_t n_left = 0;
    for (int64_t c = 0; c < l->n; c++) {
        if (l->climbers[c].is_done) continue;
        if (n_left++ == 0 || l->climbers[c].seconds < l->climbers[*next].seconds) *next = c;
    }
    return n_left;
}

/* Of those that may still climb. One that failed is worse than any. */
static int64_t find_worst(const ladder *l) {
    const hr_metric metric = l->contest->scoring.metrics[0];
    int64_t worst = 0;
    double least = INFINITY;
    for (int64_t c = 0; c < l->n; c++) {
        if (l->climbers[c].is_done) continue;
        const double merit =
            hr_card_summarise(&l->contest->cards[c], metric).mean * hr_metric_direction(metric);
        if (isnan(merit)) return c;
        if (merit <= least) {
            least = merit;
            worst = c;
        }
    }
    return worst;
}

static hr_status climb(hr_context *ctx, ladder *l) {
    double reached = 0.0; /* Of the progress. */
    for (int64_t c = 0, n_left; (n_left = find_next(l, &c)) > 0 && hr_now() < hr_deadline(ctx);) {
        const double now = hr_now();
        const double seconds = (hr_deadline(ctx) - now) / (double)n_left;
        const double share = next_share(l, c, seconds);
        if (share == 0.0) {
            l->climbers[find_worst(l)].is_done = true;
            continue;
        }
        const double from = reached;
        reached += (1.0 - reached) * share / (double)n_left;
        const hr_phase outer = hr_phase_begin(ctx, from, reached, now + seconds);
        const hr_status status = step(ctx, l, c, share);
        hr_phase_end(ctx, outer);
        HR_CHECK(status);
    }
    return HR_OK;
}

static hr_fate fate_of(const hr_card *card, int64_t n_rows) {
    if (card->failure != HR_OK) return HR_FAILED;
    if (!hr_card_is_complete(card)) return HR_OUT_OF_TIME;
    return card->n_rows < n_rows ? HR_SAMPLED : HR_SCORED;
}

hr_status hr_ladder_climb(hr_context *ctx, hr_contest *contest, int64_t n_learners,
                          const double *levels, double *shares) {
    ladder l = {.contest = contest, .levels = levels, .shares = shares, .n = n_learners};
    HR_CHECK(HR_ALLOC(ctx, &l.climbers, n_learners));
    for (int64_t c = 0; c < n_learners; c++) {
        l.climbers[c] = (climber){.is_done = contest->cards[c].failure != HR_OK};
        shares[c] = 0.0;
    }
    const hr_status status = climb(ctx, &l);
    for (int64_t c = 0; c < n_learners; c++)
        contest->fates[c] = fate_of(&contest->cards[c], contest->problem.n_rows);
    hr_free(ctx, l.climbers);
    return status;
}

double hr_ladder_last_share(const hr_contest *contest, int64_t c, double share, double seconds) {
    if (isinf(seconds)) return share;
    const hr_card *card = &contest->cards[c];
    const double took = card->fit_seconds / (double)card->n_scored;
    double trained = 0.0; /* The mean part of a sample that a split trains on. */
    for (int64_t s = 0; s < contest->splits.n; s++)
        trained += (double)contest->splits.items[s].n_train;
    trained /= (double)contest->splits.n * (double)contest->problem.n_rows;
    const double room = MARGIN * fmax(seconds, 0.0) / took;
    const double growth = is_quadratic(contest, c) ? sqrt(room) : room;
    return fmin(1.0, share * fmax(1.0, trained * growth));
}
