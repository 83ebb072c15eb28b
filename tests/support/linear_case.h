/* Linear models in a line, and their objective by its definition. */
#pragma once

#include "support/fit.h"
#include "support/sample.h"

hr_model *fit_linear(hr_context *ctx, const hr_data *data, const char *settings);
hr_status try_linear(hr_context *ctx, const hr_data *data, const char *settings);

/* As sample_dense(), over a column-major copy in float. */
hr_data *sample_floats(hr_context *ctx, const sample *s);
