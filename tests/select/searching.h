/* Searches through the public API, in a line each. What they return lasts until the test ends. */
#pragma once

#include <string.h>

#include "support/fit.h"
#include "support/harness.h"
#include "support/sample.h"
#include "support/scratch.h"

static inline void release_search(void *search) { hr_search_free(search); }

static inline hr_search *new_search(hr_context *ctx, const char *settings) {
    hr_search *search = NULL;
    assert_ok(ctx, hr_search_new(ctx, learner_options(ctx, "search", settings), &search));
    return keep(search, release_search);
}

#define VARY(ctx, search, name, ...)                                                               \
    assert_ok(ctx, hr_search_vary(ctx, search, name, (const char *[]){__VA_ARGS__},                \
                                  HR_COUNT_OF(((const char *[]){__VA_ARGS__}))))

static inline hr_arrays *validate(hr_context *ctx, const char *settings, const hr_options *options,
                                  const hr_data *data) {
    hr_arrays *results = NULL;
    assert_ok(ctx, hr_cross_validate(ctx, new_search(ctx, settings), options, data, &results));
    return keep_arrays(results);
}

static inline hr_arrays *tune(hr_context *ctx, const hr_search *search, const hr_options *options,
                              const hr_data *data, hr_model **best) {
    hr_arrays *results = NULL;
    assert_ok(ctx, hr_tune(ctx, search, options, data, &results, best));
    if (best) keep_model(*best);
    return keep_arrays(results);
}

static inline const hr_array *result(const hr_arrays *results, const char *name) {
    const hr_array *array = hr_arrays_find(results, name);
    assert_non_null(array);
    return array;
}

static inline const double *reals(const hr_arrays *results, const char *name) {
    return result(results, name)->values;
}

static inline const int64_t *integers(const hr_arrays *results, const char *name) {
    return result(results, name)->values;
}

/* The strings of a text array, each followed by a space. */
static inline const char *words(const hr_arrays *results, const char *name) {
    const hr_array *array = result(results, name);
    char *text = SCRATCH(char, array->n_values + 1);
    memcpy(text, array->values, array->n_values);
    for (int64_t i = 0; i < array->n_values; i++)
        if (!text[i]) text[i] = ' ';
    return text;
}

/* The rows that split `s` tests, or else all the others. */
static inline hr_data *fold_rows(hr_context *ctx, const hr_data *data, const hr_arrays *results,
                                 int64_t s, bool tested) {
    int64_t *rows = SCRATCH(int64_t, hr_data_n_rows(data));
    int64_t n = 0;
    hr_data *view = NULL;
    for (int64_t row = 0; row < hr_data_n_rows(data); row++)
        if ((integers(results, "row_split")[row] == s) == tested) rows[n++] = row;
    assert_ok(ctx, hr_data_view(ctx, data, rows, n, &view));
    return keep_data(view);
}
