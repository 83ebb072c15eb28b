/* The weighted medians of one output on the two sides of a sweep, in O(log n) for each row. */
#pragma once

#include "backend/cpu/arena.h"
#include "backend/cpu/forest/node.h"

typedef struct hr_ordered_target {
    int64_t target;
    int32_t row, weight;
} hr_ordered_target;

typedef struct hr_medians {
    const int64_t *targets; /* Of each row, `stride` apart. */
    int64_t stride;

    int64_t n;
    hr_ordered_target *order; /* The node's rows, by rising target. */
    int32_t *places;          /* For each row of the matrix that the node has, its place there. */
    /* Fenwick trees over that order, indexed from 1, of weight and of weight times target. */
    hr_side *node, *near;
} hr_medians;

void hr_medians_carve(hr_medians *medians, hr_arena *arena, const hr_forest_plan *plan,
                      int64_t output, int64_t most_rows);

/* As the functions of outputs.h, but a node is rewound only when that is asked for. */
void hr_medians_open(hr_medians *medians, const hr_node *node);
void hr_medians_rewind(hr_medians *medians);
void hr_medians_pass(hr_medians *medians, int64_t row, int64_t weight);

/* The sum of weight times |target - median|, given the side's sum of weight times target. */
int64_t hr_medians_deviation(const hr_medians *medians, hr_side side, bool near);

/* The median of a side of this weight. */
double hr_medians_level(const hr_medians *medians, int64_t weight, bool near);
