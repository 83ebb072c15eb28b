/* The routine of svm/smo.h: sequential minimal optimisation with the second-order choice of Fan,
 * Chen and Lin (2005). A step makes two passes over the working set, each of which ends in a
 * reduction that the next must wait for. */
#pragma once

#include "backend/cpu/svm/smo.h"
#include "backend/cpu/vector/simd.h"
#include "svm/dual.h"

typedef struct smo_state {
    _Alignas(reals) hr_real f[HR_MAX_WORKING_SET];
    hr_real diagonal[HR_MAX_WORKING_SET];
    /* 0 where a variable is of that side and can move that way, else infinite: adding them stands
     * in for a mask. */
    hr_real no_rise[HR_MAX_SIDES][HR_MAX_WORKING_SET], no_fall[HR_MAX_SIDES][HR_MAX_WORKING_SET];
    int64_t n_padded;
} smo_state;

/* The smallest score seen in each lane, and the first variable that had it. */
typedef struct smo_best {
    reals score, variable;
} smo_best;

enum { NO_VARIABLE = HR_MAX_WORKING_SET };

INLINE smo_best best_below(hr_real limit) { return (smo_best){splat(limit), splat(NO_VARIABLE)}; }

INLINE void best_note(smo_best *best, reals score, reals variable) {
    best->variable = if_less(score, best->score, variable, best->variable);
    best->score = lesser(score, best->score);
}

INLINE int64_t best_variable(smo_best best) {
    const reals lowest = splat(least(best.score));
    return (int64_t)least(if_less(lowest, best.score, splat(NO_VARIABLE), best.variable));
}

INLINE void note_freedom(smo_state *state, const hr_subproblem *problem, int64_t i) {
    static const hr_real barrier[] = {INFINITY, 0.0F};
    const int side = hr_side_of(problem->by_sign, problem->bound[i]);
    state->no_rise[side][i] = barrier[hr_dual_can_rise(problem->beta[i], problem->bound[i])];
    state->no_fall[side][i] = barrier[hr_dual_can_fall(problem->beta[i], problem->bound[i])];
}

static void smo_start(smo_state *state, const hr_subproblem *problem) {
    state->n_padded = hr_round_up(problem->n, LANES);
    for (int side = 0; side <= problem->by_sign; side++)
        for (int64_t i = 0; i < state->n_padded; i++)
            state->no_rise[side][i] = state->no_fall[side][i] = INFINITY;
    for (int64_t i = 0; i < problem->n; i++) {
        state->f[i] = problem->f[i];
        state->diagonal[i] = problem->tile[i * problem->stride + i];
        note_freedom(state, problem, i);
    }
    for (int64_t i = problem->n; i < state->n_padded; i++) state->f[i] = state->diagonal[i] = 0.0F;
}

/* Applies a step to f, and returns the side's variable with the smallest f that can rise. */
INLINE int64_t move_and_pick_rising(smo_state *state, int side, hr_real step,
                                    const hr_real *k_risen, const hr_real *k_fallen) {
    smo_best best = best_below(INFINITY);
    reals variable = lane_numbers();
    for (int64_t t = 0; t < state->n_padded; t += LANES, variable += (hr_real)LANES) {
        const reals change = load(k_risen + t) - load(k_fallen + t);
        const reals f = mul_add(splat(step), change, load(state->f + t));
        store(state->f + t, f);
        best_note(&best, f + load(state->no_rise[side] + t), variable);
    }
    return best_variable(best);
}

/* The partner with which variable i gains most, or none if the gap is below `tol`. */
INLINE int64_t pick_falling(const smo_state *state, int side, int64_t i, const hr_real *k_i,
                            hr_real tol) {
    const reals f_i = splat(state->f[i]);
    const reals k_ii = splat(state->diagonal[i]);
    smo_best best = best_below(0.0F);
    reals steepest = splat(0.0F);
    reals variable = lane_numbers();
    for (int64_t t = 0; t < state->n_padded; t += LANES, variable += (hr_real)LANES) {
        const reals slope =
            lesser(f_i - load(state->f + t) + load(state->no_fall[side] + t), splat(0.0F));
        const reals bend = mul_add(splat(-2.0F), load(k_i + t), k_ii + load(state->diagonal + t));
        const reals curvature = greater(bend, splat(HR_DUAL_MIN_CURVATURE));
        steepest = lesser(slope, steepest);
        best_note(&best, rough_ratio(-slope * slope, curvature), variable);
    }
    return -least(steepest) < tol ? NO_VARIABLE : best_variable(best);
}

/* The second derivative along the step of a pair. */
INLINE hr_real curvature_of(hr_real k_ii, hr_real k_jj, hr_real k_ij) {
    const hr_real bend = (k_ii - k_ij) + (k_jj - k_ij);
    return bend > HR_DUAL_MIN_CURVATURE ? bend : HR_DUAL_MIN_CURVATURE;
}

/* Two sides take turns, until neither has a step. */
static hr_descent smo_descend(const hr_subproblem *problem) {
    smo_state state;
    smo_start(&state, problem);
    hr_descent descent = {0};
    int side = 0;
    int n_idle_sides = 0;
    int64_t i = move_and_pick_rising(&state, side, 0.0F, problem->tile, problem->tile);
    while (descent.n_steps < problem->max_steps) {
        const hr_real *k_i = problem->tile + (i == NO_VARIABLE ? 0 : i * problem->stride);
        const int64_t j = i == NO_VARIABLE ? i : pick_falling(&state, side, i, k_i, problem->tol);
        side ^= problem->by_sign;
        if (j == NO_VARIABLE) {
            if (++n_idle_sides > problem->by_sign) break;
            i = move_and_pick_rising(&state, side, 0.0F, k_i, k_i);
            continue;
        }
        n_idle_sides = 0;

        const double slope = (double)state.f[j] - state.f[i];
        const double curvature = curvature_of(state.diagonal[i], state.diagonal[j], k_i[j]);
        const double step =
            hr_dual_step(slope / curvature, &problem->beta[i], hr_dual_ceiling(problem->bound[i]),
                         &problem->beta[j], hr_dual_floor(problem->bound[j]));
        note_freedom(&state, problem, i);
        note_freedom(&state, problem, j);
        descent.n_steps++;
        descent.gain += step * (slope - 0.5 * step * curvature);
        i = move_and_pick_rising(&state, side, (hr_real)step, k_i,
                                 problem->tile + j * problem->stride);
    }
    return descent;
}

static const hr_smo_routines smo_routines = {.descend = smo_descend};
