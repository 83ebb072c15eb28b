/* Whether training can continue from an earlier model. */
#pragma once

#include "core/arrays.h"

/* Fails unless `model` is of this learner, and reads and predicts what the "transform/" of `arrays`
 * says. Messages call such a model `noun`. */
hr_status hr_earlier_check(hr_context *ctx, const hr_model *model, const char *learner,
                           const char *noun, const hr_arrays *arrays);
