/* Finding the first value of a data set that a learner cannot take. */
#pragma once

#include "data/data.h"

/* HR_ERR_DATA, naming the row and column, for the first value that is NaN or infinite. */
hr_status hr_data_check_finite(hr_context *ctx, const hr_data *data);

/* The same for the first that is infinite as a float. NaN passes. */
hr_status hr_data_check_floats(hr_context *ctx, const hr_data *data);

/* The same for the first that is not finite, or is below zero. */
hr_status hr_data_check_not_negative(hr_context *ctx, const hr_data *data);
