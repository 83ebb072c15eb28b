/* Scores of predictions against the truth. */
#pragma once

#include "core/arrays.h"
#include "select/truth.h"

/* Refuses a sum of row weights by which no mean can be taken. */
hr_status hr_check_total_weight(hr_context *ctx, double total);

hr_status hr_put_score(hr_context *ctx, hr_arrays *scores, const char *name, double value);

/* Adds to `scores` what hr_model_evaluate() lists for a classifier, over the rows of all ranks.
 * `predicted` holds a position in truth->names for each row of `data`. A ratio with nothing to
 * divide by is 0, as in scikit-learn. */
hr_status hr_score_classes(hr_context *ctx, const hr_data *data, const hr_truth *truth,
                           const double *predicted, hr_arrays *scores);
