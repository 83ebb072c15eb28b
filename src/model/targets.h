/* A data set's target as numbers to regress on, or to rank by. */
#pragma once

#include "data/data.h"

/* Points at rows x `n_outputs` finite numbers, or fails, naming the first row that lacks one. */
hr_status hr_target_numbers(hr_context *ctx, const hr_data *data, int64_t n_outputs,
                            const double **numbers);

/* HR_ERR_DATA unless the rows have the groups that ranking takes for its queries. */
hr_status hr_queries_check(hr_context *ctx, const hr_data *data);
