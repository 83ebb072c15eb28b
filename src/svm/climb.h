/* A climb: the trials of one ladder on one split. They are one set of dual problems, solved once
 * for each rung. */
#pragma once

#include "svm/group.h"
#include "svm/schedule.h"
#include "svm/solver.h"

/* What all climbs of a search draw on. */
typedef struct hr_search_base {
    const hr_training *training;
    hr_schedule schedule;

    /* The rows that any split uses, class by class, so that a problem's kernel values lie together.
     * Problems and machines number rows as here. */
    hr_data *rows;
    int32_t *place; /* For each row of the training data. */
} hr_search_base;

/* The caller clears it, also on failure. */
hr_status hr_search_base_new(hr_context *ctx, const hr_training *training, const hr_trials *trials,
                             hr_search_base *base);
void hr_search_base_clear(hr_context *ctx, hr_search_base *base);

typedef struct hr_climb {
    hr_span rungs; /* The positions in the schedule that are yet to be delivered. */
    int64_t split;
    hr_kernel kernel;
    hr_form form;
    hr_group group;
} hr_climb;

/* Sets up a climb whose rungs and split are given. Where its trials are better trained on their
 * own, it is left without rungs. The caller clears it, also on failure. */
hr_status hr_climb_open(hr_context *ctx, const hr_search_base *base, hr_climb *climb);
void hr_climb_clear(hr_context *ctx, hr_climb *climb);

static inline bool hr_climb_is_over(const hr_climb *climb) {
    return climb->rungs.first == climb->rungs.last;
}

/* Moves its solved problems up a rung. Past the last they are emptied. */
void hr_climb_step_up(hr_context *ctx, const hr_search_base *base, hr_climb *climb);

/* Fills in the answers of the solved rung, with the rows on `shelf`. The caller clears them with
 * hr_trial_clear(), also on failure. */
hr_status hr_climb_answer(const hr_svm_solver *solver, const hr_shelf *shelf,
                          const hr_search_base *base, const hr_climb *climb, hr_trial *trial);
