/* Digests, which tell data sets apart. They guard against mistakes, not against forgery. */
#pragma once

#include "data/data.h"

uint64_t hr_text_digest(const char *text);
uint64_t hr_strings_digest(const hr_strings *list);

/* Of the features, targets, weights and groups, whatever the layout. The rows are numbered from
 * `first_row`, and the digests of parts add up to that of the whole. */
hr_status hr_data_digest(hr_context *ctx, const hr_data *data, int64_t first_row, uint64_t *digest);
