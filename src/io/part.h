/* Reading one rank's part of the rows. */
#pragma once

#include "core/base.h"

/* In the name of a file, this stands for the rank's number. */
#define HR_RANK_MARK "{rank}"

/* Every rank calls this, while sharing by rows. Files with the mark are the rank's own. Of any
 * other it takes an equal share of the bytes; with `keeps_groups`, one that does not part
 * neighbouring rows of a group. `options` is not NULL. */
hr_status hr_read_part(hr_context *ctx, const char *path, const hr_options *options,
                       bool keeps_groups, hr_data **data);
