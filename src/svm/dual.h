/* The rules for solving one dual problem, shared by both back ends. Valid as C17 and as CUDA.
 *
 * Every kernel SVM minimises  a'Qa/2 + p'a  over 0 <= a <= U with y'a fixed, where y = +-1 and
 * Q_ij = y_i y_j K_ij. In terms of beta = y a, linear = y p and bound = y U, the signs vanish:
 *
 *     minimise  beta' K beta / 2 + linear' beta,   sum(beta) fixed,   beta_i between 0 and bound_i
 *
 * with gradient f = K beta + linear. A step raises one variable and lowers another by as much,
 * which pays when the first has the smaller f. The gap is the largest f among variables that can
 * fall less the smallest among those that can rise; at the optimum it is not positive.
 *
 * A round picks a working set, takes steps inside it, and then brings f up to date. */
#pragma once

#include <math.h>

#include "core/base.h"

HR_HD double hr_dual_ceiling(double bound) { return bound > 0.0 ? bound : 0.0; }
HR_HD double hr_dual_floor(double bound) { return bound < 0.0 ? bound : 0.0; }
HR_HD bool hr_dual_can_rise(double beta, double bound) { return beta < hr_dual_ceiling(bound); }
HR_HD bool hr_dual_can_fall(double beta, double bound) { return beta > hr_dual_floor(bound); }

/* Stands in for a curvature that is not positive: repeated rows, or an indefinite kernel. */
#define HR_DUAL_MIN_CURVATURE 1e-12F

/* Raises *rising and lowers *falling by `wanted`, or by as much as their bounds allow, and returns
 * the amount. A variable that reaches its bound gets it exactly. */
HR_HD double hr_dual_step(double wanted, double *rising, double ceiling, double *falling,
                          double floor) {
    const double room_up = ceiling - *rising;
    const double room_down = *falling - floor;
    const double room = room_up < room_down ? room_up : room_down;
    const double step = wanted < room ? wanted : room;
    *rising = step == room_up ? ceiling : *rising + step;
    *falling = step == room_down ? floor : *falling - step;
    return step;
}

/* Why a problem ended, from best to worst. Models store these values. */
typedef enum hr_dual_stop {
    HR_DUAL_RUNNING = 0,
    HR_DUAL_CONVERGED = 1,
    HR_DUAL_STALLED = 2,
    HR_DUAL_MAX_ITER = 3,
    HR_DUAL_TIME_LIMIT = 4,
    HR_DUAL_NOT_FINITE = 5
} hr_dual_stop;

typedef struct hr_dual_state {
    double tol;
    int64_t max_steps;

    hr_dual_stop stop;
    int32_t idle_rounds;
    int64_t n_rounds, n_steps;
    double gap, first_gap, best_gap;
    double gain, last_gain; /* How far the objective has fallen: in all, and in the last round. */
} hr_dual_state;

enum {
    HR_DUAL_MAX_IDLE_ROUNDS = 32,
    /* A round costs as much as many steps, so rounds of a step or two need a cap of their own. */
    HR_DUAL_MAX_BARE_ROUNDS = 100000,
    HR_DUAL_STEPS_PER_FULL_ROUND = 32
};

/* Notes a round's steps, and by how much they lowered the objective. */
HR_HD void hr_dual_record(hr_dual_state *state, int64_t n_steps, double gain) {
    state->n_rounds++;
    state->n_steps += n_steps;
    state->gain += gain;
    state->last_gain = gain;
}

/* Decides, before each round, whether the problem has ended. `gap` is NaN if any f is not finite,
 * and minus infinity if no variable can rise or none can fall. */
HR_HD hr_dual_stop hr_dual_judge(hr_dual_state *state, double gap) {
    if (state->n_rounds == 0) state->first_gap = state->best_gap = gap;
    const bool improved = gap < state->best_gap || state->last_gain > 1e-13 * state->gain;
    state->idle_rounds = improved ? 0 : state->idle_rounds + 1;
    if (gap < state->best_gap) state->best_gap = gap;
    state->gap = gap;

    const int64_t bare_rounds = state->n_rounds - state->n_steps / HR_DUAL_STEPS_PER_FULL_ROUND;
    if (!(gap < INFINITY)) state->stop = HR_DUAL_NOT_FINITE;
    else if (gap < state->tol) state->stop = HR_DUAL_CONVERGED;
    else if (state->n_steps >= state->max_steps) state->stop = HR_DUAL_MAX_ITER;
    else if (state->idle_rounds > HR_DUAL_MAX_IDLE_ROUNDS || bare_rounds > HR_DUAL_MAX_BARE_ROUNDS)
        state->stop = HR_DUAL_STALLED;
    else state->stop = HR_DUAL_RUNNING;
    return state->stop;
}

/* For a progress bar: the share of the way from the first gap to the tolerance, in logarithms. */
HR_HD double hr_dual_fraction(const hr_dual_state *state) {
    if (state->stop != HR_DUAL_RUNNING) return 1.0;
    if (state->n_rounds == 0 || state->best_gap <= 0.0) return 0.0;
    return fmin(1.0, log(state->first_gap / state->best_gap) / log(state->first_gap / state->tol));
}
