/* Kernel SVMs by their definitions, in double, sharing no arithmetic with the library. */
#pragma once

#include "support/sample.h"

/* Two fits that each stop at a gap of 1e-4 have decision values this close on generated samples.
 * Getting a weight, a bound or a row wrong moves them by some tenths. */
#define TIGHT "tol=1e-4 decision_function_shape=ovo"
#define TIGHT_AGREEMENT 5e-3

typedef struct oracle_kernel {
    const char *name; /* linear, poly, rbf or sigmoid. */
    double gamma, coef0;
    int64_t degree;
} oracle_kernel;

double oracle_kernel_value(oracle_kernel kernel, const double *a, const double *b, int64_t n_cols);

/* The variables of one dual problem: minimise beta' K beta / 2 + linear' beta, with each beta
 * between 0 and its bound. */
typedef struct oracle_dual {
    oracle_kernel kernel;
    const sample *rows;
    int64_t n;
    int32_t *row;
    double *bound, *linear, *beta;
} oracle_dual;

typedef struct oracle_verdict {
    double objective, sum_beta;
    double *gradient;
    double lowest_rising, highest_falling; /* Extremes of the gradient; the gap is between them. */
    bool within_bounds;
} oracle_verdict;

oracle_verdict oracle_judge(const oracle_dual *dual);

/* A classifier in LIBSVM's layout and signs: in every pair the earlier class is positive. */
typedef struct oracle_svm {
    oracle_kernel kernel;
    const sample *rows; /* What it was trained on. */
    int64_t n_classes, n_vectors;
    const int64_t *support; /* Each vector's row. */
    double *coef;           /* (n_classes - 1) x n_vectors. */
    double *intercept;
} oracle_svm;

oracle_svm oracle_from_model(const hr_model *model, const sample *rows);

/* The problem of classes i < j, with the classifier's solution. `cost` is C times the class
 * weight, for each class. */
oracle_dual oracle_pair(const oracle_svm *svm, int64_t i, int64_t j, const double *cost);

typedef struct oracle_value {
    double value;
    double tol; /* How far rounding the kernel values to float can move it. */
} oracle_value;

/* The decision value of every pair of classes for one row. */
oracle_value *oracle_decide(const oracle_svm *svm, const double *row);

/* The model, once saved and loaded, holds rows of `rows` and a feasible point whose gap is within
 * its tolerance, with the intercept and the report that belong to that point. */
void assert_optimal(hr_context *ctx, const hr_model *model, const sample *rows,
                    const double *class_weight);
