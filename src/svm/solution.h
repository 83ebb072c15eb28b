/* From solved pairs to the arrays of a model. */
#pragma once

#include "svm/pairs.h"

/* Adds the support vectors, taken from `matrix`, with their coefficients and the intercepts. */
hr_status hr_svm_store(hr_context *ctx, const hr_pairs *pairs, const hr_matrix *matrix,
                       hr_arrays *arrays);

/* Adds the "report/" arrays, and warns of a fit that did not converge or looks like a mistake. */
hr_status hr_svm_report(hr_context *ctx, const hr_pairs *pairs, hr_arrays *arrays);
