/* One option's value, to and from its text; for src/core alone. */
#pragma once

#include "core/options.h"

/* Fills a zeroed `value` from text. The caller clears it, also on failure. */
hr_status hr_option_parse(hr_context *ctx, const hr_option *option, const char *text,
                          hr_option_value *value);

/* The same from the numbers of an ARRAY or, with `labels`, of a MAP. */
hr_status hr_option_from_numbers(hr_context *ctx, const hr_option *option,
                                 const char *const *labels, const double *numbers, int64_t n,
                                 hr_option_value *value);

void hr_option_clear(hr_option_value *value);
