/* Watching the held-out loss, for the round to keep and the time to stop. */
#pragma once

#include "boost/setup.h"

typedef struct hr_watch {
    const hr_boost_setup *setup;
    int64_t patience; /* In rounds. */

    double *first_losses; /* Of each output. */
    double *curve;        /* The mean over the outputs, before each round and after the last. */
    int64_t n_points, capacity;

    /* These go by a figure in which every output counts alike, whatever its unit. */
    double first, least, milestone;
    int64_t best_round, milestone_round;
} hr_watch;

/* The caller clears it, also on failure. */
hr_status hr_watch_new(hr_context *ctx, const hr_boost_setup *setup, hr_watch *watch);
void hr_watch_clear(hr_context *ctx, hr_watch *watch);

/* Takes in each output's sum of weighted losses, in working units. */
hr_status hr_watch_note(hr_context *ctx, hr_watch *watch, const double *losses);

/* Whether the patience has passed without a gain worth having. */
static inline bool hr_watch_is_over(const hr_watch *watch) {
    return watch->n_points - 1 - watch->milestone_round >= watch->patience;
}
