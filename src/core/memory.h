/* Host memory, counted against the `max_memory` of the running call. Any thread may call. */
#pragma once

#include "core/base.h"

/* Stores in `*pointer` an array of `count` elements, aligned to 64 bytes and never NULL, or fails
 * with the bytes needed and available. */
#define HR_ALLOC(ctx, pointer, count) hr_alloc(ctx, count, sizeof **(pointer), false, pointer)
#define HR_ALLOC_ZERO(ctx, pointer, count) hr_alloc(ctx, count, sizeof **(pointer), true, pointer)
hr_status hr_alloc(hr_context *ctx, int64_t count, int64_t size, bool zero, void *pointer);

/* The same for one zeroed struct that ends in a flexible array of `count` doubles. */
#define HR_ALLOC_WITH_DOUBLES(ctx, pointer, count)                                                 \
    hr_alloc(ctx, (count) + hr_ceil_div(sizeof **(pointer), sizeof(double)), sizeof(double), true, \
             pointer)

/* Resizes `*pointer` (which may be NULL), keeping its contents but only malloc's alignment.
 * On failure the old array stands. */
#define HR_RESIZE(ctx, pointer, count) hr_resize(ctx, count, sizeof **(pointer), pointer)
hr_status hr_resize(hr_context *ctx, int64_t count, int64_t size, void *pointer);

/* Returns memory to the call's budget. Memory that outlives its call is given to free(), or
 * comes here with a NULL context. */
void hr_free(hr_context *ctx, void *memory);

hr_status hr_strdup(hr_context *ctx, const char *text, char **copy);

/* Counts `bytes` that an earlier call allocated, such as a data set's, against this one, until
 * it ends or they are refunded. */
hr_status hr_memory_charge(hr_context *ctx, int64_t bytes);
void hr_memory_refund(hr_context *ctx, int64_t bytes);

/* What the call may still allocate. Without a `max_memory` it asks the system (some 50 us), so
 * small jobs should not. */
int64_t hr_memory_left(hr_context *ctx);

/* The `max_memory` setting in bytes, or 0 for a share of what is free. */
int64_t hr_memory_cap(const hr_context *ctx);
