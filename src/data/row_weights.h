/* The weights of rows times those of their classes. */
#pragma once

#include "data/learner.h"

/* Stores an array with the weight of each of `rows`, which is `training` or its `valid`, or NULL if
 * all are 1. `class_weight` is NULL, a map by label, or any word to balance the classes of
 * `training`; with several outputs a row has the product of their factors. Refuses weights that are
 * all zero. The caller frees the array, also on failure. */
hr_status hr_rows_weigh(hr_context *ctx, const hr_training *training, const hr_training *rows,
                        const hr_option_value *class_weight, double **weights);

/* The factors of one output's classes alone, at their places among those of all outputs. */
hr_status hr_output_weigh(hr_context *ctx, const hr_training *training,
                          const hr_option_value *option, int64_t output, double *factors);
