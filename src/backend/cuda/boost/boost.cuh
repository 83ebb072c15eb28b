/* Boosting on the GPU. */
#pragma once

#include "boost/backend.h"

extern const hr_boost_backend hr_cuda_boost;
