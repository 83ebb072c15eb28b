/* Joining and leaving the ranks of --mpi. */
#include "ranks.h"

#include <stddef.h>

static hr_context *joined;
static int32_t rank;

hr_status ranks_join(hr_context *ctx) {
    const hr_status status = hr_context_join(ctx, NULL);
    if (status == HR_OK) joined = ctx;
    rank = hr_context_rank(ctx);
    return status;
}

bool ranks_is_first(void) { return rank == 0; }

const char *ranks_leave(const char *failure) {
    hr_context *ctx = joined;
    if (!ctx) return failure;
    joined = NULL;
    if (hr_context_agree(ctx, failure) != HR_OK) failure = hr_context_message(ctx);
    hr_context_leave(ctx);
    return failure;
}
