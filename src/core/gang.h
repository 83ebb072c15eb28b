/* A gang: the GPUs of the `device` setting as the ranks of one job, each on a thread of its own.
 * What can be shared between processes is thus shared between GPUs by the same code. */
#pragma once

#include "core/context.h"
#include "core/crew.h"

/* How many GPUs should take part in a job of `n_shares`, on data in the memory of `data_gpu`. It is
 * 1 on a rank. */
int hr_gang_size(hr_context *ctx, int data_gpu, int64_t n_shares);

/* Calls `work` on every rank at once, as one joint call that shares by tasks. Rank 0 is `ctx`, on
 * the calling thread. The other contexts have its settings and its clock, and are kept with their
 * GPUs until it is freed. All divide its threads and its budget. */
typedef hr_status hr_gang_work(hr_context *ctx, void *user);
hr_status hr_gang_run(hr_context *ctx, int size, hr_gang_work *work, void *user);
