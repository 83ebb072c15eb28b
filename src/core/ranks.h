/* What ranks that each have a part of the rows work out together. Every rank must make the same
 * calls in the same order, on the calling thread, and gets the same result. Unless the running call
 * shares by rows, there is one rank, and they change nothing. */
#pragma once

#include "core/context.h"
#include "core/string_list.h"

int hr_own_rank(const hr_context *ctx);
int hr_n_ranks(const hr_context *ctx);
static inline bool hr_has_other_ranks(const hr_context *ctx) { return hr_n_ranks(ctx) > 1; }

/* Replace each value by its sum, or its maximum, over the ranks. */
hr_status hr_ranks_sum(hr_context *ctx, double *values, int64_t n_values);
hr_status hr_ranks_add(hr_context *ctx, int64_t *values, int64_t n_values);
hr_status hr_ranks_most(hr_context *ctx, int64_t *values, int64_t n_values);

/* Sends each rank r the words spans[r] of `out`, and receives that rank's at in + r * room. Both
 * arrays have at most INT32_MAX words. */
hr_status hr_ranks_trade(hr_context *ctx, const uint64_t *out, const hr_span *spans, uint64_t *in,
                         int64_t room);

/* Gives every rank all shares of an array, of which rank r's is from starts[r] to starts[r + 1]. */
hr_status hr_ranks_complete(hr_context *ctx, void *bytes, const int64_t *starts);

/* Sets every bit that any rank has set, so it unites parts that are zeros on all ranks but one. The
 * second gives all ranks the bytes of one. Both need the alignment of an int64_t. */
hr_status hr_ranks_merge(hr_context *ctx, void *bytes, int64_t n_bytes);
hr_status hr_ranks_follow(hr_context *ctx, int rank, void *bytes, int64_t n_bytes);

/* Where this rank's `n` things lie among those of all ranks, and how many those are. */
hr_status hr_ranks_place(hr_context *ctx, int64_t n, int64_t *first, int64_t *n_all);

/* Whether all ranks have the same word. */
hr_status hr_ranks_are_alike(hr_context *ctx, uint64_t word, bool *are_alike);

/* Whether it is true on any rank. */
hr_status hr_ranks_any(hr_context *ctx, bool *flag);

/* Whether any rank's clock is past its deadline, which is finite on all ranks or on none. */
hr_status hr_ranks_are_late(hr_context *ctx, double deadline, bool *are_late);

/* Replaces the allocated array `*pointer` of `*count` elements by those of all ranks, in their
 * order. On failure the old one stands. */
#define HR_GATHER(ctx, pointer, count) hr_ranks_gather(ctx, count, sizeof **(pointer), pointer)
hr_status hr_ranks_gather(hr_context *ctx, int64_t *count, int64_t size, void *pointer);

/* Adds the strings of all ranks, in their order, to `all`. */
hr_status hr_ranks_gather_strings(hr_context *ctx, const hr_strings *own, hr_strings *all);

/* The largest size of weights times values, over the rows of all ranks. NULL values or weights are
 * all 1. */
hr_status hr_ranks_largest(hr_context *ctx, const double *values, const float *weights, int64_t n,
                           double *largest);

/* Their sum, divided by `divisor`. It is taken in fixed point, so its bits do not depend on how the
 * rows are ordered or shared out. NaN if a term is not finite. */
hr_status hr_ranks_mean(hr_context *ctx, const double *values, const float *weights, int64_t n,
                        double divisor, double *mean);
