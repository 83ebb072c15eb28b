/* What library code asks of the context it runs in. Only hr_poll(), hr_threads() and hr_explain()
 * may be called from worker threads. */
#pragma once

#include "core/base.h"

/* Bracket a public call that may run long or allocate much: they start its clock and its memory
 * budget, and consume an interrupt. Brackets nest. hr_leave() returns `status`. */
void hr_enter(hr_context *ctx);
hr_status hr_leave(hr_context *ctx, hr_status status);

/* A context for one of several workers in the running call, to be freed before that ends. It shares
 * the call's settings, budget, clock and cancellation. Its messages and number of threads are its
 * own, its progress and warnings go nowhere, and hr_context_interrupt() on it stops it alone,
 * until hr_branch_resume(). Any thread may change its number of threads. */
hr_status hr_context_branch(hr_context *ctx, hr_context **branch);
void hr_branch_set_threads(hr_context *branch, int n_threads);
void hr_branch_resume(hr_context *branch);

/* Records why the call fails; an argument may be the previous message. */
void hr_explain(hr_context *ctx, const char *format, ...) HR_PRINTF(2);

/* Explains, and evaluates to `status`. A macro, so that analysers see the value. */
#define hr_fail(ctx, status, ...) (hr_explain(ctx, __VA_ARGS__), (hr_status)(status))

/* Refuses a public call whose arguments break `condition`. */
#define HR_REQUIRE(ctx, condition)                                                                 \
    do {                                                                                           \
        if (!(ctx)) return HR_ERR_ARGUMENT;                                                        \
        if (!(condition))                                                                          \
            return hr_fail(ctx, HR_ERR_ARGUMENT, "%s needs %s", __func__, #condition);             \
    } while (0)

void hr_warn(hr_context *ctx, hr_warning kind, const char *format, ...) HR_PRINTF(3);

/* Sets what the next progress callback reports. `stage` must be a literal. */
void hr_set_progress(hr_context *ctx, const char *stage, double fraction);

/* Until the next such call, the fractions given above are of the part [from, to] of the job. */
void hr_set_progress_part(hr_context *ctx, double from, double to);

/* HR_INTERRUPTED once the call is cancelled. On the calling thread it also runs the progress
 * callback when that is due, so long loops call it there at least ten times a second. It costs
 * one reading of the clock. */
hr_status hr_poll(hr_context *ctx);

/* The number of threads for every parallel region: `num_threads(hr_threads(ctx))`. */
int hr_threads(const hr_context *ctx);

/* The same for a plain pass over `n_values`: one thread if waking others would take longer. */
static inline int hr_threads_for(const hr_context *ctx, int64_t n_values) {
    return n_values < 1 << 17 ? 1 : hr_threads(ctx);
}

/* Seconds on a monotonic clock, and the reading at which `time_limit` ends (infinite if none). */
double hr_now(void);
double hr_deadline(const hr_context *ctx);

/* A phase of a call that is made of other calls, such as one fit of a search. */
typedef struct hr_phase {
    bool is_open;
    double from, to, deadline;
    int64_t bytes_held; /* When the phase inside it began. */
} hr_phase;

/* Until hr_phase_end() is given what this returns, hr_deadline() is no later than `deadline`, and
 * progress is of the part [from, to] of the enclosing phase, in which it never falls. Phases nest.
 * The end returns to the budget all that the phase took, since models and data sets that are freed
 * do not return theirs. */
hr_phase hr_phase_begin(hr_context *ctx, double from, double to, double deadline);
void hr_phase_end(hr_context *ctx, hr_phase outer);

/* While fits are many, warnings of convergence are only counted, and any other is given once in a
 * call. */
void hr_set_many_fits(hr_context *ctx, bool are_many);
bool hr_has_many_fits(const hr_context *ctx);
int64_t hr_count_unconverged(const hr_context *ctx);
