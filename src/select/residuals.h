/* How a regression's errors are spread. */
#pragma once

#include "core/arrays.h"

/* Adds "points", "residual_edges" and "residual_weights". Some row has weight. */
hr_status hr_residuals_add(hr_context *ctx, const hr_model *model, const hr_data *data,
                           hr_arrays *curves);
