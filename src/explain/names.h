/* What an explanation calls a model's columns and outputs. All append to `names`. */
#pragma once

#include "model/model.h"

/* A column without a name has its index, as in LIBSVM text. */
hr_status hr_name_columns(hr_context *ctx, const hr_model *model, hr_strings *names);

/* One for each class, except the first of two, or else for each target. */
hr_status hr_name_outputs(hr_context *ctx, const hr_model *model, hr_strings *names);

/* One for each pair of classes: "cat vs dog". */
hr_status hr_name_pairs(hr_context *ctx, const hr_model *model, hr_strings *names);

/* Adds the list that one of those makes to `arrays`. */
typedef hr_status hr_namer(hr_context *ctx, const hr_model *model, hr_strings *names);
hr_status hr_put_names(hr_context *ctx, const hr_model *model, hr_namer *namer, hr_arrays *arrays,
                       const char *name);
