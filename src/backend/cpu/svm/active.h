/* The active variables of a problem: those whose gradient is kept up to date. Shrinking sets aside
 * the ones that look settled; restoring brings their gradient up to date from what has moved
 * since, so no kernel value is computed for both. */
#pragma once

#include "backend/cpu/svm/gram.h"
#include "backend/cpu/svm/smo.h"

/* The variables of one problem. */
typedef struct hr_point {
    int64_t n;
    const double *bound;
    double *beta, *f;
    bool by_sign;
} hr_point;

typedef enum hr_direction { HR_RISE, HR_FALL, HR_N_DIRECTIONS } hr_direction;

/* Each shrinking removes at least a quarter, and (4/3)^75 exceeds 2^31. */
enum { HR_MAX_SHRINKINGS = 75 };

typedef struct hr_active {
    hr_point point;
    int32_t *order; /* The active variables, rising; then those set aside, the latest first. */
    int64_t n;

    /* From the last survey. For each active variable, the slope of the objective as it moves each
     * way (f and -f), infinite if it cannot; and the least of them on each side. */
    double *slopes[HR_N_DIRECTIONS];
    double steepest[HR_MAX_SIDES][HR_N_DIRECTIONS];
    double (*piece_steepest)[HR_MAX_SIDES][HR_N_DIRECTIONS];

    /* For each shrinking, how many were active before it; and one after another, the variables
     * that each one left active, with their values then. */
    int64_t n_before[HR_MAX_SHRINKINGS];
    int64_t n_shrinkings;
    int32_t *saved_variables;
    double *saved_beta;
    int64_t n_saved;
} hr_active;

void hr_active_carve(hr_active *active, hr_arena *arena, int64_t n_variables, bool shrinking);

/* Starts on a problem, with all of its variables active. */
void hr_active_start(hr_active *active, hr_point point);

static inline hr_gram_variables hr_active_variables(const hr_active *active) {
    return (hr_gram_variables){active->order, active->n};
}

static inline int hr_active_side(const hr_active *active, int32_t variable) {
    return active->point.by_sign ? hr_side_of(true, active->point.bound[variable]) : 0;
}

/* From the last survey; minus infinity if none of the side can rise, or none can fall. */
static inline double hr_active_gap(const hr_active *active, int side) {
    return -(active->steepest[side][HR_RISE] + active->steepest[side][HR_FALL]);
}

/* Refreshes the slopes, and returns the gap among the active variables as hr_dual_judge() takes
 * it. The result means nothing if the team has stopped. */
double hr_active_survey(hr_active *active, hr_member *self);

/* Sets aside the variables that the last survey found in no violating pair, if there are enough
 * of them to matter. The slopes stay valid. Returns whether it did. */
bool hr_active_shrink(hr_active *active);

/* Makes every variable active again. */
void hr_active_restore(hr_active *active, hr_gram *gram, hr_member *self);
