/* The score of a classifier's probabilities. */
#pragma once

#include "core/arrays.h"
#include "model/model.h"
#include "select/truth.h"

/* Stores an array of all probabilities for `data` if the model is scored by them, and else NULL.
 * The caller frees it, also on failure. */
hr_status hr_log_loss_predict(hr_context *ctx, const hr_model *model, const hr_data *data,
                              double **probabilities);

/* Adds "log_loss" of one output, over the rows of all ranks, unless `probabilities` is NULL. As in
 * scikit-learn, none counts as less than DBL_EPSILON; a class that the model lacks has that. */
hr_status hr_score_log_loss(hr_context *ctx, const hr_model *model, int64_t output,
                            const hr_data *data, const hr_truth *truth, const double *probabilities,
                            hr_arrays *scores);
