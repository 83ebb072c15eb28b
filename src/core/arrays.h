/* Building and checking sets of named arrays, which keep the order they were added in. */
#pragma once

#include "core/string_list.h"

typedef struct hr_shape {
    int32_t n_dims;
    int64_t sizes[HR_MAX_DIMS];
} hr_shape;

enum { HR_ANY_SIZE = -1 };

#define HR_SCALAR ((hr_shape){0, {0}})
#define HR_VECTOR(n) ((hr_shape){1, {n}})
#define HR_MATRIX(n_rows, n_cols) ((hr_shape){2, {n_rows, n_cols}})

hr_status hr_arrays_new(hr_context *ctx, hr_arrays **arrays);

/* Adds an array, and stores in `*pointer` its uninitialised values for the caller to fill. */
hr_status hr_arrays_add(hr_context *ctx, hr_arrays *arrays, const char *name, hr_dtype dtype,
                        hr_shape shape, void *pointer);

/* Add a copy of some values, of another set's array, of one double, of one string, or of a list of
 * strings. */
hr_status hr_arrays_put(hr_context *ctx, hr_arrays *arrays, const char *name, hr_dtype dtype,
                        hr_shape shape, const void *values);
hr_status hr_arrays_put_copy(hr_context *ctx, hr_arrays *arrays, const hr_array *array);
hr_status hr_arrays_put_real(hr_context *ctx, hr_arrays *arrays, const char *name, double value);
hr_status hr_arrays_put_text(hr_context *ctx, hr_arrays *arrays, const char *name,
                             const char *text);
hr_status hr_arrays_put_strings(hr_context *ctx, hr_arrays *arrays, const char *name,
                                const hr_strings *list);

/* Stores in `*pointer` the values of an array that a model must have, with this type and shape
 * (a size may be HR_ANY_SIZE); anything else is HR_ERR_MODEL. */
hr_status hr_arrays_need(hr_context *ctx, const hr_arrays *arrays, const char *name, hr_dtype dtype,
                         hr_shape shape, void *pointer);

/* The same for text: its first string, or all of them appended to `list`. */
hr_status hr_arrays_need_text(hr_context *ctx, const hr_arrays *arrays, const char *name,
                              const char **text);
hr_status hr_arrays_need_strings(hr_context *ctx, const hr_arrays *arrays, const char *name,
                                 hr_strings *list);

/* HR_ERR_MODEL, saying of a model's array what is wrong with it: "is missing". */
hr_status hr_arrays_refuse(hr_context *ctx, const char *name, const char *fault);
