/* A model's answers for rows, on this rank alone. */
#pragma once

#include "model/model.h"

/* For the user's rows, which are first transformed as in training. */
hr_status hr_model_answer_raw(hr_context *ctx, const hr_model *model,
                              const hr_prediction *prediction);

/* For rows that have been through the model's transform. It sets the players itself. */
hr_status hr_model_answer(hr_context *ctx, const hr_model *model, hr_prediction prediction);
