/* How far each problem of a batch is from its minimum, and when to stop. */
#pragma once

#include "linear/batch.h"

typedef struct hr_record {
    double known_part; /* Of the objective, while the rest is being summed. */
    double row_gap;    /* The part of the last gap that the loss's kinks make. */
    double bound; /* The highest value of the dual that is proven, or that met the tolerance. */
    double least_objective, least_gap;
    int64_t last_gain; /* The iteration at which one of those three improved. */
} hr_record;

typedef struct hr_linear_watch {
    hr_linear_batch *batch;
    double tol;
    bool is_rough; /* As in hr_demand. */
    int64_t max_iter;
    int64_t patience;      /* Iterations without a gain that make a stall. */
    int64_t stalling_iter; /* At which it counts as stalled all the same. */
    bool is_late;
    hr_record *records;
} hr_linear_watch;

static inline bool hr_is_open(const hr_linear_watch *watch, int64_t problem) {
    return watch->batch->each[problem].ending == HR_NOT_ENDED;
}

/* Finds the scores, slopes and curvatures at the weights, the loss's gradient as the image, and
 * each problem's objective and gap. The knobs must have the softness of the loss. HR_ERR_NUMERIC,
 * with no message, means that they overflowed. */
hr_status hr_watch_measure(hr_linear_watch *watch);

/* The part of that which follows from a problem's objective and its gap. */
hr_status hr_watch_record(hr_linear_watch *watch, int64_t problem, double objective, double gap);

/* Ends an open problem if it is solved or has met a limit, and else counts an iteration. */
void hr_watch_decide(hr_linear_watch *watch, int64_t problem, bool is_solved);

/* Reports progress. Sets whether any problem is still open. */
hr_status hr_watch_poll(hr_linear_watch *watch, bool *any_open);

/* Looks only for an interrupt and at the clock. */
hr_status hr_watch_tick(hr_linear_watch *watch);
