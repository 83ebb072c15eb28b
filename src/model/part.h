/* This rank's part of the rows of a fit. */
#pragma once

#include "data/data.h"

typedef struct hr_part_of_rows {
    hr_data data; /* Borrows everything. */
    int64_t first_row, n_all_rows;
    hr_data *view; /* If it was cut from the whole. */
} hr_part_of_rows;

/* Takes `given` if that is marked as a part, and otherwise this rank's share of it. With
 * `keeps_groups` no group may be on two ranks. The caller frees the view, also on failure. */
hr_status hr_part_take(hr_context *ctx, const hr_data *given, bool keeps_groups,
                       hr_part_of_rows *part);
