/* Reading what the library returns. */
#pragma once

#include "hedgerow.h"

/* The values of a model's array, or NULL if it has none of that name. */
const void *model_values(const hr_model *model, const char *name);

/* The class at each place of the model's file. It lasts until the process ends. */
const int64_t *model_class_order(const hr_model *model);

/* For each row of n_rows x k probabilities, the class with the largest; of equals, the first in
 * `order`. */
void pick_likeliest(const double *chances, int64_t n_rows, int64_t k, const int64_t *order,
                    double *picked);

/* Says LIBSVM's lines about a regression's errors, if the model knows them. Its trainer and its
 * predictor differ by the `gap` before the number. */
void say_noise_scale(const hr_model *model, const char *gap);
