/* Channels between threads. Each posts where its array is, and all then work in each other's. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/channel.h"
#include "core/context.h"

enum { NAP_NANOSECONDS = 50000000, BILLION = 1000000000 };

typedef struct seat {
    hr_channel channel;
    struct table *table;
    void *posted;
} seat;

typedef struct table {
    pthread_mutex_t lock;
    pthread_cond_t turned;
    int n_waiting;
    int64_t turn;
    atomic_int n_open;
    _Atomic int64_t count, alarm;
    seat seats[];
} table;

static table *table_of(hr_channel *channel) { return ((seat *)channel)->table; }

/* A barrier at which the caller's progress callback still runs. An interrupt stays set until later.
 */
static void wait_for_all(hr_channel *channel, hr_context *ctx) {
    table *t = table_of(channel);
    pthread_mutex_lock(&t->lock);
    const int64_t turn = t->turn;
    if (++t->n_waiting == channel->n_ranks) {
        t->n_waiting = 0;
        t->turn++;
        pthread_cond_broadcast(&t->turned);
    }
    while (t->turn == turn) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += (until.tv_nsec + NAP_NANOSECONDS) / BILLION;
        until.tv_nsec = (until.tv_nsec + NAP_NANOSECONDS) % BILLION;
        if (pthread_cond_clockwait(&t->turned, &t->lock, CLOCK_MONOTONIC, &until) == 0) continue;
        pthread_mutex_unlock(&t->lock);
        (void)hr_poll(ctx);
        pthread_mutex_lock(&t->lock);
    }
    pthread_mutex_unlock(&t->lock);
}

static void post(hr_channel *channel, hr_context *ctx, void *array) {
    ((seat *)channel)->posted = array;
    wait_for_all(channel, ctx);
}

/* Folds all other ranks' values of a span into this rank's. */
static void fold(hr_channel *channel, hr_reduction how, hr_span span) {
    const seat *seats = table_of(channel)->seats;
    double *reals = seats[channel->rank].posted;
    int64_t *integers = seats[channel->rank].posted;
    for (int r = 0; r < channel->n_ranks; r++) {
        for (int64_t i = span.first; r != channel->rank && i < span.last; i++) {
            if (how == HR_SUM_DOUBLES) reals[i] += ((double *)seats[r].posted)[i];
            else if (how == HR_SUM_INTEGERS) integers[i] += ((int64_t *)seats[r].posted)[i];
            else if (how == HR_EITHER_BITS) integers[i] |= ((int64_t *)seats[r].posted)[i];
            else integers[i] = hr_max(integers[i], ((int64_t *)seats[r].posted)[i]);
        }
    }
}

static void hand_round(hr_channel *channel, int64_t first_byte, int64_t last_byte) {
    const seat *seats = table_of(channel)->seats;
    for (int r = 0; r < channel->n_ranks && last_byte > first_byte; r++)
        if (r != channel->rank)
            memcpy((char *)seats[r].posted + first_byte,
                   (char *)seats[channel->rank].posted + first_byte, last_byte - first_byte);
}

static hr_status reduce(hr_channel *channel, hr_context *ctx, hr_reduction how, void *values,
                        int64_t n) {
    const hr_span own = {n * channel->rank / channel->n_ranks,
                         n * (channel->rank + 1) / channel->n_ranks};
    post(channel, ctx, values);
    fold(channel, how, own);
    hand_round(channel, own.first * (int64_t)sizeof(int64_t), own.last * (int64_t)sizeof(int64_t));
    wait_for_all(channel, ctx);
    return HR_OK;
}

static hr_status meet(hr_channel *channel, hr_context *ctx, int64_t *words, int n_words) {
    return reduce(channel, ctx, HR_MOST_INTEGERS, words, n_words);
}

static hr_status trade(hr_channel *channel, hr_context *ctx, const uint64_t *out,
                       const hr_span *spans, uint64_t *in, int64_t room) {
    struct wares {
        const uint64_t *out;
        const hr_span *spans;
    } own = {out, spans};
    post(channel, ctx, &own);
    for (int r = 0; r < channel->n_ranks; r++) {
        const struct wares *theirs = table_of(channel)->seats[r].posted;
        const hr_span span = theirs->spans[channel->rank];
        memcpy(in + r * room, theirs->out + span.first, (span.last - span.first) * sizeof *in);
    }
    wait_for_all(channel, ctx);
    return HR_OK;
}

static hr_status gather(hr_channel *channel, hr_context *ctx, char *bytes, const int64_t *starts) {
    post(channel, ctx, bytes);
    hand_round(channel, starts[channel->rank], starts[channel->rank + 1]);
    wait_for_all(channel, ctx);
    return HR_OK;
}

static hr_status count(hr_channel *channel, hr_context *ctx, int64_t n, int64_t *before) {
    (void)ctx;
    *before = atomic_fetch_add(&table_of(channel)->count, n);
    return HR_OK;
}

/* Ranks are never in different calls, so all that raise it at once give the same level. */
static hr_status raise_alarm(hr_channel *channel, hr_context *ctx, int64_t level) {
    (void)ctx;
    table_of(channel)->alarm = level;
    return HR_OK;
}

static hr_status hear_alarm(hr_channel *channel, hr_context *ctx, int64_t *level) {
    (void)ctx;
    *level = table_of(channel)->alarm;
    return HR_OK;
}

static void leave_table(hr_channel *channel) {
    table *t = table_of(channel);
    if (--t->n_open > 0) return;
    pthread_cond_destroy(&t->turned);
    pthread_mutex_destroy(&t->lock);
    free(t);
}

hr_status hr_thread_channels_new(hr_context *ctx, int n_ranks, hr_channel **channels) {
    table *t = calloc(1, sizeof *t + n_ranks * sizeof *t->seats);
    if (!t) return hr_fail(ctx, HR_ERR_MEMORY, "not enough host memory to join the workers");
    pthread_mutex_init(&t->lock, NULL);
    pthread_cond_init(&t->turned, NULL);
    t->n_open = n_ranks;
    for (int r = 0; r < n_ranks; r++) {
        t->seats[r].table = t;
        t->seats[r].channel = (hr_channel){.rank = r,
                                           .n_ranks = n_ranks,
                                           .n_before = r,
                                           .n_neighbours = n_ranks,
                                           .n_rivals = n_ranks,
                                           .meet = meet,
                                           .reduce = reduce,
                                           .trade = trade,
                                           .gather = gather,
                                           .count = count,
                                           .raise = raise_alarm,
                                           .listen = hear_alarm,
                                           .close = leave_table};
        channels[r] = &t->seats[r].channel;
    }
    return HR_OK;
}
