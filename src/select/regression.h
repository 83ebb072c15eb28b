/* Scores of predicted values against real targets. */
#pragma once

#include "core/arrays.h"
#include "core/context.h"
#include "data/data.h"

/* Adds to `scores` what hr_model_evaluate() lists for regression, over the rows of all ranks.
 * `data` has one finite number as each row's target. */
hr_status hr_score_values(hr_context *ctx, const hr_data *data, const double *predicted,
                          hr_arrays *scores);
