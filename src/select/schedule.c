/* Sharing out the time of a round. Without a deadline it is one batch. With one, batches run in
 * slices of the time left. The candidate that a slice ends on goes to the back of the queue unless
 * it is soon done, keeps its finished splits, and gets a longer slice when it returns. */
#include <math.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "select/contest.h"

enum { SLICES = 4 };

typedef struct queue {
    const hr_round *round;
    int64_t *waiting, n_waiting;
    int64_t *batch, widest;
    double *too_short; /* For each candidate, the longest slice in which it finished nothing. */
    int64_t n_put_back;
} queue;

static int64_t count_settled(const hr_round *round) {
    int64_t n = 0;
    for (int64_t i = 0; i < round->n_entrants; i++) {
        const hr_card *card = &round->cards[round->entrants[i]];
        n += hr_card_is_pending(card) ? card->n_scored : card->n_splits;
    }
    return n;
}

static bool lack_the_same(const hr_card *a, const hr_card *b) {
    for (int64_t s = 0; s < a->n_splits; s++)
        if (!isnan(a->seconds[s]) != !isnan(b->seconds[s])) return false;
    return true;
}

/* The first in the queue, with those that can share its batch. */
static int64_t fill_batch(const queue *q) {
    const hr_card *cards = q->round->cards;
    int64_t n = 0;
    for (int64_t i = 0; i < q->n_waiting && n < q->widest; i++)
        if (lack_the_same(&cards[q->waiting[0]], &cards[q->waiting[i]]))
            q->batch[n++] = q->waiting[i];
    return n;
}

/* Long enough for a trial like the slowest so far. */
static double choose_slice(const queue *q, double left) {
    const hr_round *round = q->round;
    double slice =
        fmax(left / (double)hr_min(SLICES, q->n_waiting), 2 * q->too_short[q->waiting[0]]);
    for (int64_t i = 0; i < round->n_entrants; i++) {
        const hr_card *card = &round->cards[round->entrants[i]];
        if (hr_card_is_complete(card) || round->entrants[i] == q->waiting[0])
            slice = fmax(slice, 2 * hr_card_pace(card));
    }
    return fmin(slice, left);
}

/* Where none is done and another has proved slow too, it is better to finish one than none. */
static bool is_soon_done(const queue *q, const hr_card *card, double left) {
    const bool all_slow = q->n_put_back > 0 && q->n_waiting == q->round->n_entrants;
    const double needed = hr_card_pace(card) * (double)(card->n_splits - card->n_scored);
    return card->n_scored > 0 && needed < (all_slow ? left : left / 2);
}

static void drop_settled(queue *q) {
    int64_t n = 0;
    for (int64_t i = 0; i < q->n_waiting; i++)
        if (hr_card_is_pending(&q->round->cards[q->waiting[i]])) q->waiting[n++] = q->waiting[i];
    q->n_waiting = n;
}

static void put_back(queue *q) {
    const int64_t first = q->waiting[0];
    memmove(q->waiting, q->waiting + 1, (q->n_waiting - 1) * sizeof *q->waiting);
    q->waiting[q->n_waiting - 1] = first;
    q->n_put_back++;
}

static hr_status run_slice(hr_context *ctx, queue *q, double deadline) {
    const hr_round *round = q->round;
    const int64_t first = q->waiting[0];
    const hr_card *card = &round->cards[first];
    const int64_t n = fill_batch(q);
    const int64_t n_settled = count_settled(round);
    const int64_t n_tried = n * (card->n_splits - card->n_scored);
    const double n_trials = (double)(round->n_entrants * card->n_splits);
    const double now = hr_now();
    const double slice = choose_slice(q, deadline - now);

    const hr_phase outer = hr_phase_begin(ctx, (double)n_settled / n_trials,
                                          (double)(n_settled + n_tried) / n_trials, now + slice);
    const hr_status status = hr_round_try(ctx, round, q->batch, n, hr_deadline(ctx));
    hr_phase_end(ctx, outer);

    const bool is_stuck = count_settled(round) == n_settled;
    if (is_stuck) {
        q->too_short[first] = slice;
        /* A learner may work on a whole batch at once, and so have finished none of it. */
        q->widest = hr_ceil_div(n, SLICES);
    }
    drop_settled(q);
    if (q->n_waiting > 0 && q->waiting[0] == first &&
        (is_stuck || !is_soon_done(q, card, deadline - hr_now())))
        put_back(q);
    return status;
}

hr_status hr_round_run(hr_context *ctx, const hr_round *round, double deadline) {
    const int64_t n = round->n_entrants;
    hr_status status = HR_OK;
    queue q = {.round = round, .n_waiting = n, .widest = n};
    HR_TRY(HR_ALLOC(ctx, &q.waiting, n));
    HR_TRY(HR_ALLOC(ctx, &q.batch, n));
    HR_TRY(HR_ALLOC_ZERO(ctx, &q.too_short, round->contest->candidates.n));
    memcpy(q.waiting, round->entrants, n * sizeof *q.waiting);
    drop_settled(&q);
    while (q.n_waiting > 0 && hr_now() < deadline) HR_TRY(run_slice(ctx, &q, deadline));
done:
    hr_free(ctx, q.too_short);
    hr_free(ctx, q.batch);
    hr_free(ctx, q.waiting);
    return status;
}
