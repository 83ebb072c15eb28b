/* Scores of a model that tells normal rows from outliers. */
#pragma once

#include "core/arrays.h"
#include "core/context.h"
#include "data/data.h"

/* Adds to `scores` what hr_model_evaluate() lists for a one-class model, over the rows of all
 * ranks. `predicted` holds +1 or -1 for each row, and is overwritten. */
hr_status hr_score_outliers(hr_context *ctx, const hr_collective *collective, const hr_data *data,
                            double *predicted, hr_arrays *scores);
