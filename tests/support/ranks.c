/* A collective of threads. It fails where ranks disagree on the size of a sum. */
#include "support/ranks.h"

#include <stdlib.h>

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

typedef struct rank {
    hr_context *ctx;
    rank_part part;
    pthread_t thread;
    hr_model *model;
    hr_status status;
} rank;

static void *train_rank(void *argument) {
    rank *r = argument;
    r->status = hr_train(r->ctx, r->part.options, r->part.data, &r->model);
    return NULL;
}

hr_model *fit_on_ranks(const rank_part *parts, int n_ranks) {
    rank ranks[MOST_RANKS] = {0};
    for (int r = 0; r < n_ranks; r++) {
        void *own = NULL;
        context_setup(&own);
        ranks[r] = (rank){keep_context(own), .part = parts[r]};
        ranks[r].ctx->collective = (hr_collective){r, n_ranks, sum, add};
        if (parts[r].device) assert_ok(own, hr_context_set(own, "device", parts[r].device));
        if (parts[r].threads) assert_ok(own, hr_context_set(own, "threads", parts[r].threads));
    }
    pthread_barrier_init(&table.barrier, NULL, n_ranks);
    for (int r = 0; r < n_ranks; r++)
        assert_int_equal(pthread_create(&ranks[r].thread, NULL, train_rank, &ranks[r]), 0);
    for (int r = 0; r < n_ranks; r++) pthread_join(ranks[r].thread, NULL);
    pthread_barrier_destroy(&table.barrier);
    for (int r = 0; r < n_ranks; r++) {
        assert_ok(ranks[r].ctx, ranks[r].status);
        assert_int_equal(hr_model_fingerprint(keep_model(ranks[r].model)),
                         hr_model_fingerprint(ranks[0].model));
    }
    return ranks[0].model;
}
