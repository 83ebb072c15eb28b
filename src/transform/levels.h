/* Choosing the levels of categorical columns that a model knows by name. */
#pragma once

#include "data/data.h"

/* All zeros is empty. */
typedef struct hr_kept_levels {
    int64_t n;
    hr_categories *columns; /* Rising, each with its names in the order of their bytes. */
    int64_t *n_pooled;      /* For each of them, the rare levels that share one code instead. */
} hr_kept_levels;

/* Takes those that rows with weight have, except the rare ones of a column with very many. The
 * caller clears `kept`, also on failure. */
hr_status hr_levels_keep(hr_context *ctx, const hr_data *data, bool one_hot, hr_kept_levels *kept);
void hr_kept_levels_clear(hr_context *ctx, hr_kept_levels *kept);
