/* Who grows which tree, and when. */
#include "forest/queue.h"

#include <time.h>

#include "core/context.h"
#include "core/memory.h"
#include "forest/pace.h"
#include "forest/parcels.h"
#include "forest/trim.h"

enum { UNCLAIMED, OPEN, RESERVED, DONE };

/* A GPU claims at least one in so many of its rank's even share of the trees. */
enum { MOST_CLAIMS = 4 };

enum { WAKE_NANOSECONDS = 5000000, NANOSECONDS = 1000000000 };

/* How often a lead that is at work looks whether a vacant seat is needed. */
#define LOOK_SECONDS 1e-3

/* Past the deadline only the first tree is needed. */
static bool is_late(const hr_queue *q) { return isfinite(q->deadline) && hr_now() > q->deadline; }

/* Whether any seat has not failed, those on standby included or not. */
static bool has_survivor(const hr_queue *q, bool standby) {
    for (const hr_seat *s = q->seats; s < q->seats + q->n_seats; s++)
        if (s->failure == HR_OK && (standby || !s->standby)) return true;
    return false;
}

static bool may_claim(const hr_queue *q) { return q->tasks.n_gone < q->tasks.n_tasks; }

static bool is_over(const hr_queue *q) {
    const int first = q->tickets[0].state;
    return !has_survivor(q, true) || q->hopeless != HR_OK ||
           (q->n_done == q->n_claimed && !may_claim(q)) ||
           ((first == DONE || first == UNCLAIMED) && is_late(q));
}

static bool is_caller(const hr_queue *q) { return pthread_equal(pthread_self(), q->caller); }

static void report_progress(const hr_queue *q) {
    const int64_t n_settled = q->tasks.n_gone - (q->n_claimed - q->n_done);
    if (is_caller(q))
        hr_set_progress(q->ctx, "training", (double)n_settled / (double)q->grove->n_trees);
}

/* ---- Taking ---- */

/* Claims up to `most` more trees: at least one, unless none is left that the grove lacks. */
static void claim(hr_queue *q, int64_t most) {
    const int64_t share = hr_ceil_div(q->tasks.n_tasks, (int64_t)MOST_CLAIMS * q->tasks.n_takers);
    int64_t n = 0;
    while (n == 0 && may_claim(q) && q->hopeless == HR_OK) {
        hr_span taken = {0};
        q->hopeless = hr_tasks_take(q->ctx, &q->tasks, hr_min(most, share), most, &taken);
        for (int64_t i = taken.first; i < taken.last; i++) {
            if (hr_grove_has(q->grove, i)) continue;
            q->tickets[i].state = OPEN;
            n++;
        }
    }
    q->n_claimed += n;
    q->n_open += n;
    q->n_unheld += n;
}

/* Lists up to `most` trees for the seat: unheld ones from the front, then others from the back. */
static int64_t offer(const hr_seat *seat, int64_t most, int64_t *positions) {
    const hr_queue *q = seat->queue;
    const int64_t end = is_late(q) ? 1 : q->grove->n_trees;
    int64_t n = 0;
    for (int64_t i = q->next_unheld; i < end && n < most; i++)
        if (q->tickets[i].state == OPEN && !q->tickets[i].holders) positions[n++] = i;
    const uint64_t spared = hr_seat_bit(seat) | hr_pace_trusted(seat);
    for (int64_t i = end - 1; i >= 0 && n < most; i--)
        if (q->tickets[i].holders && !(q->tickets[i].holders & spared)) positions[n++] = i;
    return n;
}

static bool may_start(const hr_seat *seat) {
    if (seat->failure != HR_OK || (seat->standby && has_survivor(seat->queue, false))) return false;
    int64_t position = 0;
    return !hr_pace_holds_back(seat) && (may_claim(seat->queue) || offer(seat, 1, &position) > 0);
}

static bool can_fill_seats(const hr_queue *q) { return is_caller(q) && q->vacant; }

/* A seat gets its thread only once there is work for it. Beside the lead's threads, which spin on
 * every core, even one that does nothing costs up to a millisecond. */
static void fill_seats(hr_queue *q) {
    if (!can_fill_seats(q)) return;
    q->looked_at = hr_now();
    uint64_t needed = 0;
    pthread_mutex_lock(&q->lock);
    for (const hr_seat *s = q->seats; s < q->seats + q->n_seats; s++)
        if (q->vacant & hr_seat_bit(s) && !is_over(q) && (hr_pace_comes_early(s) || may_start(s)))
            needed |= hr_seat_bit(s);
    pthread_mutex_unlock(&q->lock);
    q->vacant &= ~needed;
    for (hr_seat *s = q->seats; s < q->seats + q->n_seats; s++) {
        const hr_status status =
            needed & hr_seat_bit(s) ? q->usher.start(q->usher.state, s) : HR_OK;
        if (status != HR_OK) hr_queue_leave(s, status);
    }
}

static void note_round(hr_seat *gpu, bool has_batch) {
    const double now = hr_now();
    if (gpu->taken_at > 0.0) gpu->round_seconds = now - gpu->taken_at;
    gpu->taken_at = has_batch ? now : 0.0;
    if (has_batch) gpu->heard_at = now;
    gpu->has_asked = true;
    gpu->delivering = false;
    hr_pace_share_host(gpu->queue);
    pthread_cond_broadcast(&gpu->queue->changed);
}

static int64_t take(hr_tree_queue *end, int64_t most, int64_t *numbers) {
    hr_seat *seat = (hr_seat *)end;
    hr_queue *q = seat->queue;
    pthread_mutex_lock(&q->lock);
    if (q->n_unheld < most && !is_late(q)) claim(q, most - q->n_unheld);
    const bool stopped = is_over(q) || seat->trim_failure != HR_OK;
    const int64_t n = stopped ? 0 : offer(seat, hr_min(most, hr_pace_batch(seat)), numbers);
    seat->n_held += n;
    for (int64_t i = 0; i < n; i++) {
        hr_ticket *ticket = &q->tickets[numbers[i]];
        if (!ticket->holders) q->next_unheld = numbers[i] + 1;
        q->n_unheld -= !ticket->holders;
        ticket->holders |= hr_seat_bit(seat);
        numbers[i] += q->first;
    }
    if (seat->is_gpu) note_round(seat, n > 0);
    report_progress(q);
    pthread_mutex_unlock(&q->lock);
    fill_seats(q);
    return n;
}

static bool wanted(const hr_tree_queue *end, int64_t number) {
    hr_queue *q = ((const hr_seat *)end)->queue;
    if (can_fill_seats(q) && hr_now() > q->looked_at + LOOK_SECONDS) fill_seats(q);
    return atomic_load_explicit(&q->tickets[number - q->first].state, memory_order_relaxed) ==
               OPEN &&
           (number == q->first || !is_late(q));
}

/* ---- Delivering ---- */

/* Interrupts the workers that have nothing to deliver. */
static void stop_the_rest(const hr_queue *q) {
    for (const hr_seat *s = q->seats; s < q->seats + q->n_seats; s++)
        if (s->working && s->n_reserved == 0) hr_context_interrupt(s->worker.ctx);
}

static hr_status reserve(hr_tree_queue *end, int64_t number, hr_tree *tree) {
    hr_seat *seat = (hr_seat *)end;
    hr_queue *q = seat->queue;
    hr_ticket *ticket = &q->tickets[number - q->first];
    pthread_mutex_lock(&q->lock);
    if (seat->is_gpu && !seat->delivering) {
        seat->delivering = true;
        seat->heard_at = hr_now();
        hr_pace_share_host(q);
    }
    const bool first = ticket->state == OPEN;
    if (first) {
        for (int i = 0; i < q->n_seats; i++)
            q->seats[i].n_held -= (ticket->holders & hr_seat_bit(&q->seats[i])) != 0;
        ticket->holders = 0;
        ticket->state = RESERVED;
        ticket->seat = hr_seat_index(seat);
        seat->n_reserved++;
        seat->n_unfilled += q->trimming && seat->is_gpu;
        if (--q->n_open == 0 && !may_claim(q)) stop_the_rest(q);
    }
    pthread_mutex_unlock(&q->lock);
    tree->covers = NULL;
    if (!first) return HR_OK;
    HR_CHECK(q->trimming ? hr_tree_alloc(seat->worker.ctx, q->grove->has_classes, tree)
                         : hr_grove_place(seat->worker.ctx, q->grove, tree));
    q->grove->trees[number - q->first] = *tree;
    return HR_OK;
}

static void mark_done(hr_seat *seat, hr_ticket *ticket) {
    hr_queue *q = seat->queue;
    const hr_status recorded =
        q->journal ? hr_parcel_record(q->ctx, q->grove, ticket - q->tickets, q->journal) : HR_OK;
    pthread_mutex_lock(&q->lock);
    if (recorded != HR_OK) q->hopeless = recorded;
    ticket->state = DONE;
    seat->n_reserved--;
    q->n_done++;
    report_progress(q);
    pthread_mutex_unlock(&q->lock);
}

/* A failure leaves the tree reserved, and ends the worker's shift as one of its own would. */
static void trim(hr_seat *seat, hr_ticket *ticket) {
    hr_queue *q = seat->queue;
    const int64_t position = ticket - q->tickets;
    hr_tree *stored = &q->grove->trees[position];
    hr_tree tree = *stored;
    const hr_status status =
        hr_forest_trim(seat->worker.ctx, q->trimming, q->first + position, q->grove, &tree);
    hr_tree_free(seat->worker.ctx, stored);
    if (status == HR_OK) {
        *stored = tree;
        mark_done(seat, ticket);
        return;
    }
    pthread_mutex_lock(&q->lock);
    seat->trim_failure = status;
    pthread_mutex_unlock(&q->lock);
    hr_context_interrupt(seat->worker.ctx);
}

/* A GPU grows trees faster than one thread prunes them, so all its threads prune a whole batch. */
static void trim_with_batch(hr_seat *seat, hr_ticket *ticket) {
    pthread_mutex_lock(&seat->queue->lock);
    const bool last = --seat->n_unfilled == 0;
    ticket->next_filled = seat->filled;
    seat->filled = last ? NULL : ticket;
    pthread_mutex_unlock(&seat->queue->lock);
    if (!last) return;
#pragma omp parallel num_threads(hr_threads(seat->worker.ctx))
#pragma omp single
    for (hr_ticket *next = ticket; next;) {
        hr_ticket *filled = next;
        next = filled->next_filled;
#pragma omp task firstprivate(filled)
        trim(seat, filled);
    }
}

static void finish(hr_tree_queue *end, int64_t number) {
    hr_seat *seat = (hr_seat *)end;
    hr_ticket *ticket = &seat->queue->tickets[number - seat->queue->first];
    if (!seat->queue->trimming) mark_done(seat, ticket);
    else if (seat->is_gpu) trim_with_batch(seat, ticket);
    else trim(seat, ticket);
}

/* ---- Coming and going ---- */

static void start(hr_seat *seat) {
    if (!seat->is_gpu) hr_branch_set_threads(seat->worker.ctx, hr_pace_cpu_threads(seat));
    seat->working = true;
    hr_branch_resume(seat->worker.ctx);
    hr_pace_share_host(seat->queue);
}

static void sleep_briefly(hr_queue *q) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += WAKE_NANOSECONDS;
    until.tv_sec += until.tv_nsec / NANOSECONDS;
    until.tv_nsec %= NANOSECONDS;
    pthread_cond_timedwait(&q->changed, &q->lock, &until);
}

bool hr_queue_await(hr_seat *seat) {
    hr_queue *q = seat->queue;
    for (bool over = false; !over && !seat->working;) {
        const bool interrupted = hr_poll(q->ctx) != HR_OK;
        if (!interrupted) fill_seats(q);
        pthread_mutex_lock(&q->lock);
        over = interrupted || is_over(q);
        if (over) stop_the_rest(q);
        else if (may_start(seat)) start(seat);
        else sleep_briefly(q);
        report_progress(q);
        pthread_mutex_unlock(&q->lock);
    }
    return seat->working;
}

/* Puts back what the seat has taken or reserved, but not finished. */
static void release(hr_seat *seat) {
    hr_queue *q = seat->queue;
    seat->n_unfilled = 0;
    seat->filled = NULL;
    for (int64_t i = 0; seat->n_held + seat->n_reserved > 0; i++) {
        hr_ticket *ticket = &q->tickets[i];
        if (ticket->state == RESERVED && ticket->seat == hr_seat_index(seat)) {
            if (q->trimming) hr_tree_free(seat->worker.ctx, &q->grove->trees[i]);
            ticket->state = OPEN;
            seat->n_reserved--;
            q->n_open++;
        } else if (ticket->holders & hr_seat_bit(seat)) {
            ticket->holders &= ~hr_seat_bit(seat);
            seat->n_held--;
        } else {
            continue;
        }
        if (ticket->holders) continue;
        q->n_unheld++;
        q->next_unheld = hr_min(q->next_unheld, i);
    }
}

void hr_queue_leave(hr_seat *seat, hr_status status) {
    hr_queue *q = seat->queue;
    pthread_mutex_lock(&q->lock);
    seat->working = false;
    seat->taken_at = 0.0;
    if (seat->trim_failure != HR_OK) status = seat->trim_failure;
    if (status != HR_INTERRUPTED) seat->failure = status;
    if (status == HR_ERR_NUMERIC) q->hopeless = status;
    release(seat);
    hr_pace_share_host(q);
    pthread_cond_broadcast(&q->changed);
    pthread_mutex_unlock(&q->lock);
}

hr_status hr_queue_new(hr_context *ctx, const hr_crew *crew, const hr_growth *growth,
                       hr_grove *grove, hr_queue *queue) {
    const hr_cost cost = growth->cost;
    *queue = (hr_queue){.ctx = ctx,
                        .caller = pthread_self(),
                        .grove = grove,
                        .trimming = growth->trimming,
                        .journal = growth->journal,
                        .first = growth->first,
                        .deadline = hr_deadline(ctx),
                        .gpu_seconds = cost.gpu_seconds,
                        .n_seats = crew->n,
                        .lead = hr_pace_lead(ctx, crew, cost),
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&queue->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);

    for (int i = 0; i < crew->n; i++) {
        const hr_hand *hand = &crew->hands[i];
        hr_seat *seat = &queue->seats[i];
        *seat = (hr_seat){.end = {grove->n_trees, take, wanted, reserve, finish},
                          .queue = queue,
                          .worker = hand->worker,
                          .is_gpu = hand->device != HR_DEVICE_CPU,
                          .standby = hand->standby,
                          .heard_at = hr_now(),
                          .round_seconds = cost.gpu_seconds};
        if (i != queue->lead) queue->vacant |= hr_seat_bit(seat);
        HR_CHECK(hr_context_branch(ctx, &seat->worker.ctx));
    }
    HR_CHECK(HR_ALLOC_ZERO(ctx, &queue->tickets, grove->n_trees));
    HR_CHECK(hr_tasks_open(ctx, grove->n_trees, &queue->tasks));
    claim(queue, queue->tasks.n_takers == 1 ? grove->n_trees : 1);
    return queue->hopeless;
}

void hr_queue_clear(hr_queue *queue) {
    for (int i = 0; i < queue->n_seats; i++) hr_context_free(queue->seats[i].worker.ctx);
    hr_free(queue->ctx, queue->tickets);
    pthread_cond_destroy(&queue->changed);
}

void hr_queue_harvest(const hr_queue *queue, bool *is_done) {
    for (int64_t i = 0; i < queue->grove->n_trees; i++) {
        const int state = queue->tickets[i].state;
        is_done[i] = state == DONE;
        if (state != DONE && state != UNCLAIMED) queue->grove->trees[i] = (hr_tree){0};
    }
}

void hr_queue_count(const hr_queue *queue, int64_t n_trees, int64_t *per_seat) {
    for (int i = 0; i < queue->n_seats; i++) per_seat[i] = 0;
    for (int64_t i = 0; i < n_trees; i++)
        per_seat[queue->tickets[i].seat] += queue->tickets[i].state == DONE;
}
