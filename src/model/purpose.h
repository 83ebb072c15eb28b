/* What a learner's options come to once the data is known. */
#pragma once

#include "data/learner.h"
#include "transform/transform.h"

/* The learner's purpose, with its task decided. It is still marked open if the target decided, and
 * then `*reason`, unless that is NULL, says how. */
hr_purpose hr_purpose_settle(const hr_learner *learner, const hr_options *options,
                             const hr_data *data, const char **reason);

/* A copy of the options in which those that follow from the task are spelt out. The caller frees
 * it, also on failure. */
hr_status hr_options_settle(hr_context *ctx, const hr_learner *learner, const hr_options *options,
                            hr_task_kind task, hr_options **settled);

/* The transform that a settled purpose needs for this data. */
hr_recipe hr_recipe_for(const hr_learner *learner, const hr_purpose *purpose, const hr_data *data);
