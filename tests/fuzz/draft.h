/* A model file as a list of arrays, to be changed and written again. All is scratch memory. */
#pragma once

#include "fuzz/fuzzer.h"

enum { MOST_ARRAYS = 128 };

typedef struct draft {
    hr_array arrays[MOST_ARRAYS];
    int64_t n;
} draft;

/* NULL unless the file is whole, and has some arrays. They need not make a model. */
draft *draft_read(hr_context *ctx, blob file);

/* The file, with its checksum. */
blob draft_write(hr_context *ctx, const draft *d);

/* Adds an array, if there is room, or replaces the one of that name. */
void draft_put(draft *d, hr_array array);
void draft_remove(draft *d, int64_t index);

static inline blob array_blob(const hr_array *array) {
    return (blob){(char *)array->values, array->n_values * hr_dtype_size(array->dtype)};
}
