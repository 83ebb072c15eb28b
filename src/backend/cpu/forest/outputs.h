/* The two sides of a sweep where a row's answer does not fit in its tally: with several outputs,
 * and with the absolute error. */
#pragma once

#include "backend/cpu/forest/medians.h"

typedef struct hr_outputs {
    const hr_forest_plan *plan;
    int64_t weight, near_weight;
    double node_score;

    /* For each class, its weight; without classes, each output's sum of weight times target. */
    int64_t *totals, *passed;
    /* With classes, each output's sum as in hr_side. */
    int64_t *node_sums, *near_sums, *far_sums;
    hr_medians *medians; /* With the absolute error, for each output. */
} hr_outputs;

void hr_outputs_carve(hr_outputs *outputs, hr_arena *arena, const hr_forest_plan *plan,
                      int64_t most_rows);

/* Turns to a node, with all of its rows on the far side. */
void hr_outputs_open(hr_outputs *outputs, const hr_node *node);

/* Put all rows back on the far side, and pass one to the near side. */
void hr_outputs_rewind(hr_outputs *outputs);
void hr_outputs_pass(hr_outputs *outputs, int64_t row, int64_t weight);

/* Of the cut between the sides. */
double hr_outputs_score(const hr_outputs *outputs);

/* The mean or the median of a side's targets. */
double hr_outputs_level(const hr_outputs *outputs, int64_t output, bool near);
