/* A buffer that grows as input arrives. */
#pragma once

#include "core/base.h"

/* All zeros is the empty buffer. */
typedef struct hr_bytes {
    char *data;
    int64_t size, capacity;
} hr_bytes;

hr_status hr_bytes_reserve(hr_context *ctx, hr_bytes *bytes, int64_t capacity);

/* Leaves room for at least one more byte, on the way to `wanted` in all. It grows by `expected`,
 * the bytes known to be coming, or else by doubling: a size that a file merely claims is never
 * allocated. */
hr_status hr_bytes_make_room(hr_context *ctx, hr_bytes *bytes, int64_t wanted, int64_t expected);

/* Removes the first `n` bytes. */
void hr_bytes_drop(hr_bytes *bytes, int64_t n);

bool hr_bytes_start_with(const hr_bytes *bytes, const char *prefix);
