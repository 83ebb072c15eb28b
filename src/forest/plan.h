/* Everything that decides a forest's trees. "How a tree is grown" in docs/forest.md defines them
 * in these terms. Valid as C17 and as CUDA. */
#pragma once

#include "data/matrix.h"

typedef enum hr_criterion {
    HR_GINI,
    HR_ENTROPY,
    HR_SQUARED_ERROR,
    HR_POISSON,
    HR_ABSOLUTE_ERROR
} hr_criterion;

enum { HR_FOREST_MAX_ROWS = 1 << 29 };

/* An output's targets are whole numbers q that stand for centre + q * step. */
typedef struct hr_target_scale {
    double centre, step;
    double emphasis; /* Its factor in a sum of scores over the outputs; 1 if it is the only one. */
} hr_target_scale;

/* Arrays are in host memory. In any tree the rows' weights sum to less than 2^31, and weight times
 * |target| to at most 2^61: no sum overflows, so the order of addition is free. */
typedef struct hr_forest_plan {
    /* Any layout, on the host or the worker's GPU. Fewer than 2^31 columns. */
    const hr_matrix *matrix;
    bool sparse;                /* hr_matrix_is_sparse(). */
    const uint8_t *categorical; /* For each column, or NULL. Values are then NaN or 0, 1, 2 ... */

    hr_criterion criterion;
    int64_t n_outputs;
    int64_t n_classes;             /* As in hr_ensemble, so 0 in regression. */
    const int64_t *class_starts;   /* With classes. */
    const int32_t *labels;         /* With classes: rows x outputs, each below n_classes. */
    const int64_t *targets;        /* Without: rows x outputs. */
    const hr_target_scale *scales; /* Without: one for each output. */

    uint64_t seed;
    int64_t n_draws;         /* Of a tree's bootstrap sample; 0 if it has none. */
    const uint64_t *chances; /* NULL for even draws, else the running sum of the rows' chances. */
    bool balance_draws;      /* Whether hr_balancing_factor() applies. Only with one output. */
    const int32_t *weights;  /* Without draws, each row's weight, or NULL for 1. */
    double cover_unit;       /* A node's cover is hr_cover() of its weight. */

    int64_t max_features; /* In [1, columns]. */
    int64_t min_varying;  /* 1 or max_features. */
    bool random_cuts;     /* Extremely randomised trees. */

    int64_t max_depth;      /* The root has depth 0. */
    int64_t min_split_rows; /* At least 2 * min_leaf_rows. */
    int64_t min_leaf_rows;
    double min_leaf_share; /* See hr_min_leaf_weight(). */
    double min_gain;
    const int8_t *monotone; /* -1, 0 or 1 for each column, or NULL. One output, up to 2 classes. */

    /* Changes no tree. A GPU finishes the subtree of a node of up to so many rows in one block, as
     * far as it can; 0 leaves the number to it. */
    int64_t bfs_threshold;
} hr_forest_plan;
