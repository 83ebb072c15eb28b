/* Joining ranks, and ending their calls alike. */
#include "core/joint.h"

#include <string.h>

#include "core/context_state.h"
#include "core/module.h"
#include "core/system.h"

#define LISTENING_SECONDS 0.002

static const hr_module_kind mpi = {
    "MPI",       "libhedgerow_mpi.so", "hr_mpi_module", "HEDGEROW_MPI_MODULE", "Open MPI or MPICH",
    HR_ERR_RANKS};

void hr_context_channel(hr_context *ctx, hr_channel *channel) {
    if (ctx->joint.channel) ctx->joint.channel->close(ctx->joint.channel);
    ctx->joint = (hr_joint){.channel = channel};
    ctx->n_cores = (int)hr_max(1, hr_system_cores() / (channel ? channel->n_rivals : 1));
    hr_settle_threads(ctx);
}

hr_status hr_context_join(hr_context *ctx, const int32_t *communicator) {
    HR_REQUIRE(ctx, ctx);
    if (ctx->joint.channel)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "the context has joined ranks already");
    const void *module = NULL;
    hr_channel *channel = NULL;
    HR_CHECK(hr_module_load(ctx, &mpi, &module));
    HR_CHECK(
        ((const hr_channel_module *)module)->open(&hr_module_host, ctx, communicator, &channel));
    hr_context_channel(ctx, channel);
    return HR_OK;
}

void hr_context_leave(hr_context *ctx) {
    if (ctx && ctx->joint.channel) hr_context_channel(ctx, NULL);
}

int32_t hr_context_rank(const hr_context *ctx) {
    return ctx->joint.channel ? ctx->joint.channel->rank : 0;
}

int32_t hr_context_n_ranks(const hr_context *ctx) {
    return ctx->joint.channel ? ctx->joint.channel->n_ranks : 1;
}

/* ---- Meetings ---- */

/* Makes `rank`'s message that of every rank. */
static hr_status spread_message(hr_context *ctx, int rank) {
    hr_channel *channel = ctx->joint.channel;
    int64_t words[HR_MESSAGE_BYTES / sizeof(int64_t)] = {0};
    if (channel->rank == rank) memcpy(words, ctx->message, strlen(ctx->message));
    HR_CHECK(channel->reduce(channel, ctx, HR_SUM_INTEGERS, words, HR_COUNT_OF(words)));
    if (rank == 0 || ctx->joint.is_gang) hr_explain(ctx, "%s", (const char *)words);
    else hr_explain(ctx, "rank %d: %s", rank, (const char *)words);
    return HR_OK;
}

/* The greatest is that of the first rank that failed, and was not merely stopped by another. One
 * that stands in for a call goes before all, so that the others know that it has. */
static int64_t failure_word(const hr_channel *channel, hr_status own) {
    if (own == HR_OK) return 0;
    const int64_t weight = (own != HR_INTERRUPTED) + (own == HR_ERR_RANKS);
    return weight << 40 | (int64_t)(channel->n_ranks - channel->rank) << 8 | own;
}

static hr_status hold_meeting(hr_context *ctx, hr_status own, int64_t business) {
    hr_channel *channel = ctx->joint.channel;
    int64_t words[] = {failure_word(channel, own), business, -business};
    HR_CHECK(channel->meet(channel, ctx, words, HR_COUNT_OF(words)));
    if (words[0] != 0) {
        HR_CHECK(spread_message(ctx, channel->n_ranks - (int)(words[0] >> 8 & INT32_MAX)));
        return (hr_status)(words[0] & UINT8_MAX);
    }
    if (words[1] == -words[2]) return HR_OK;
    return hr_fail(
        ctx, HR_ERR_RANKS,
        "the ranks are out of step: all must make the same calls, with the same options");
}

/* A failure stands until the outermost call ends, even if the code in between would get over it. */
static hr_status meet_as(hr_context *ctx, hr_status own, int64_t business) {
    hr_joint *joint = &ctx->joint;
    if (joint->failure != HR_OK) return hr_fail(ctx, joint->failure, "%s", joint->message);
    if (own != HR_OK) hr_joint_alarm(ctx);
    joint->failure = hold_meeting(ctx, own, business);
    if (joint->failure != HR_OK) memcpy(joint->message, ctx->message, sizeof joint->message);
    return joint->failure;
}

hr_status hr_joint_meet(hr_context *ctx, hr_business business, int64_t n_bytes) {
    ctx->joint.traffic.n_exchanges++;
    ctx->joint.traffic.n_bytes += n_bytes;
    return meet_as(ctx, HR_OK, n_bytes * HR_N_BUSINESSES + business);
}

/* Should the alarm fail, the others still hear of the failure at their next meeting. */
void hr_joint_alarm(hr_context *ctx) {
    hr_joint *joint = &ctx->joint;
    if (joint->depth == 0 || joint->is_alarmed || joint->has_raised) return;
    joint->has_raised = true;
    (void)joint->channel->raise(joint->channel, ctx, joint->n_calls);
}

bool hr_joint_is_alarmed(hr_context *ctx) {
    hr_joint *joint = &ctx->joint;
    if (joint->depth == 0 || joint->is_alarmed) return joint->is_alarmed;
    const double now = hr_now();
    if (now - joint->last_listened < LISTENING_SECONDS) return false;
    joint->last_listened = now;
    int64_t level = 0;
    joint->is_alarmed =
        joint->channel->listen(joint->channel, ctx, &level) != HR_OK || level >= joint->n_calls;
    return joint->is_alarmed;
}

/* ---- Brackets ---- */

hr_sharing hr_sharing_of(const hr_context *ctx) {
    return ctx->joint.n_withdrawals > 0 ? HR_ALONE : ctx->joint.sharing;
}

hr_sharing hr_share(hr_context *ctx, hr_sharing sharing) {
    const hr_sharing former = ctx->joint.sharing;
    if (ctx->joint.depth > 0 && ctx->joint.n_withdrawals == 0) ctx->joint.sharing = sharing;
    return former;
}

static bool takes_part(const hr_context *ctx) {
    const hr_joint *joint = &ctx->joint;
    return hr_context_n_ranks(ctx) > 1 && joint->n_withdrawals == 0 &&
           (joint->depth > 0 || ctx->depth == 1 || joint->is_gang);
}

hr_sharing hr_joint_begin(hr_context *ctx, hr_sharing sharing) {
    if (takes_part(ctx) && ctx->joint.depth++ == 0) ctx->joint.n_calls++;
    return hr_share(ctx, sharing);
}

hr_status hr_joint_end(hr_context *ctx, hr_sharing outer, hr_status status) {
    hr_joint *joint = &ctx->joint;
    if (!takes_part(ctx)) return status;
    joint->sharing = HR_BY_ROWS;
    if (status == HR_OK && joint->depth == 1) status = hr_warnings_relay(ctx);
    status = meet_as(ctx, status, HR_ENDING);
    joint->sharing = outer;
    if (--joint->depth > 0) return status;
    if (joint->is_alarmed) atomic_store(&ctx->interrupted, false);
    joint->is_alarmed = joint->has_raised = false;
    if (joint->failure != HR_ERR_RANKS) joint->failure = HR_OK;
    joint->traffic = (hr_traffic){0};
    hr_strings_clear(&joint->warnings);
    return status;
}

hr_traffic hr_traffic_of(const hr_context *ctx) { return ctx->joint.traffic; }

void hr_withdraw(hr_context *ctx) { ctx->joint.n_withdrawals++; }
void hr_rejoin(hr_context *ctx) { ctx->joint.n_withdrawals--; }

hr_status hr_context_agree(hr_context *ctx, const char *failure) {
    HR_REQUIRE(ctx, ctx);
    hr_enter(ctx);
    const hr_sharing outer = hr_joint_begin(ctx, HR_ALONE);
    const hr_status own = failure ? hr_fail(ctx, HR_ERR_RANKS, "%s", failure) : HR_OK;
    return hr_leave(ctx, hr_joint_end(ctx, outer, own));
}
