/* Work that ranks take on demand, so that a faster one does more. Unless they share by tasks, this
 * rank gets them all. Results are exchanged through ranks.h, after hr_confer(). */
#pragma once

#include "core/context.h"

typedef struct hr_tasks {
    int64_t n_tasks;
    int n_takers;
    int64_t origin; /* The channel's count at task 0. */
    int64_t n_gone; /* As far as this rank knows. */
} hr_tasks;

/* Every rank opens the same list. It is done with before the next is opened. */
hr_status hr_tasks_open(hr_context *ctx, int64_t n_tasks, hr_tasks *tasks);

/* Takes the next tasks, from `least` to `most` of them, or the last few; none once all are gone.
 * Shares shrink towards the end, so that ranks finish together. Any thread may call it, one at a
 * time. */
hr_status hr_tasks_take(hr_context *ctx, hr_tasks *tasks, int64_t least, int64_t most,
                        hr_span *taken);
