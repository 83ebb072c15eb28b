/* The rows that a fit is judged by, read as its model will read them. */
#pragma once

#include "data/learner.h"
#include "model/part.h"
#include "transform/transform.h"

typedef struct hr_validation {
    hr_training rows; /* Points into the rest. */
    hr_plain plain;
    hr_part_of_rows part;
    int32_t *row_class;
} hr_validation;

/* Puts `given` in the terms of `training`, which has this transform. The caller
 * clears `valid`, also on failure. */
hr_status hr_validation_prepare(hr_context *ctx, const hr_training *training,
                                const hr_transform *transform, const hr_data *given,
                                hr_validation *valid);
void hr_validation_clear(hr_context *ctx, hr_validation *valid);
