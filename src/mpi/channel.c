/* The MPI module: a channel between the processes of a communicator. It links to nothing of
 * ours. */
#include "core/channel.h"

#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* MPI counts in ints, so a longer array goes a stretch at a time. */
enum { STRETCH = 1 << 27 };

/* The cells of each rank's window. The count is rank 0's. */
enum { COUNT, ALARM, N_CELLS };

/* A rank that has waited this long for others stops spinning. */
static const double BRIEF_SECONDS = 0.02;

typedef struct mpi_channel {
    hr_channel channel;
    const hr_host *host;
    bool started_mpi;
    MPI_Comm comm;
    MPI_Win window;
    int *counts, *places, *in_counts, *in_places; /* For each rank. */
    pthread_mutex_t lock;                         /* For the window, since any thread may count. */
} mpi_channel;

static hr_status judge(const hr_channel *channel, hr_context *ctx, int code) {
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    if (code == MPI_SUCCESS) return HR_OK;
    MPI_Error_string(code, text, &length);
    ((const mpi_channel *)channel)->host->explain(ctx, "MPI failed: %s", text);
    return HR_ERR_RANKS;
}

#define MPI_CHECK(call) HR_CHECK(judge(channel, ctx, call))

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): to it, MPI_Test ends no request. */
static hr_status meet(hr_channel *channel, hr_context *ctx, int64_t *words, int n_words) {
    static const struct timespec nap = {.tv_nsec = 200000};
    const mpi_channel *self = (mpi_channel *)channel;
    const double started = self->host->now();
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_CHECK(
        MPI_Iallreduce(MPI_IN_PLACE, words, n_words, MPI_INT64_T, MPI_MAX, self->comm, &request));
    for (;;) {
        int has_met = 0;
        MPI_CHECK(MPI_Test(&request, &has_met, MPI_STATUS_IGNORE));
        if (has_met) return HR_OK;
        if (self->host->now() - started < BRIEF_SECONDS) {
            sched_yield();
        } else {
            (void)self->host->poll(ctx); /* An interrupt stays set until later. */
            nanosleep(&nap, NULL);
        }
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static hr_status reduce(hr_channel *channel, hr_context *ctx, hr_reduction how, void *values,
                        int64_t n) {
    const mpi_channel *self = (mpi_channel *)channel;
    MPI_Op op = how == HR_MOST_INTEGERS ? MPI_MAX : how == HR_EITHER_BITS ? MPI_BOR : MPI_SUM;
    for (int64_t first = 0; first < n; first += STRETCH)
        MPI_CHECK(MPI_Allreduce(MPI_IN_PLACE, (int64_t *)values + first,
                                (int)hr_min(STRETCH, n - first),
                                how == HR_SUM_DOUBLES ? MPI_DOUBLE : MPI_INT64_T, op, self->comm));
    return HR_OK;
}

/* Finds each rank's share of the stretch that begins at `first`. */
static void share_stretch(const mpi_channel *self, const int64_t *starts, int64_t first) {
    for (int r = 0; r < self->channel.n_ranks; r++) {
        self->places[r] = (int)hr_max(0, hr_min(STRETCH, starts[r] - first));
        self->counts[r] = (int)hr_max(0, hr_min(STRETCH, starts[r + 1] - first)) - self->places[r];
    }
}

static hr_status trade(hr_channel *channel, hr_context *ctx, const uint64_t *out,
                       const hr_span *spans, uint64_t *in, int64_t room) {
    const mpi_channel *self = (mpi_channel *)channel;
    for (int r = 0; r < channel->n_ranks; r++) {
        self->counts[r] = (int)(spans[r].last - spans[r].first);
        self->places[r] = (int)spans[r].first;
        self->in_places[r] = (int)(r * room);
    }
    MPI_CHECK(MPI_Alltoall(self->counts, 1, MPI_INT, self->in_counts, 1, MPI_INT, self->comm));
    return judge(channel, ctx,
                 MPI_Alltoallv(out, self->counts, self->places, MPI_UINT64_T, in, self->in_counts,
                               self->in_places, MPI_UINT64_T, self->comm));
}

static hr_status gather(hr_channel *channel, hr_context *ctx, char *bytes, const int64_t *starts) {
    const mpi_channel *self = (mpi_channel *)channel;
    for (int64_t first = 0; first < starts[channel->n_ranks]; first += STRETCH) {
        share_stretch(self, starts, first);
        MPI_CHECK(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, bytes + first, self->counts,
                                 self->places, MPI_BYTE, self->comm));
    }
    return HR_OK;
}

/* Without remote memory access in hardware, other ranks' requests are served only within MPI, which
 * is what the probe is for. */
static hr_status change_cell(hr_channel *channel, hr_context *ctx, int rank, int cell, MPI_Op op,
                             int64_t operand, int64_t *before) {
    mpi_channel *self = (mpi_channel *)channel;
    int has_message = 0;
    pthread_mutex_lock(&self->lock);
    int code = MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, self->comm, &has_message, MPI_STATUS_IGNORE);
    if (code == MPI_SUCCESS)
        code = MPI_Fetch_and_op(&operand, before, MPI_INT64_T, rank, cell, op, self->window);
    if (code == MPI_SUCCESS) code = MPI_Win_flush(rank, self->window);
    pthread_mutex_unlock(&self->lock);
    return judge(channel, ctx, code);
}

static hr_status count(hr_channel *channel, hr_context *ctx, int64_t n, int64_t *before) {
    return change_cell(channel, ctx, 0, COUNT, MPI_SUM, n, before);
}

static hr_status raise_alarm(hr_channel *channel, hr_context *ctx, int64_t level) {
    int64_t before = 0;
    for (int r = 0; r < channel->n_ranks; r++)
        HR_CHECK(change_cell(channel, ctx, r, ALARM, MPI_MAX, level, &before));
    return HR_OK;
}

static hr_status hear_alarm(hr_channel *channel, hr_context *ctx, int64_t *level) {
    return change_cell(channel, ctx, channel->rank, ALARM, MPI_NO_OP, 0, level);
}

static void close_channel(hr_channel *channel) {
    mpi_channel *self = (mpi_channel *)channel;
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (!has_ended && self->window != MPI_WIN_NULL) {
        MPI_Win_unlock_all(self->window);
        MPI_Win_free(&self->window);
    }
    if (!has_ended && self->comm != MPI_COMM_NULL) MPI_Comm_free(&self->comm);
    if (!has_ended && self->started_mpi) MPI_Finalize();
    free(self->counts);
    free(self);
}

static hr_status start_mpi(mpi_channel *self, hr_context *ctx, bool may_start) {
    int has_begun = 0;
    int has_ended = 0;
    int threading = 0;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    if (has_ended || (!has_begun && !may_start)) {
        self->host->explain(ctx, has_ended ? "MPI has been finalized, and cannot start again"
                                           : "a communicator was given before MPI was initialized");
        return HR_ERR_RANKS;
    }
    HR_CHECK(judge(&self->channel, ctx,
                   has_begun ? MPI_Query_thread(&threading)
                             : MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading)));
    self->started_mpi = !has_begun;
    if (threading >= MPI_THREAD_SERIALIZED) return HR_OK;
    self->host->explain(
        ctx, "MPI must be started by MPI_Init_thread() with at least MPI_THREAD_SERIALIZED");
    return HR_ERR_RANKS;
}

static hr_status count_rivals(hr_channel *channel, hr_context *ctx, MPI_Comm machine) {
    cpu_set_t own = {0};
    sched_getaffinity(0, sizeof own, &own);
    MPI_CHECK(MPI_Comm_rank(machine, &channel->n_before));
    MPI_CHECK(MPI_Comm_size(machine, &channel->n_neighbours));
    for (int r = 0; r < channel->n_neighbours; r++) {
        cpu_set_t common = own;
        MPI_CHECK(MPI_Bcast(&common, sizeof common, MPI_BYTE, r, machine));
        CPU_AND(&common, &common, &own);
        channel->n_rivals += r == channel->n_before || CPU_COUNT(&common) > 0;
    }
    return HR_OK;
}

static hr_status find_neighbours(mpi_channel *self, hr_context *ctx) {
    hr_channel *channel = &self->channel;
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_CHECK(MPI_Comm_split_type(self->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
    const hr_status status = count_rivals(channel, ctx, machine);
    MPI_Comm_free(&machine);
    return status;
}

static hr_status open_window(mpi_channel *self, hr_context *ctx) {
    hr_channel *channel = &self->channel;
    int64_t *cells = NULL;
    MPI_CHECK(MPI_Win_allocate(N_CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, self->comm,
                               (void *)&cells, &self->window));
    MPI_CHECK(MPI_Win_set_errhandler(self->window, MPI_ERRORS_RETURN));
    MPI_CHECK(MPI_Win_lock_all(MPI_MODE_NOCHECK, self->window));
    memset(cells, 0, N_CELLS * sizeof *cells);
    MPI_CHECK(MPI_Win_sync(self->window));
    return judge(channel, ctx, MPI_Barrier(self->comm));
}

static hr_status furnish(mpi_channel *self, hr_context *ctx, const int32_t *communicator) {
    hr_channel *channel = &self->channel;
    HR_CHECK(start_mpi(self, ctx, !communicator));
    MPI_Comm given = communicator ? MPI_Comm_f2c(*communicator) : MPI_COMM_WORLD;
    if (!given || given == MPI_COMM_NULL) {
        self->host->explain(ctx, "the handle is not that of a communicator");
        return HR_ERR_ARGUMENT;
    }
    MPI_CHECK(MPI_Comm_dup(given, &self->comm));
    MPI_CHECK(MPI_Comm_set_errhandler(self->comm, MPI_ERRORS_RETURN));
    MPI_CHECK(MPI_Comm_rank(self->comm, &channel->rank));
    MPI_CHECK(MPI_Comm_size(self->comm, &channel->n_ranks));
    HR_CHECK(find_neighbours(self, ctx));
    HR_CHECK(open_window(self, ctx));
    HR_CHECK(self->host->alloc(ctx, channel->n_ranks, 4 * sizeof(int), false, &self->counts));
    self->places = self->counts + channel->n_ranks;
    self->in_counts = self->places + channel->n_ranks;
    self->in_places = self->in_counts + channel->n_ranks;
    return HR_OK;
}

static hr_status open_channel(const hr_host *host, hr_context *ctx, const int32_t *communicator,
                              hr_channel **channel) {
    mpi_channel *self = NULL;
    HR_CHECK(host->alloc(ctx, 1, sizeof *self, false, &self));
    *self = (mpi_channel){.channel = {.meet = meet,
                                      .reduce = reduce,
                                      .trade = trade,
                                      .gather = gather,
                                      .count = count,
                                      .raise = raise_alarm,
                                      .listen = hear_alarm,
                                      .close = close_channel},
                          .host = host,
                          .comm = MPI_COMM_NULL,
                          .window = MPI_WIN_NULL,
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    const hr_status status = furnish(self, ctx, communicator);
    if (status == HR_OK) *channel = &self->channel;
    else close_channel(&self->channel);
    return status;
}

HR_API const hr_channel_module hr_mpi_module = {{HR_MODULE_ABI, HR_VERSION}, open_channel};
