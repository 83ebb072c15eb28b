/* A list of tasks is a stretch of the count that the ranks share. */
#include "core/tasks.h"

#include "core/context_state.h"

hr_status hr_tasks_open(hr_context *ctx, int64_t n_tasks, hr_tasks *tasks) {
    hr_channel *channel = ctx->joint.channel;
    *tasks = (hr_tasks){.n_tasks = n_tasks, .n_takers = 1};
    if (hr_sharing_of(ctx) != HR_BY_TASKS) return HR_OK;
    tasks->n_takers = channel->n_ranks;
    /* Between the two meetings nobody takes a task, of the last list or of this one. */
    HR_CHECK(hr_joint_meet(ctx, HR_LISTING, n_tasks));
    HR_CHECK(channel->count(channel, ctx, 0, &tasks->origin));
    return hr_joint_meet(ctx, HR_LISTING, n_tasks);
}

hr_status hr_tasks_take(hr_context *ctx, hr_tasks *tasks, int64_t least, int64_t most,
                        hr_span *taken) {
    hr_channel *channel = ctx->joint.channel;
    int64_t n = most;
    int64_t count = tasks->origin + tasks->n_gone;
    if (tasks->n_takers > 1) {
        if (least < most) HR_CHECK(channel->count(channel, ctx, 0, &count));
        const int64_t n_left = tasks->origin + tasks->n_tasks - count;
        n = hr_max(least, hr_min(most, n_left / (2 * (int64_t)tasks->n_takers)));
        HR_CHECK(channel->count(channel, ctx, hr_min(n, tasks->n_tasks), &count));
    }
    taken->first = hr_min(count - tasks->origin, tasks->n_tasks);
    taken->last = tasks->n_gone = taken->first + hr_min(n, tasks->n_tasks - taken->first);
    return HR_OK;
}
