/* The terms in which solvers speak to back ends. Valid as C17 and as CUDA.
 *
 * Every problem is, for a penalty R, a loss L, costs c and rho = 1 / C,
 *
 *     minimise  rho R(w) + sum_i c_i L(x_i . w)
 *
 * A batch of problems has a lane for each vector of weights. All that varies is kept in sheets,
 * which have a line for each row or feature, and a cell in it for each lane. A step is a formula
 * that is applied to every cell, in double whatever the sheets hold. */
#pragma once

#include <float.h>
#include <math.h>

#include "core/base.h"

#define HR_FORMULA HR_HD __attribute__((always_inline))

typedef enum hr_sheet {
    HR_NO_SHEET,

    HR_COSTS,   /* Negative for a row on the negative side, or not of the lane's class. */
    HR_TARGETS, /* Of a regression. */
    HR_SCORES,
    HR_SHIFTS, /* Whatever has just been multiplied, or is about to be. */
    HR_CURVATURES,
    HR_DUALS,

    HR_WEIGHTS, /* The first sheet of features. */
    HR_IMAGE,   /* X' times a sheet of rows. */
    HR_SCALES,  /* sum_i |c_i| x_ij^2. */
    HR_DIRECTION,
    HR_SEARCH,
    HR_RESIDUAL,
    HR_STIFFNESS, /* The curvature of the penalty. */
    HR_INVERSE,   /* With the means, the preconditioner. */
    HR_MEANS,
    HR_SIGNS,   /* The multipliers of an L1 penalty. */
    HR_FACTORS, /* A standardised value is x factor - offset. */
    HR_OFFSETS,
    HR_RAW, /* Weights for the columns as they are. */

    HR_OPERAND, /* Stands for the sheet that a step names. */
    HR_N_SHEETS
} hr_sheet;

typedef enum hr_family { HR_QUADRATIC, HR_LOGISTIC, HR_SOFTMAX, HR_CRAMMER_SINGER } hr_family;

/* With r = target - y z, where y is the sign of the cost, a loss of the quadratic family is
 *
 *     the largest  u r - epsilon |u| - kappa u^2 / 2  for low <= u <= high.
 *
 * That covers the hinge, its square, its Huberized form and the losses of regression. */
typedef struct hr_linear_loss {
    hr_family family;
    int32_t span;             /* The lanes of a problem: its classes, in the last two families. */
    double margin, regresses; /* target = margin + regresses x the row's. */
    double epsilon, kappa, low, high;
} hr_linear_loss;

/* rho (l1 |w| + l2 w^2 / 2) + tilt w, for each weight. */
typedef struct hr_penalty {
    double l1, l2, tilt;
} hr_penalty;

/* What a step is told about a lane. Each step says what `a` and `b` mean. */
typedef struct hr_knobs {
    double a, b;
    double rho;
    double softness; /* By which a kink of the loss or the penalty is rounded off. */
} hr_knobs;

enum { HR_N_SUMS = 4 };

/* What a step adds up over a lane's cells. */
typedef struct hr_lane_sums {
    double of[HR_N_SUMS];
} hr_lane_sums;

/* A lane that only pads a line has knobs and cells of 0, and every formula leaves them so. A sheet
 * that the fit has no use for may be read, and then holds some finite values. */
typedef struct hr_cell {
    void *sheets[HR_N_SHEETS];
    hr_linear_loss loss;
    hr_penalty penalty;
    hr_dtype dtype;
    int64_t at;
    hr_knobs knobs;
} hr_cell;

/* The cell of a later class of the same problem. */
HR_FORMULA double hr_get_class(const hr_cell *cell, hr_sheet sheet, int64_t c) {
    return hr_real_at(cell->sheets[sheet], cell->dtype, cell->at + c);
}

HR_FORMULA void hr_put_class(const hr_cell *cell, hr_sheet sheet, int64_t c, double value) {
    hr_set_real(cell->sheets[sheet], cell->dtype, cell->at + c, value);
}

HR_FORMULA double hr_get(const hr_cell *cell, hr_sheet sheet) {
    return hr_get_class(cell, sheet, 0);
}

/* Returns the value as it is stored. */
HR_FORMULA double hr_put(const hr_cell *cell, hr_sheet sheet, double value) {
    hr_put_class(cell, sheet, 0, value);
    return cell->dtype == HR_F32 ? (float)value : value;
}

HR_FORMULA hr_lane_sums hr_sums_of(double a, double b, double c, double d) {
    const hr_lane_sums sums = {{a, b, c, d}};
    return sums;
}

HR_FORMULA hr_lane_sums hr_sum_of(double a) { return hr_sums_of(a, 0.0, 0.0, 0.0); }

/* Lets a NaN through. */
HR_FORMULA double hr_clip(double x, double low, double high) {
    const double raised = x < low ? low : x;
    return raised > high ? high : raised;
}

/* Moves x towards 0. */
HR_FORMULA double hr_shrink(double x, double by) { return x - hr_clip(x, -by, by); }

/* a / b for a b that is not negative, with 0 / 0 = 0. */
HR_FORMULA double hr_over(double a, double b) { return a / (b + DBL_MIN); }
