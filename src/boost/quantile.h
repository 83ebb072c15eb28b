/* An exact weighted quantile, from integer counts of its bytes. */
#pragma once

#include "core/base.h"

/* The least of the values that, with those below it, has this share of their weight over all ranks.
 * Weights are those of a plan, and some is positive; NULL means all 1. */
hr_status hr_quantile(hr_context *ctx, const double *values, const float *weights, int64_t n,
                      double share, double *quantile);
