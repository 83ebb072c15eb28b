/* The problem of svm/dual.h restricted to a working set, and the vector routine that solves it. */
#pragma once

#include "backend/cpu/isa.h"

enum { HR_MAX_WORKING_SET = 1024 };

/* A step pairs two variables of one side. All are on side 0, unless the problem goes by sign. */
enum { HR_MAX_SIDES = 2 };

static inline int hr_side_of(bool by_sign, double bound) { return by_sign & (bound < 0.0); }

typedef struct hr_subproblem {
    int64_t n;
    const float *tile; /* K(i, j) is at i * stride + j; rows are padded to whole vectors. */
    int64_t stride;
    const double *bound;
    bool by_sign;
    /* Less any constant for each side: centred on 0, a float resolves a fraction of the gap. */
    const float *f;
    double *beta; /* Updated in place. */
    float tol;
    int64_t max_steps;
} hr_subproblem;

typedef struct hr_descent {
    int64_t n_steps;
    double gain; /* How far the objective fell. */
} hr_descent;

typedef struct hr_smo_routines {
    /* Takes steps until the gap is below `tol`, or no step is possible or allowed. */
    hr_descent (*descend)(const hr_subproblem *problem);
} hr_smo_routines;
