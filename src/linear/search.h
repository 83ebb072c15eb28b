/* Choosing each task's penalty by cross-validation. */
#pragma once

#include "linear/batch.h"

typedef struct hr_alpha_search {
    int64_t n_alphas; /* 0 if C is given instead. */
    double *alphas;
    double *errors; /* alphas x tasks: the mean error of the folds, or NaN if it was not found. */
    double *best;   /* For each task. */
    hr_ending ending;
    int64_t n_passes;
} hr_alpha_search;

/* Reads the option. The caller clears the search, also on failure. */
hr_status hr_alpha_search_new(const hr_linear_setup *setup, hr_alpha_search *search);
void hr_alpha_search_clear(hr_context *ctx, hr_alpha_search *search);

/* Sets the errors and the best of some tasks. Past the deadline they keep the largest alpha, whose
 * problem is the easiest. */
hr_status hr_alpha_search_run(const hr_worker *worker, hr_problems tasks, hr_alpha_search *search);

/* Mean loss + alpha |w|^2 is the objective with this 1 / C. Any will do without rows. */
static inline double hr_rho_of(double alpha, double mass) {
    return mass > 0.0 ? 2.0 * alpha * mass : 1.0;
}
