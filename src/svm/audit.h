/* How far float kernel values have misled the solver.
 *
 * Their errors move f by about FLT_EPSILON x the kernel's magnitude x the size of beta. That is
 * cheap to work out but may be far too high, so where it matters some of f is worked out again. */
#pragma once

#include "svm/forms.h"

typedef struct hr_audit {
    const hr_matrix *matrix;
    const hr_form *form;
    hr_kernel kernel;
    float *norms; /* Each row's squared norm, from the back end: rounding errors grow with it. */
} hr_audit;

/* Allocates `norms`, which the caller frees, also on failure. For a precomputed kernel, of which a
 * back end has none, it also fills them. */
hr_status hr_audit_start(hr_context *ctx, hr_audit *audit);

/* Estimates each problem's error in f. The largest are then measured, as many as is cheap, and
 * clear all the others if they prove tolerable. */
hr_status hr_audit_batch(hr_context *ctx, const hr_audit *audit, const hr_dual_batch *batch,
                         double tolerable, double *errors);
