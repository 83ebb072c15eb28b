/* The problems of a batch: which rows each has, on which side, and in which lanes.
 *
 * A task is a class against the rest, a pair, or the only one. A batch has some tasks in several
 * copies, which differ in C or in the fold that they hold out: problem = copy x tasks + task. */
#pragma once

#include "linear/setup.h"

typedef struct hr_problems {
    const hr_linear_setup *setup;
    int64_t first_task, n_tasks; /* Pairs come all together. */
    int64_t n_copies;

    /* Copy c holds out the rows of the design whose fold is c % n_folds; none if that is 0. */
    int64_t n_folds;
    const uint8_t *folds;
} hr_problems;

/* Sets the plan's counts, and allocates its lanes and places as one array, which the caller frees,
 * also on failure. */
hr_status hr_problems_lay_out(const hr_problems *problems, hr_linear_plan *plan);

/* The lane of a cell in a group's rows. */
static inline int64_t hr_lane_at(const hr_linear_plan *plan, int64_t group, int64_t cell) {
    return plan->lanes ? plan->lanes[group * plan->width + cell] : cell;
}

/* What a row of a class and of weight 1 costs in a cell of one copy, with the sign of its side. */
double hr_class_cost(const hr_problems *problems, int64_t class, int64_t cell);

static inline bool hr_is_held(const hr_problems *problems, int64_t copy, int64_t row) {
    return problems->n_folds > 0 && problems->folds[row] == copy % problems->n_folds;
}

/* Writes the rows x width values of HR_COSTS or of HR_TARGETS. */
void hr_problems_fill(const hr_problems *problems, const hr_linear_plan *plan, hr_sheet sheet,
                      double *values);

/* Writes features x lanes values of HR_FACTORS and of HR_OFFSETS. */
hr_status hr_problems_standardise(const hr_problems *problems, const hr_linear_plan *plan,
                                  double *factors, double *offsets);
