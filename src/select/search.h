/* The search handle: what a caller has asked for, before any data is seen. */
#pragma once

#include "data/trials.h"
#include "model/search_options.h"

typedef struct hr_axis {
    char *name;
    hr_strings values;
} hr_axis;

typedef struct hr_axes {
    hr_axis *items;
    int64_t n;
} hr_axes;

/* Each split's `train` is an allocation that holds its `test` too. */
typedef struct hr_splits {
    hr_row_split *items;
    int64_t n;
} hr_splits;

typedef struct hr_candidates {
    hr_options **items;
    int64_t n;
} hr_candidates;

struct hr_search {
    hr_options *settings;
    hr_axes axes;
    hr_candidates candidates;
    hr_splits splits;
};

/* These append a copy. A candidate that is no learner has NULL for its options. */
hr_status hr_axes_add(hr_context *ctx, hr_axes *axes, const char *name, const char *const *values,
                      int64_t n_values);
hr_status hr_candidates_add(hr_context *ctx, hr_candidates *candidates, const hr_options *options);
hr_status hr_splits_add(hr_context *ctx, hr_splits *splits, const hr_row_split *split);

void hr_axes_clear(hr_axes *axes);
void hr_candidates_clear(hr_candidates *candidates);
void hr_splits_clear(hr_context *ctx, hr_splits *splits);
