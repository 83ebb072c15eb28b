/* From decision values to what svm/probability.h needs to give probabilities. */
#pragma once

#include "core/base.h"

/* Platt's fit of P(positive) = 1 / (1 + exp(a value + b)). */
typedef struct hr_sigmoid {
    double a, b;
} hr_sigmoid;

/* `values` are the held-out decision values of the positive rows, and then of the negative. */
hr_sigmoid hr_fit_sigmoid(const double *values, int64_t n_positive, int64_t n_negative);

/* The scale of a Laplace distribution that fits held-out residuals, outliers aside. */
double hr_fit_noise_scale(const double *residuals, int64_t n);

/* Sorts a one-class model's training decision values, and places HR_N_MARKS marks among them.
 * False if too few lie on either side of 0. */
bool hr_fit_marks(double *values, int64_t n, double *marks);
