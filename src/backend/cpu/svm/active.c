/* Surveys, shrinks and restores the active variables. */
#include "backend/cpu/svm/active.h"

#include <string.h>

#include "svm/dual.h"

enum { SURVEY_PIECE = 2048 };

void hr_active_carve(hr_active *active, hr_arena *arena, int64_t n_variables, bool shrinking) {
    /* Shrinkings save at most n (3/4 + 9/16 + ...) = 3 n, and borrow at most n more. */
    const int64_t n_saved = shrinking ? 4 * n_variables : 0;
    HR_CARVE(arena, active->order, n_variables);
    HR_CARVE(arena, active->slopes[HR_RISE], n_variables);
    HR_CARVE(arena, active->slopes[HR_FALL], n_variables);
    HR_CARVE(arena, active->piece_steepest, hr_ceil_div(n_variables, SURVEY_PIECE));
    HR_CARVE(arena, active->saved_variables, n_saved);
    HR_CARVE(arena, active->saved_beta, n_saved);
}

void hr_active_start(hr_active *active, hr_point point) {
    active->point = point;
    active->n = point.n;
    active->n_shrinkings = active->n_saved = 0;
    for (int32_t i = 0; i < point.n; i++) active->order[i] = i;
}

static double lesser(double a, double b) { return a < b ? a : b; }

/* Finds the steepest slopes of each side, among active variables [first, end). */
static void split_steepest(const hr_active *active, int64_t first, int64_t end,
                           double (*steepest)[HR_N_DIRECTIONS]) {
    steepest[0][HR_RISE] = steepest[0][HR_FALL] = INFINITY;
    for (int64_t t = first; t < end; t++) {
        double *own = steepest[hr_active_side(active, active->order[t])];
        for (int d = 0; d < HR_N_DIRECTIONS; d++) own[d] = lesser(own[d], active->slopes[d][t]);
    }
}

static void survey_piece(hr_member *self, void *job, int64_t index) {
    (void)self;
    /* A table, because whether a variable can move is too erratic for a branch. */
    static const double barrier[] = {INFINITY, 0.0};
    const hr_active *active = job;
    const hr_point point = active->point;
    double steepest_rise = INFINITY;
    double steepest_fall = INFINITY;
    bool finite = true;
    const int64_t end = hr_min(active->n, (index + 1) * SURVEY_PIECE);
    for (int64_t t = index * SURVEY_PIECE; t < end; t++) {
        const int32_t i = active->order[t];
        const double rise = barrier[hr_dual_can_rise(point.beta[i], point.bound[i])] + point.f[i];
        const double fall = barrier[hr_dual_can_fall(point.beta[i], point.bound[i])] - point.f[i];
        finite &= fabs(point.f[i]) < INFINITY;
        active->slopes[HR_RISE][t] = rise;
        active->slopes[HR_FALL][t] = fall;
        steepest_rise = lesser(steepest_rise, rise);
        steepest_fall = lesser(steepest_fall, fall);
    }
    double(*found)[HR_N_DIRECTIONS] = active->piece_steepest[index];
    found[0][HR_RISE] = steepest_rise;
    found[0][HR_FALL] = steepest_fall;
    found[1][HR_RISE] = found[1][HR_FALL] = INFINITY;
    if (point.by_sign) split_steepest(active, index * SURVEY_PIECE, end, found);
    if (!finite) found[0][HR_RISE] = NAN;
}

double hr_active_survey(hr_active *active, hr_member *self) {
    const int64_t n_pieces = hr_ceil_div(active->n, SURVEY_PIECE);
    hr_team_share(self, n_pieces, survey_piece, active);
    if (hr_team_stopped(self)) return NAN;
    for (int side = 0; side < HR_MAX_SIDES; side++) {
        double *steepest = active->steepest[side];
        steepest[HR_RISE] = steepest[HR_FALL] = INFINITY;
        for (int64_t piece = 0; piece < n_pieces; piece++) {
            const double *found = active->piece_steepest[piece][side];
            if (isnan(found[HR_RISE])) return NAN;
            steepest[HR_RISE] = lesser(steepest[HR_RISE], found[HR_RISE]);
            steepest[HR_FALL] = lesser(steepest[HR_FALL], found[HR_FALL]);
        }
    }
    return fmax(hr_active_gap(active, 0), hr_active_gap(active, 1));
}

/* Whether no partner would make a step of this variable pay. A free variable never is. */
static bool is_settled(const hr_active *active, int64_t t) {
    const double *steepest = active->steepest[hr_active_side(active, active->order[t])];
    return (active->slopes[HR_RISE][t] > -steepest[HR_FALL]) &
           (active->slopes[HR_FALL][t] > -steepest[HR_RISE]);
}

bool hr_active_shrink(hr_active *active) {
    int64_t n_settled = 0;
    for (int64_t t = 0; t < active->n; t++) n_settled += is_settled(active, t);
    if (4 * n_settled < active->n) return false;

    const int64_t n_kept = active->n - n_settled;
    int32_t *kept = active->saved_variables + active->n_saved;
    int32_t *settled = kept + n_kept;
    for (int64_t t = 0, k = 0; t < active->n; t++) {
        const int32_t i = active->order[t];
        if (is_settled(active, t)) {
            settled[t - k] = i;
            continue;
        }
        kept[k] = i;
        active->saved_beta[active->n_saved + k] = active->point.beta[i];
        active->slopes[HR_RISE][k] = active->slopes[HR_RISE][t];
        active->slopes[HR_FALL][k++] = active->slopes[HR_FALL][t];
    }
    memcpy(active->order, kept, active->n * sizeof *kept);
    active->n_before[active->n_shrinkings++] = active->n;
    active->n_saved += n_kept;
    active->n = n_kept;
    return true;
}

/* Turns the latest saved values, in place, into the moves made since. */
static hr_moves take_moves(hr_active *active) {
    active->n_saved -= active->n;
    int32_t *variables = active->saved_variables + active->n_saved;
    double *values = active->saved_beta + active->n_saved;
    int64_t n_moved = 0;
    for (int64_t k = 0; k < active->n; k++) {
        const double delta = active->point.beta[variables[k]] - values[k];
        variables[n_moved] = variables[k];
        values[n_moved] = delta;
        n_moved += delta != 0.0;
    }
    return (hr_moves){{variables, n_moved}, values};
}

void hr_active_restore(hr_active *active, hr_gram *gram, hr_member *self) {
    while (active->n_shrinkings > 0) {
        const int64_t n_before = active->n_before[--active->n_shrinkings];
        const hr_gram_variables settled = {active->order + active->n, n_before - active->n};
        hr_gram_update(gram, self, take_moves(active), settled, active->point.f);
        active->n = n_before;
    }
    hr_active_start(active, active->point);
}
