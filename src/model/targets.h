/* A data set's target as numbers to regress on. */
#pragma once

#include "data/data.h"

/* Points at rows x `n_outputs` finite numbers, or fails, naming the first row that lacks one. */
hr_status hr_target_numbers(hr_context *ctx, const hr_data *data, int64_t n_outputs,
                            const double **numbers);

/* HR_ERR_DATA unless the rows have the groups that ranking takes for its queries. */
hr_status hr_queries_check(hr_context *ctx, const hr_data *data);

/* Whether the first target that is not a whole number is a fraction. */
bool hr_target_is_continuous(const hr_data *data);

/* The task that the target suggests, and a literal that says why. With `any_classes`, whole numbers
 * are classes however many there are. */
hr_task_kind hr_target_infer_task(const hr_data *data, bool any_classes, const char **reason);

/* Makes a target with a few numbers of every rank's part, from which that infers what it would from
 * all. The caller frees them, also on failure. */
hr_status hr_target_abridge(hr_context *ctx, const hr_data *part, hr_data *abridged);
