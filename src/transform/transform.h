/* The transform: all that stands between the user's columns and a learner's.
 *
 * It works in two steps. hr_transform_fit() looks at training rows and writes what it learns as
 * "transform/" arrays, which docs/model-file.md lists. hr_transform_apply() then turns any data set
 * with those columns into plain rows. A *column* is the user's, and a *feature* the learner's.
 *
 * Most arrays need no change. Their transform is *direct*: each feature is its column, found by
 * position, and only the codes of categories are translated. A table, a request to scale, or a
 * category that the learner cannot take gives the transform a list of features instead:
 *
 *   for trees     every column in its place, a date as days elapsed; then the calendar parts
 *   for others    column by column: numbers filled and scaled, categories and calendar parts
 *                 one-hot, and a mark for gaps where training had some
 *
 * An open transform is never changed, so threads may share it. */
#pragma once

#include "data/scaling.h"
#include "transform/categories.h"
#include "transform/feature.h"

/* All zeros is closed. It borrows from the arrays that it was opened on. */
typedef struct hr_transform {
    int64_t n_cols, index_base;
    bool open_ended; /* Data of any form may be wider, as for a model from LIBSVM. */
    bool pairwise;   /* The columns are the training rows, and the learner checks them itself. */
    hr_data *schema; /* The columns' names and kinds; of no columns if they have no names. */
    bool from_table;
    hr_dictionaries dictionaries; /* By column. */

    int64_t n_features;
    hr_feature_formula *features; /* NULL if it is direct. Those of one part of a column adjoin. */
    const int32_t *sources;       /* Each feature's column; NULL if it is direct. */
    const uint8_t *categorical;   /* For each feature, whether it holds codes; or NULL. */
    const int64_t *n_pooled;      /* For each dictionary, the rare levels left out; or NULL. */
    bool one_hot;                 /* The features are finite numbers, and never codes. */
    hr_dtype dtype;               /* Of the features in a list. */

    double target_shift, target_scale; /* The learner sees (target - shift) / scale. */
} hr_transform;

/* What a learner wants of a transform. */
typedef struct hr_recipe {
    bool one_hot;     /* It takes neither categories nor gaps. */
    hr_scaling scale; /* Not HR_SCALE_AUTO. Only with `one_hot` is it other than none. */
    bool regresses;   /* Then the target is standardised if the columns are scaled. */
    bool pairwise;

    /* The transform of a model that training continues, with its arrays; or NULL. It is kept. */
    const hr_transform *earlier;
    const hr_arrays *earlier_arrays;
} hr_recipe;

/* Whether a transform that is learned afresh from `data` would be direct. */
static inline bool hr_recipe_is_direct(const hr_recipe *recipe, const hr_data *data) {
    return !hr_data_is_table(data) && recipe->scale == HR_SCALE_NONE &&
           !(recipe->one_hot && data->n_categorical > 0);
}

/* For `data`, a shallow copy, that is to continue the model of `earlier`: LIBSVM text states
 * neither its index base nor its width, so it takes that model's. Other data stays as it is. */
hr_status hr_transform_continue(hr_context *ctx, const hr_transform *earlier, hr_data *data);

/* Learns from the rows of `data` that have weight, adds the result to `arrays`, and opens that.
 * After either function the caller clears the transform, also on failure. */
hr_status hr_transform_fit(hr_context *ctx, const hr_recipe *recipe, const hr_data *data,
                           hr_arrays *arrays, hr_transform *fitted);

/* Checks arrays that may come from any file. */
hr_status hr_transform_open(hr_context *ctx, const hr_arrays *arrays, bool pairwise,
                            hr_transform *opened);
void hr_transform_clear(hr_transform *transform);

/* A data set as a learner takes it. */
typedef struct hr_plain {
    hr_data data; /* Borrows from the original all but what follows. Never hr_data_free() it. */
    void *copies[HR_DATA_MAX_OWNED];
    double *targets;
} hr_plain;

/* Gives the features of every row, without a copy where they are the columns. With a list of
 * features, named columns are found by name, in any order and letter case, and others are ignored.
 * The caller clears `plain`, also on failure. */
hr_status hr_transform_apply(hr_context *ctx, const hr_transform *transform, const hr_data *data,
                             hr_plain *plain);

/* The same for rows to learn from, whose target is scaled too. */
hr_status hr_transform_apply_with_target(hr_context *ctx, const hr_transform *transform,
                                         const hr_data *data, hr_plain *plain);
void hr_plain_clear(hr_context *ctx, hr_plain *plain);

static inline bool hr_transform_scales_target(const hr_transform *transform) {
    return transform->target_shift != 0.0 || transform->target_scale != 1.0;
}

/* Takes a learner's predictions back to the units of the target. */
void hr_transform_restore(const hr_transform *transform, double *predictions, int64_t n);

/* The column that a feature comes from. */
static inline int64_t hr_feature_column(const hr_transform *transform, int64_t feature) {
    return transform->sources ? transform->sources[feature] : feature;
}

/* ---- One row. These two never allocate, lock or fail. ---- */

/* The cell for a category's name in a categorical column: its code; or else, if the column pools
 * rare levels, theirs; or else NaN. */
double hr_transform_code(const hr_transform *transform, int64_t column, const char *name);

/* Turns n_cols cells, which are numbers, codes, seconds or NaN, into n_features of `dtype`. */
void hr_transform_row(const hr_transform *transform, const double *cells, hr_dtype dtype,
                      void *features);
