/* The trials that a learner can run together. */
#pragma once

#include "data/learner.h"
#include "data/outputs.h"

/* Runs and delivers those that go well in a batch, and marks them in `settled`, which is candidates
 * x splits. Any other is left alone, so that a fit of its own can say what is wrong with it.
 * `labels` are those of all the data, to classify. */
hr_status hr_trial_batches_run(hr_context *ctx, const hr_learner *learner, const hr_data *data,
                               const hr_labels *labels, const hr_trials *trials, bool *settled);
