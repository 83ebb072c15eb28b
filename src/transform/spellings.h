/* Warning of categories that look like one word spelt in two ways, as "Oslo" and "OSLO" do. */
#pragma once

#include "transform/match.h"

/* Warns once for each column in which the transform has two such categories. */
hr_status hr_spellings_warn_of_known(hr_context *ctx, const hr_transform *transform);

/* Warns once for each column in which `data` has a category that the transform lacks, but has in
 * another spelling. */
hr_status hr_spellings_warn_of_new(hr_context *ctx, const hr_transform *transform,
                                   const hr_data *data, const hr_match *match);

/* For labels that are text. */
hr_status hr_spellings_warn_of_classes(hr_context *ctx, const hr_strings *names);
