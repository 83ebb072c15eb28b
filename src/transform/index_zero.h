/* Index 0 in text, for an open-ended model whose columns count from 1. It is then one more column
 * that the model has not seen, and any such column serves as well as another. */
#pragma once

#include "data/data.h"

/* If `data`, a shallow copy, is such text, gives it rows in which index 0 has moved past the last
 * column of either. They lie in `copies`, which the caller frees, also on failure. */
hr_status hr_index_zero_move(hr_context *ctx, int64_t n_known_cols, hr_data *data,
                             void *copies[HR_DATA_MAX_OWNED]);
