/* Joint calls: public calls that all ranks make together, and that end alike on all.
 *
 * Every exchange begins with a meeting, at which each rank says whether it has failed. A rank that
 * fails goes straight to the end of its call, which is a meeting too, and raises an alarm that
 * interrupts the others. So none is left waiting, and all return the failed rank's message. */
#pragma once

#include "core/context.h"

/* What the ranks of the running call have to do with each other. */
typedef enum hr_sharing {
    HR_ALONE,    /* Nothing: whatever each does, it does for itself. */
    HR_BY_ROWS,  /* Each has a part of the rows, and ranks.h sums over them. */
    HR_BY_TASKS, /* Each has all rows, and tasks.h shares out the work. */
} hr_sharing;

/* Bracket a joint call, inside hr_enter() and hr_leave(). Brackets nest. They do nothing without
 * other ranks, while this one has withdrawn, or within a call that is not joint. The end returns
 * the status of all ranks together, and gives each the warnings of the others. */
hr_sharing hr_joint_begin(hr_context *ctx, hr_sharing sharing);
hr_status hr_joint_end(hr_context *ctx, hr_sharing outer, hr_status status);

/* Within such a bracket, changes the sharing and returns the former, which the caller restores. It
 * changes nothing where the bracket did nothing. */
hr_sharing hr_share(hr_context *ctx, hr_sharing sharing);
hr_sharing hr_sharing_of(const hr_context *ctx);

/* As hr_share(), so that ranks.h reaches the other ranks however the work is shared with them. */
static inline hr_sharing hr_confer(hr_context *ctx) {
    return hr_share(ctx, hr_sharing_of(ctx) == HR_ALONE ? HR_ALONE : HR_BY_ROWS);
}

/* What the ranks have exchanged in the running call: how often, and the bytes of the arrays. */
typedef struct hr_traffic {
    int64_t n_exchanges, n_bytes;
} hr_traffic;
hr_traffic hr_traffic_of(const hr_context *ctx);

/* Bracket the work of one task, in which no call is joint. */
void hr_withdraw(hr_context *ctx);
void hr_rejoin(hr_context *ctx);
