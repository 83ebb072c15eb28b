/* Boosting on the CPU. */
#pragma once

#include "boost/backend.h"

extern const hr_boost_backend hr_cpu_boost;
