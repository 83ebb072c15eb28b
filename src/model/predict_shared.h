/* Sharing the rows of a prediction among ranks, or among GPUs. */
#pragma once

#include "model/model.h"

/* A joint call, after which every rank has the answers for all of its rows. */
hr_status hr_predict_shared(hr_context *ctx, const hr_model *model, hr_prediction prediction);
