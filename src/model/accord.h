/* Checking that ranks were given what they must have in common. Every rank makes these calls, and
 * all get the same answer. */
#pragma once

#include "core/options.h"

/* The options that a model keeps. */
hr_status hr_accord_on_options(hr_context *ctx, const hr_options *options);

/* Anything else, by its digest. `what` names it: "the model". */
hr_status hr_accord_on(hr_context *ctx, uint64_t digest, const char *what);

/* All rows, for work that is shared as tasks. `who` needs them: "a search". */
hr_status hr_accord_on_rows(hr_context *ctx, const hr_data *data, const char *who);

/* The failure of that check for rows that are a part. It needs no other rank. */
hr_status hr_refuse_part(hr_context *ctx, const char *who);

/* The columns of parts, and what is known about each row. */
hr_status hr_accord_on_columns(hr_context *ctx, const hr_data *part);
