/* A collective of threads. It fails where ranks disagree on the size of a sum. */
#include "support/ranks.h"

#include <stdlib.h>
#include <string.h>

#include "core/context_state.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"

static struct {
    pthread_barrier_t barrier;
    const void *values[MOST_RANKS];
    int64_t counts[MOST_RANKS];
} table;

static hr_status sum_over_threads(hr_context *ctx, void *values, hr_dtype dtype, int64_t n_values) {
    const hr_collective *self = &ctx->collective;
    table.values[self->rank] = values;
    table.counts[self->rank] = n_values;
    pthread_barrier_wait(&table.barrier);
    bool agreed = true;
    for (int r = 0; r < self->n_ranks; r++) agreed &= table.counts[r] == n_values;
    union {
        double real;
        int64_t whole;
    } *sums = calloc(n_values + 1, sizeof *sums);
    for (int r = 0; agreed && r < self->n_ranks; r++)
        for (int64_t i = 0; i < n_values; i++)
            if (dtype == HR_F64) sums[i].real += ((const double *)table.values[r])[i];
            else sums[i].whole += ((const int64_t *)table.values[r])[i];
    pthread_barrier_wait(&table.barrier);
    if (n_values > 0) memcpy(values, sums, n_values * sizeof *sums);
    free(sums);
    return agreed ? HR_OK : hr_fail(ctx, HR_ERR_ARGUMENT, "the ranks are out of step");
}

static hr_status sum(hr_context *ctx, double *values, int64_t n_values) {
    return sum_over_threads(ctx, values, HR_F64, n_values);
}

static hr_status add(hr_context *ctx, int64_t *values, int64_t n_values) {
    return sum_over_threads(ctx, values, HR_I64, n_values);
}

typedef struct player {
    hr_context *ctx;
    hr_status (*work)(hr_context *ctx, int rank, void *user);
    void *user;
    pthread_t thread;
    hr_status status;
} player;

static void *play(void *argument) {
    player *p = argument;
    p->status = p->work(p->ctx, p->ctx->collective.rank, p->user);
    return NULL;
}

void run_on_ranks(int n_ranks, hr_status (*work)(hr_context *ctx, int rank, void *user),
                  void *user) {
    player players[MOST_RANKS] = {0};
    for (int r = 0; r < n_ranks; r++) {
        void *own = NULL;
        context_setup(&own);
        players[r] = (player){.ctx = keep_context(own), .work = work, .user = user};
        players[r].ctx->collective = (hr_collective){r, n_ranks, sum, add};
    }
    pthread_barrier_init(&table.barrier, NULL, n_ranks);
    for (int r = 0; r < n_ranks; r++)
        assert_int_equal(pthread_create(&players[r].thread, NULL, play, &players[r]), 0);
    for (int r = 0; r < n_ranks; r++) pthread_join(players[r].thread, NULL);
    pthread_barrier_destroy(&table.barrier);
    for (int r = 0; r < n_ranks; r++) assert_ok(players[r].ctx, players[r].status);
}

typedef struct training {
    const rank_part *parts;
    hr_model *models[MOST_RANKS];
} training;

static hr_status train_part(hr_context *ctx, int rank, void *user) {
    training *all = user;
    const rank_part *part = &all->parts[rank];
    if (part->device) HR_CHECK(hr_context_set(ctx, "device", part->device));
    if (part->threads) HR_CHECK(hr_context_set(ctx, "threads", part->threads));
    return hr_train(ctx, part->options, part->data, &all->models[rank]);
}

hr_model *fit_on_ranks(const rank_part *parts, int n_ranks) {
    training all = {.parts = parts};
    run_on_ranks(n_ranks, train_part, &all);
    for (int r = 0; r < n_ranks; r++)
        assert_int_equal(hr_model_fingerprint(keep_model(all.models[r])),
                         hr_model_fingerprint(all.models[0]));
    return all.models[0];
}
