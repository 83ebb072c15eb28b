/* Warning of columns that a model should probably not learn from. */
#pragma once

#include "data/learner.h"

/* Warns of each column of `table` that looks like an identifier, or by itself all but gives the
 * first output of `training`, whose rows are the table's. */
hr_status hr_suspects_warn(hr_context *ctx, const hr_data *table, const hr_training *training);
