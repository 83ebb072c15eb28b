/* The curves that a moving threshold traces. */
#pragma once

#include "core/base.h"

/* A row's score, and its weight: above 0 if it is of the class, and below 0 if not. */
typedef struct hr_curve_point {
    double score, weight;
} hr_curve_point;

typedef struct hr_areas {
    double roc, precision_recall;
} hr_areas;

/* As scikit-learn's roc_auc_score and average_precision_score: tied rows pass the threshold
 * together. Both are NaN without rows of the class, and `roc` also without others. `points` has
 * room for 2n, and is overwritten. */
hr_areas hr_curve_areas(hr_curve_point *points, int64_t n);

/* The same area `roc`, and that curve as n_steps + 1 pairs of a false and a true positive rate,
 * whose sums rise evenly from 0 to 2. They are NaN if the area is. */
double hr_curve_trace(hr_curve_point *points, int64_t n, int64_t n_steps, double *rates);
