/* A data set's target as numbers to regress on. */
#pragma once

#include "data/data.h"

/* Points at one finite number for each row, or fails, naming the first row that has none. */
hr_status hr_target_numbers(hr_context *ctx, const hr_data *data, const double **numbers);

/* Whether the first target that is not a whole number is a fraction. */
bool hr_target_is_continuous(const hr_data *data);
