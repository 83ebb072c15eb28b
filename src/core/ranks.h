/* What the ranks of the context's collective work out together. Every rank must make the same calls
 * in the same order, and gets the same result. In one process they change nothing. */
#pragma once

#include "core/context.h"

static inline bool hr_has_other_ranks(const hr_context *ctx) {
    return hr_context_collective(ctx)->n_ranks > 1;
}

/* Replace each value by its sum, or its maximum, over the ranks. */
hr_status hr_ranks_sum(hr_context *ctx, double *values, int64_t n_values);
hr_status hr_ranks_add(hr_context *ctx, int64_t *values, int64_t n_values);
hr_status hr_ranks_most(hr_context *ctx, int64_t *values, int64_t n_values);

/* Whether it is true on any rank. */
hr_status hr_ranks_any(hr_context *ctx, bool *flag);

/* Whether any rank's clock is past its deadline, which is finite on all ranks or on none. */
hr_status hr_ranks_are_late(hr_context *ctx, double deadline, bool *are_late);

/* Replaces the allocated array `*pointer` of `*count` elements by those of all ranks, in their
 * order. On failure the old one stands. */
#define HR_GATHER(ctx, pointer, count) hr_ranks_gather(ctx, count, sizeof **(pointer), pointer)
hr_status hr_ranks_gather(hr_context *ctx, int64_t *count, int64_t size, void *pointer);

/* The largest size of weights times values, over the rows of all ranks. NULL values or weights are
 * all 1. */
hr_status hr_ranks_largest(hr_context *ctx, const double *values, const float *weights, int64_t n,
                           double *largest);

/* Their sum, divided by `divisor`. It is taken in fixed point, so its bits do not depend on how the
 * rows are ordered or shared out. NaN if a term is not finite. */
hr_status hr_ranks_mean(hr_context *ctx, const double *values, const float *weights, int64_t n,
                        double divisor, double *mean);
