/* What a learner is: a way from a data set to named arrays, and from those to predictions. */
#pragma once

#include "core/arrays.h"
#include "core/options.h"
#include "data/labels.h"

/* What a learner's options ask it to do. */
typedef struct hr_purpose {
    hr_task_kind task;
    bool pairwise; /* The columns are the training rows, and the learner checks them itself. */
} hr_purpose;

typedef struct hr_training {
    const hr_options *options;
    const hr_data *data;       /* At least one row and one column. */
    const hr_classes *classes; /* These two to classify; else NULL. */
    const int32_t *row_class;
    const double *targets; /* To regress, a finite one for each row; else NULL. */
} hr_training;

/* What a model takes and gives. */
typedef struct hr_signature {
    hr_purpose purpose;
    int64_t n_cols, n_classes;
} hr_signature;

typedef enum hr_wanted { HR_WANT_PREDICTIONS, HR_WANT_DECISIONS, HR_WANT_PROBABILITIES } hr_wanted;

typedef struct hr_prediction {
    const hr_options *options;
    const hr_data *data; /* Of the model's width, unless open-ended or pairwise. */
    hr_wanted wanted;
    double *out;
} hr_prediction;

typedef struct hr_learner {
    const hr_option_table *options; /* Their group is the learner's name. */
    const char *regression_hint;    /* How to ask it for regression. */

    hr_purpose (*purpose)(const hr_options *options);

    /* Adds the "learner/", "calibration/" and "report/" arrays. */
    hr_status (*train)(hr_context *ctx, const hr_training *training, hr_arrays *arrays);

    /* Checks arrays that may come from any file, and makes a predictor that borrows them. The
     * caller closes `*predictor` if it is set, also on failure. */
    hr_status (*open)(hr_context *ctx, const hr_arrays *arrays, const hr_signature *signature,
                      void **predictor);
    void (*close)(void *predictor);

    int64_t (*n_decisions)(const void *predictor, const hr_options *options);
    int64_t (*n_probabilities)(const void *predictor);
    hr_status (*predict)(hr_context *ctx, const void *predictor, const hr_prediction *prediction);

    /* Adds the array that hr_model_derive() was asked for. */
    hr_status (*derive)(hr_context *ctx, const void *predictor, const char *name,
                        hr_arrays *arrays);
} hr_learner;
