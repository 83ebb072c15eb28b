/* Matching the columns of new data to those that a model is trained on. */
#pragma once

#include "data/data.h"

typedef struct hr_columns {
    int64_t n_cols, index_base;
    const hr_strings *names; /* Empty if they have none. */
    bool open_ended;         /* Data of any form may be wider. */
} hr_columns;

/* Settles where the indices of text start in `data`, a shallow copy, and checks its width and its
 * names. Open-ended text may be narrower or wider. */
hr_status hr_columns_match(hr_context *ctx, const hr_columns *known, hr_data *data);
