/* The parts of Newton's method. */
#pragma once

#include "linear/solve.h"

typedef struct hr_climber {
    /* Of the kinks of the loss and of an L1 penalty. */
    double loss_softness, penalty_softness;
    double penalty_gap; /* What the second adds to the gap. */
    double damping;     /* Of weights without an L2 penalty, as a share of their scales. */
    bool relaxes;       /* Whether the multipliers are renewed after this step. */
    bool is_pruned;     /* Whether the weights that should be 0 are. */

    bool is_busy; /* In conjugate gradients or in the line search. */
    int n_steps;  /* Of the former. */
    double slope; /* Of the objective along the direction, at its start. */
    double t;     /* The step along it. */
} hr_climber;

/* From what hr_watch_measure() leaves, sets the direction and the slope of open problems. */
hr_status hr_newton_direct(hr_linear_watch *watch, hr_climber *climbers);

/* Sets the shifts to the direction's scores, and each `t` to where the objective is about least. */
hr_status hr_newton_search(hr_linear_watch *watch, hr_climber *climbers);
