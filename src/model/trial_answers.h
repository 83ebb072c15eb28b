/* What the model of one split says of its test rows, in the terms of the whole data. */
#pragma once

#include "data/outputs.h"
#include "data/trials.h"

/* Fills in the answers of `trial`, which the caller clears, also on failure. `whole` has the
 * classes of the whole data, if the task is to classify. */
hr_status hr_trial_ask(hr_context *ctx, const hr_trials *trials, const hr_labels *whole,
                       hr_model *model, const hr_data *test, hr_trial *trial);
