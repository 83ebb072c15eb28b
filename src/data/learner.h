/* What a learner is: a way from a data set to named arrays, and from those to predictions. */
#pragma once

#include "core/arrays.h"
#include "core/options.h"
#include "data/labels.h"

typedef struct hr_training {
    const hr_options *options;
    const hr_data *data; /* At least one row and one column. */
    const hr_classes *classes;
    const int32_t *row_class;
} hr_training;

typedef struct hr_prediction {
    const hr_options *options;
    const hr_data *data; /* Of the model's width, unless its columns are open-ended. */
    bool decisions;      /* Whether decision values are wanted, and not predictions. */
    double *out;
} hr_prediction;

typedef struct hr_learner {
    const hr_option_table *options; /* Their group is the learner's name. */

    /* Adds the "learner/" and "report/" arrays. */
    hr_status (*train)(hr_context *ctx, const hr_training *training, hr_arrays *arrays);

    /* Checks arrays that may come from any file, and makes a predictor that borrows them. The
     * caller closes `*predictor` if it is set, also on failure. */
    hr_status (*open)(hr_context *ctx, const hr_arrays *arrays, int64_t n_cols, int64_t n_classes,
                      void **predictor);
    void (*close)(void *predictor);

    int64_t (*n_decisions)(const void *predictor, const hr_options *options);
    hr_status (*predict)(hr_context *ctx, const void *predictor, const hr_prediction *prediction);

    /* Adds the array that hr_model_derive() was asked for. */
    hr_status (*derive)(hr_context *ctx, const void *predictor, const char *name,
                        hr_arrays *arrays);
} hr_learner;
