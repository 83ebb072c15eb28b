/* The task that a target suggests, where the options leave it open. */
#pragma once

#include "data/data.h"

/* Whether the first target that is not a whole number is a fraction. */
bool hr_target_is_continuous(const hr_data *data);

/* The task that the target suggests, and a literal that says why. With `any_classes`, whole numbers
 * are classes however many there are. */
hr_task_kind hr_target_infer_task(const hr_data *data, bool any_classes, const char **reason);

/* Makes a target with a few numbers of every rank's part, which suggests the same task as the whole
 * would. The caller frees the numbers, also on failure. */
hr_status hr_target_abridge(hr_context *ctx, const hr_data *part, hr_data *abridged);
