/* Scores of a model that tells normal rows from outliers. */
#pragma once

#include "core/arrays.h"
#include "core/context.h"
#include "data/data.h"

/* Whether a row has the label 1 or -1. */
bool hr_has_sign(const hr_target *target, int64_t row);

/* Adds to `scores` what hr_model_evaluate() lists for a one-class model, over the rows of all
 * ranks. `predicted` holds +1 or -1 for each row, and is overwritten. */
hr_status hr_score_outliers(hr_context *ctx, const hr_data *data, double *predicted,
                            hr_arrays *scores);
