/* Which kinds of answer a model has. */
#pragma once

#include "model/model.h"

/* Fails, with the cause, if the model has no such answers. The data is not looked at. */
hr_status hr_model_check_wanted(hr_context *ctx, const hr_model *model,
                                const hr_prediction *prediction);

/* The same for SHAP values. */
hr_status hr_model_check_shap(hr_context *ctx, const hr_model *model);

/* How many of them each row gets. */
int64_t hr_model_n_answers(const hr_model *model, hr_wanted wanted);
