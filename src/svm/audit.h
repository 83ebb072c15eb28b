/* How far float kernel values have misled the solver.
 *
 * Their errors move f by about FLT_EPSILON x the kernel's magnitude x the size of beta. That is
 * free to work out but may be far too high, so where it matters some of f is worked out again. */
#pragma once

#include "svm/forms.h"

/* The scale of the rounding errors in kernel values, in FLT_EPSILONs, from a few of the rows. */
hr_status hr_audit_magnitude(hr_context *ctx, const hr_matrix *matrix, hr_kernel kernel,
                             double *magnitude);

/* The sum over a problem's betas of errors of size 1, part random and part of one sign. */
double hr_audit_size(hr_variables variables);

/* The largest error in f among a few support vectors, against the kernel's definition in double. */
hr_status hr_audit_error(hr_context *ctx, const hr_matrix *matrix, hr_kernel kernel,
                         const hr_form *form, hr_variables variables, double *error);
