/* Kernel SVMs by their definitions, in double, sharing no arithmetic with the library. */
#pragma once

#include "support/sample.h"

/* Two fits that each stop at a gap of 1e-4 have decision values this close on generated samples.
 * Getting a weight, a bound or a row wrong moves them by some tenths. */
#define TIGHT "tol=1e-4 decision_function_shape=ovo"
#define TIGHT_AGREEMENT 5e-3

typedef struct oracle_kernel {
    const char *name; /* A word of the option `kernel`. */
    double gamma, coef0;
    int64_t degree;
} oracle_kernel;

double oracle_kernel_value(oracle_kernel kernel, const double *a, const double *b, int64_t n_cols);

/* `a` with each row replaced by its kernel values against the rows of `b`. Quick on wide rows. */
sample oracle_gram(oracle_kernel kernel, const sample *a, const sample *b);

/* The variables of one dual problem: minimise beta' K beta / 2 + linear' beta, with each beta
 * between 0 and its bound. */
typedef struct oracle_dual {
    oracle_kernel kernel;
    const sample *rows;
    const sample *gram; /* If set, kernel values are looked up here. */
    int64_t n;
    int32_t *row;
    double *bound, *linear, *beta;
} oracle_dual;

typedef struct oracle_verdict {
    double objective, sum_beta;
    double *gradient;
    double lowest_rising, highest_falling;  /* Extremes of the gradient; the gap is between them. */
    double side_rising[2], side_falling[2]; /* The same within negative, and positive, bounds. */
    bool within_bounds;
} oracle_verdict;

oracle_verdict oracle_judge(const oracle_dual *dual);

/* A model in LIBSVM's layout and signs: in every pair the earlier class is positive, and a model
 * without classes counts as one pair. */
typedef struct oracle_svm {
    oracle_kernel kernel;
    const char *type; /* A word of the option `type`. */
    double nu, epsilon;
    const sample *rows; /* What it was trained on. */
    const sample *gram; /* If set, the kernel values of those; a query is then a row of such. */
    int64_t n_classes, n_vectors;
    const int64_t *support; /* Each vector's row. */
    double *coef;           /* (n_classes - 1) x n_vectors. */
    double *intercept;
} oracle_svm;

oracle_svm oracle_from_model(const hr_model *model, const sample *rows);

bool oracle_is(const oracle_svm *svm, const char *type);
bool oracle_has_classes(const oracle_svm *svm);

/* The problem of classes i < j, with the model's coefficients as they are stored. `cost` is C times
 * the class weight, for each class. */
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

/* The same for a model already loaded, as `svm` reads it. */
void assert_solution(const hr_model *model, const oracle_svm *svm, const double *class_weight);

/* The largest gap of any pair, recomputed, for a model without class weights. */
double oracle_worst_gap(const hr_model *model, const oracle_svm *svm);

double real_option(const hr_model *model, const char *name);
