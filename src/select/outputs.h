/* Scores of a model with several outputs. */
#pragma once

#include "model/model.h"

/* Adds to `scores` the mean over the outputs of each score that is one number. */
hr_status hr_score_outputs(hr_context *ctx, const hr_model *model, const hr_data *data,
                           hr_arrays *scores);
