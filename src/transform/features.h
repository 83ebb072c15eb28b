/* Deciding which features each column gives. */
#pragma once

#include "transform/levels.h"
#include "transform/transform.h"

/* Adds the "transform/features/" arrays. */
hr_status hr_features_learn(hr_context *ctx, const hr_recipe *recipe, const hr_data *data,
                            const hr_kept_levels *kept, hr_arrays *arrays);
