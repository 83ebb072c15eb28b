/* Threads that play ranks, over the library's own channels between threads. */
#include "support/ranks.h"

#include <pthread.h>

#include "core/channel.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"

typedef struct player {
    hr_context *ctx;
    hr_sharing sharing;
    rank_work *work;
    void *user;
    pthread_t thread;
    hr_status status;
} player;

static void *play(void *argument) {
    player *p = argument;
    hr_enter(p->ctx);
    const hr_sharing outer = hr_joint_begin(p->ctx, p->sharing);
    const hr_status status = p->work(p->ctx, hr_context_rank(p->ctx), p->user);
    p->status = hr_leave(p->ctx, hr_joint_end(p->ctx, outer, status));
    return NULL;
}

rank_ending try_on_ranks(int n_ranks, hr_sharing sharing, rank_work *work, void *user) {
    player players[MOST_RANKS] = {0};
    hr_channel *channels[MOST_RANKS];
    for (int r = 0; r < n_ranks; r++) {
        void *own = NULL;
        context_setup(&own);
        players[r] =
            (player){.ctx = keep_context(own), .sharing = sharing, .work = work, .user = user};
    }
    assert_ok(players->ctx, hr_thread_channels_new(players->ctx, n_ranks, channels));
    for (int r = 0; r < n_ranks; r++) {
        hr_context_channel(players[r].ctx, channels[r]);
        assert_int_equal(pthread_create(&players[r].thread, NULL, play, &players[r]), 0);
    }
    for (int r = 0; r < n_ranks; r++) pthread_join(players[r].thread, NULL);
    const rank_ending ending = {players->status, hr_context_message(players->ctx)};
    for (int r = 1; r < n_ranks; r++) {
        assert_int_equal(players[r].status, ending.status);
        if (ending.status != HR_OK)
            assert_string_equal(hr_context_message(players[r].ctx), ending.message);
    }
    return ending;
}

void run_on_ranks(int n_ranks, rank_work *work, void *user) {
    const rank_ending ending = try_on_ranks(n_ranks, HR_BY_ROWS, work, user);
    if (ending.status != HR_OK) fail_msg("%s", ending.message);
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
