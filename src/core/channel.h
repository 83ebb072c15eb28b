/* A channel: what joins the ranks of a job, be they processes or threads. This is also the
 * interface of the MPI module. Only src/core uses it; the rest of the library has ranks.h and
 * tasks.h. */
#pragma once

#include "core/worker.h"

typedef enum hr_reduction {
    HR_SUM_DOUBLES,
    HR_SUM_INTEGERS,
    HR_MOST_INTEGERS,
    HR_EITHER_BITS
} hr_reduction;

/* Only the thread that made the running call uses it, but for `count`. Rank r's share of an array
 * is from starts[r] to starts[r + 1]. */
typedef struct hr_channel hr_channel;
struct hr_channel {
    int rank, n_ranks;
    int n_before, n_neighbours; /* Of the ranks on this machine: earlier ones, and all. */
    int n_rivals;               /* Those that may run on one of its cores, itself included. */

    /* Waits for all ranks, polling `ctx` meanwhile, and gives each the maximum of their words. */
    hr_status (*meet)(hr_channel *channel, hr_context *ctx, int64_t *words, int n_words);

    /* These three follow a meeting, so no rank waits long. The first two work in place: every rank
     * ends with all the results, or with every rank's share of the bytes. For the last see
     * hr_ranks_trade(). */
    hr_status (*reduce)(hr_channel *channel, hr_context *ctx, hr_reduction how, void *values,
                        int64_t n);
    hr_status (*gather)(hr_channel *channel, hr_context *ctx, char *bytes, const int64_t *starts);
    hr_status (*trade)(hr_channel *channel, hr_context *ctx, const uint64_t *out,
                       const hr_span *spans, uint64_t *in, int64_t room);

    /* The rest need no other rank to take part. Adds to a count that all share, and gives its value
     * before. */
    hr_status (*count)(hr_channel *channel, hr_context *ctx, int64_t n, int64_t *before);

    /* Raises every rank's alarm to at least `level`, and reads this rank's. They start at 0. */
    hr_status (*raise)(hr_channel *channel, hr_context *ctx, int64_t level);
    hr_status (*listen)(hr_channel *channel, hr_context *ctx, int64_t *level);

    void (*close)(hr_channel *channel);
};

/* What the MPI module's one symbol, `hr_mpi_module`, holds. */
typedef struct hr_channel_module {
    hr_module_id id;
    /* As hr_context_join(). */
    hr_status (*open)(const hr_host *host, hr_context *ctx, const int32_t *communicator,
                      hr_channel **channel);
} hr_channel_module;

/* Gives the context a channel, which it then owns, in place of any that it had. NULL for none. */
void hr_context_channel(hr_context *ctx, hr_channel *channel);

/* Channels for `n_ranks` threads of this process. Each is closed on its own. */
hr_status hr_thread_channels_new(hr_context *ctx, int n_ranks, hr_channel **channels);
