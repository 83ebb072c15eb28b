/* A growing list of strings, packed as models store text: each one ended by a zero byte. */
#pragma once

#include "core/base.h"

/* All zeros is the empty list. */
typedef struct hr_strings {
    int64_t n, n_bytes;
    char *bytes;
    int64_t *starts; /* Where each string begins in `bytes`. */
    int64_t capacity, byte_capacity;
} hr_strings;

static inline const char *hr_strings_at(const hr_strings *list, int64_t i) {
    return list->bytes + list->starts[i];
}

/* Makes room for `n` more strings of `n_bytes` in all, zero bytes included. */
hr_status hr_strings_reserve(hr_context *ctx, hr_strings *list, int64_t n, int64_t n_bytes);

/* Append one string: the `length` bytes at `text`, or all of it. */
hr_status hr_strings_add_span(hr_context *ctx, hr_strings *list, const char *text, int64_t length);
hr_status hr_strings_add(hr_context *ctx, hr_strings *list, const char *text);

/* Appends every string in `n_bytes` of packed text, whose last byte must be zero. */
hr_status hr_strings_add_packed(hr_context *ctx, hr_strings *list, const char *bytes,
                                int64_t n_bytes);

/* Frees the strings and leaves the empty list. */
void hr_strings_clear(hr_strings *list);
