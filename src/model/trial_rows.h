/* The data sets of one split. */
#pragma once

#include "data/data.h"
#include "data/trials.h"

/* Makes views of the split's rows or, if the columns are `pairwise` kernel values, copies with only
 * the columns of the training rows. The caller frees both, also on failure. */
hr_status hr_split_take(hr_context *ctx, const hr_data *data, const hr_row_split *split,
                        bool pairwise, hr_data **train, hr_data **test);
