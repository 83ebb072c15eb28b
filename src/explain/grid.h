/* The values at which partial dependence on some columns is taken. Each is a cell of the sample. */
#pragma once

#include "explain/explainer.h"

typedef struct hr_grid_point {
    double value; /* A number, the model's code for a category, or a date's seconds. */
    int64_t column, row;
} hr_grid_point;

/* All zeros is empty. */
typedef struct hr_dependence_grid {
    int64_t n;
    hr_grid_point *points; /* Column by column, and rising within each. */
} hr_dependence_grid;

/* Also adds the arrays that describe the points to the results. The caller frees the points, also
 * on failure. */
hr_status hr_grid_lay(const hr_explainer *e, const int64_t *columns, int64_t n_columns,
                      hr_dependence_grid *grid);
