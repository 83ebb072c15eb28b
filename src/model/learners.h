/* The table of learners. */
#pragma once

#include "data/learner.h"

/* The learner that these options are for; HR_ERR_ARGUMENT if they are of another group. */
hr_status hr_learner_of(hr_context *ctx, const hr_options *options, const hr_learner **learner);
