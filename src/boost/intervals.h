/* Prediction intervals, from the errors on held-out rows of a like prediction. */
#pragma once

#include "boost/calibration.h"

/* A view of a model's arrays; all zeros if it has none. */
typedef struct hr_intervals {
    int64_t n_levels;
    const double *coverages;    /* Of the levels, rising. */
    const int64_t *band_starts; /* Each output's first band, and the count of all. */
    const double *band_tops;    /* A band's highest prediction. An output's last has no limit. */
    const double *offsets;      /* bands x levels x 2: from a prediction to its interval's ends. */
} hr_intervals;

/* Adds the arrays that fit rows whose weights are given, and at most 1. */
hr_status hr_intervals_fit(hr_context *ctx, const hr_booster *booster, const hr_held_out *rows,
                           hr_arrays *arrays);

/* Finds and checks them. */
hr_status hr_intervals_open(hr_context *ctx, const hr_arrays *arrays, int64_t n_outputs,
                            hr_intervals *intervals);

/* The first level of at least this coverage, or HR_ERR_UNSUPPORTED with the cause. */
hr_status hr_intervals_level(hr_context *ctx, const hr_intervals *intervals, double coverage,
                             int64_t *level);

/* The two offsets for a prediction of an output. */
static inline const double *hr_intervals_offsets(const hr_intervals *intervals, int64_t output,
                                                 int64_t level, double prediction) {
    int64_t band = intervals->band_starts[output];
    while (band + 1 < intervals->band_starts[output + 1] && prediction > intervals->band_tops[band])
        band++;
    return intervals->offsets + 2 * (band * intervals->n_levels + level);
}
