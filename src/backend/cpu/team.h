/* A team of threads that works through a list of tasks, and lends idle threads to the tasks that
 * are still running. So one large task, hundreds of small ones and the tail of a mixed list all
 * keep the cores busy, and a thread that the system suspends holds up only the piece in its hands.
 *
 * Tasks run in a floating-point state of the team's own. The caller's is back in force during
 * callbacks and on return. */
#pragma once

#include "core/base.h"

typedef struct hr_member hr_member;

/* Does piece number `index` of `job` on the thread `self`. */
typedef void hr_task(hr_member *self, void *job, int64_t index);

typedef struct hr_plan {
    const char *stage; /* For progress reports; NULL leaves them to someone else. */
    int n_threads;
    int n_leaders; /* How many of them take tasks, in order of index; the rest only help. */
    int64_t n_tasks;
    hr_task *task;
    void *job;
} hr_plan;

/* How many threads are worth starting for work that would take one of them this long. */
int hr_team_size(const hr_context *ctx, double seconds);

/* The bytes that may still be allocated, leaving what a team of this size needs for itself. */
int64_t hr_team_memory(hr_context *ctx, int n_threads);

/* Whether that is at least `n_bytes`. Without a cap, a small need is not worth asking about. */
bool hr_team_affords(hr_context *ctx, int n_threads, int64_t n_bytes);

/* Return the first failure of a task, or HR_INTERRUPTED. Denormal numbers are flushed to zero in
 * the tasks of the first, and are values like any other in those of the second. */
hr_status hr_team_run(hr_context *ctx, const hr_plan *plan);
hr_status hr_team_run_exact(hr_context *ctx, const hr_plan *plan);

/* The plan's n_threads. */
int hr_team_count(const hr_member *self);

/* From 0; below n_leaders in a task. */
int hr_member_index(const hr_member *self);

/* Within a task: runs pieces [0, n_pieces) on this thread and any idle ones, and waits for them.
 * Pieces are skipped once the team has stopped, and cannot share work in their turn. */
void hr_team_share(hr_member *self, int64_t n_pieces, hr_task *piece, void *job);

/* Whether the work has failed or been interrupted. This is also what lets callbacks run, so a task
 * that may last long without sharing calls it often. */
bool hr_team_stopped(hr_member *self);

/* Lets time pass while another thread works, the more the higher the count of calls so far. */
void hr_team_wait(hr_member *self, int64_t n_waits);

void hr_team_fail(hr_member *self, hr_status status);

/* Reports that a further `share` of the whole plan is done. */
void hr_team_advance(hr_member *self, double share);
