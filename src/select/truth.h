/* The true class of each row of a test set, in a model's terms. */
#pragma once

#include "core/context.h"
#include "data/labels.h"

typedef struct hr_truth {
    hr_strings names;   /* The model's classes, then those that only the data has, ascending. */
    int32_t *row_class; /* Positions in `names`; unspecified for rows of weight 0. */
} hr_truth;

/* Matches the target of `data` to the `known` classes of a model. Every rank gets
 * the same names. Refuses labels of a kind that the model could never predict. */
hr_status hr_truth_find(hr_context *ctx, const hr_classes *known, const hr_data *data,
                        hr_truth *truth);

void hr_truth_clear(hr_truth *truth);
