/* Reading the option monotonic_cst. */
#pragma once

#include "data/learner.h"

/* Stores an array with -1, 0 or 1 for each column, or NULL if no column is constrained. Refuses an
 * output of more than two classes. The caller frees the array. */
hr_status hr_monotone_read(hr_context *ctx, const hr_training *training,
                           const hr_option_value *option, int8_t **directions);
