/* The user's own loss. */
#pragma once

#include "boost/loss_rows.h"
#include "boost/setup.h"

/* Takes the scores of an output, and gives its losses and slopes, all in working units. The targets
 * and the scores are overwritten. */
hr_status hr_custom_measure(hr_context *ctx, const hr_boost_setup *setup, int32_t output,
                            const hr_loss_rows *rows);

/* The constant score with the least custom loss on the training rows, whose targets are `y`. */
hr_status hr_custom_base(hr_context *ctx, const hr_boost_setup *setup, const double *y,
                         double *base);

/* Sets the units in which a row's g and h at that score are about 1, if there are such. */
hr_status hr_custom_units(hr_context *ctx, const hr_boost_setup *setup, const double *y,
                          double base, hr_units *units);
