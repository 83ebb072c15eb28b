/* What held-out rows say of a booster's errors: the "calibration/" arrays. */
#pragma once

#include "boost/model.h"

/* Rows with the scores that they got from a member that did not train on them. */
typedef struct hr_held_out {
    int64_t n_rows;        /* May be 0. */
    const double *scores;  /* rows x K, the base included. */
    const double *targets; /* rows x outputs. A class is its index within its output. */
    const double *weights; /* NULL means all 1. */
    int64_t n_outputs;
    const int64_t *class_starts; /* As in hr_training. */
} hr_held_out;

/* Adds a classifier's temperatures or a regression's intervals; nothing for ranking, or without
 * rows of any weight. The bits depend on the rows and their order alone. */
hr_status hr_boost_calibrate(hr_context *ctx, const hr_booster *booster, const hr_held_out *rows,
                             hr_arrays *arrays);
