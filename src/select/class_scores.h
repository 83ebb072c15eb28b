/* A classifier's scores of its predicted classes. */
#pragma once

#include "core/arrays.h"
#include "select/truth.h"

/* Adds to `scores` what hr_model_evaluate() lists for a classifier, over the rows of all ranks.
 * `predicted` holds a position in truth->names for each row of `data`. A ratio with nothing to
 * divide by is 0, as in scikit-learn. */
hr_status hr_score_classes(hr_context *ctx, const hr_data *data, const hr_truth *truth,
                           const double *predicted, hr_arrays *scores);
