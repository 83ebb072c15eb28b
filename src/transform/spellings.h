/* Warning of categories that may be misspelt, such as "OSLO" beside "Oslo". */
#pragma once

#include "transform/match.h"

/* Warns once for each column in which the transform has two such categories. */
hr_status hr_spellings_warn_of_known(hr_context *ctx, const hr_transform *transform);

/* Warns once for each column in which `data` has a category that the transform lacks, and
 * names the other spelling if it has one. */
hr_status hr_spellings_warn_of_new(hr_context *ctx, const hr_transform *transform,
                                   const hr_data *data, const hr_match *match);

/* For labels that are text. */
hr_status hr_spellings_warn_of_classes(hr_context *ctx, const hr_strings *names);
