/* The search that each learner gets if none is asked for. */
#pragma once

#include "select/problem.h"

/* Appends the axes that suit these options, with values that suit the data. */
hr_status hr_default_axes(hr_context *ctx, const hr_problem *problem, const hr_options *options,
                          hr_axes *axes);
