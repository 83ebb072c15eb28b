/* The losses that the learner works out on the host: see hr_loss_is_given(). */
#pragma once

#include "boost/listnet.h"
#include "boost/setup.h"

typedef struct hr_given {
    float *scores; /* lanes x rows, for the caller to fill. */
    float *slopes; /* As the back end's measure() takes them. */

    /* For each row of one lane. */
    hr_loss_rows rows;
    float *weights;
    hr_ranked_row *by_query;
} hr_given;

/* The caller clears it, also on failure. */
hr_status hr_given_new(hr_context *ctx, const hr_boost_setup *setup, hr_given *given);
void hr_given_clear(hr_context *ctx, hr_given *given);

/* Finds the slopes, and adds each output's weighted held-out loss to `held_losses`. */
hr_status hr_given_measure(hr_context *ctx, const hr_boost_setup *setup, const hr_given *given,
                           double *held_losses);
