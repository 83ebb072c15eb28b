/* What the predictions of many rows and of one share. */
#pragma once

#include "model/model.h"

/* Fails, with the cause, if the model has no such answers. The data is not looked at. */
hr_status hr_model_check_wanted(hr_context *ctx, const hr_model *model,
                                const hr_prediction *prediction);
