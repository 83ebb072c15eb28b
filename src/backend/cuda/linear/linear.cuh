/* Linear models on the GPU. */
#pragma once

#include "linear/backend.h"

extern const hr_linear_backend hr_cuda_linear;

hr_status hr_cuda_linear_predict(const hr_worker *worker, const hr_linear_query *query);
