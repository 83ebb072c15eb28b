/* A batch of problems on a worker, as solvers see it: with knobs and sums by lane, whatever the
 * groups; in standardised terms, if those were asked for; and summed over all ranks. */
#pragma once

#include "linear/problems.h"

/* In rising order of what a user needs to hear. */
typedef enum hr_ending {
    HR_ENDED_CONVERGED,
    HR_ENDED_STALLED,
    HR_ENDED_MAX_ITER,
    HR_ENDED_TIME_LIMIT,
    HR_NOT_ENDED
} hr_ending;

typedef struct hr_linear_problem {
    double rho;   /* 1 / C, which the batch's owner sets. */
    double mass;  /* The sum of its costs. */
    double scale; /* The sum of its HR_SCALES, but for the bias. */

    /* How its last solution went. The objective is divided by C, and the gap is a share of it. */
    double objective, gap;
    int64_t n_iter;
    hr_ending ending;
} hr_linear_problem;

typedef struct hr_linear_batch {
    hr_context *ctx;
    const hr_linear_setup *setup;
    hr_problems problems;
    hr_linear_plan plan;
    hr_worker worker;
    hr_dtype dtype;
    hr_linear_room *room;

    int64_t n_problems;
    hr_linear_problem *each;
    bool starts_by_coordinates;
    int64_t n_passes; /* That read X. */

    hr_knobs *knobs, *slot_knobs;
    hr_lane_sums *sums, *slot_sums;
} hr_linear_batch;

static inline const hr_room_backend *hr_batch_rooms(const hr_linear_batch *batch) {
    return batch->worker.backend->linear->rooms[batch->dtype == HR_F64];
}

/* The weights start at 0. Returns HR_ERR_NUMERIC, with no message, if the squares of the values are
 * not finite, or float is not enough. The caller clears the batch, also on failure. */
hr_status hr_batch_open(const hr_worker *worker, const hr_problems *problems, hr_dtype dtype,
                        hr_linear_batch *batch);
void hr_batch_close(hr_linear_batch *batch);

static inline bool hr_batch_may_widen(const hr_linear_batch *batch) {
    return batch->dtype == HR_F32 &&
           batch->setup->values[HR_LINEAR_PRECISION].word == HR_AS_THE_DATA;
}

/* Goes over to double, with the weights as they are, or else from 0. */
hr_status hr_batch_widen(hr_linear_batch *batch, bool keeps_weights);

/* Sets the knobs of all of a problem's lanes, but for rho. */
void hr_batch_tell(hr_linear_batch *batch, int64_t problem, hr_knobs knobs);

/* One of the last step's sums, over a problem's lanes. */
double hr_batch_sum(const hr_linear_batch *batch, int64_t problem, int which);

hr_status hr_batch_run(hr_linear_batch *batch, hr_pass pass);

static inline hr_status hr_batch_step(hr_linear_batch *batch, hr_step step) {
    return hr_batch_run(batch, (hr_pass){.step = step});
}

/* After a step that weighs the rows, and while its sums stand: the weighted squares of each column.
 * They keep standing. */
hr_status hr_batch_squares(hr_linear_batch *batch, hr_sheet to, bool is_curved);

/* Read a sheet, or the features x lanes weights for the design's own columns. */
hr_status hr_batch_read(hr_linear_batch *batch, hr_sheet sheet, double *values);
hr_status hr_batch_read_weights(hr_linear_batch *batch, double *weights);
hr_status hr_batch_write(hr_linear_batch *batch, hr_sheet sheet, const double *values);

/* Puts one copy's part of those weights in its place among a model's columns x vectors `coef` and,
 * if there is a bias, its `intercepts`. */
void hr_batch_unpack(const hr_linear_batch *batch, const double *weights, int64_t copy,
                     double *coef, double *intercepts);

/* A problem's scale with that of the bias. */
static inline double hr_whole_scale(const hr_linear_batch *batch, int64_t problem) {
    const double bias = batch->setup->intercept_scaling;
    return batch->each[problem].scale +
           batch->each[problem].mass * batch->plan.loss.span * bias * bias;
}
