/* Generated plans of forests, which last until the test ends. */
#pragma once

#include "forest/backend.h"

typedef enum case_layout {
    CASE_FLOATS,  /* Row-major. */
    CASE_DOUBLES, /* Column-major, and a little off the floats that they round to. */
    CASE_COLUMNS, /* Of both types. */
    CASE_CSR,     /* With some zeros stored. */
    CASE_VIEW,    /* Of floats stored backwards. */
    N_CASE_LAYOUTS
} case_layout;

typedef enum case_weights {
    CASE_DRAWN,
    CASE_DRAWN_BY_CHANCE,
    CASE_DRAWN_BALANCED, /* As CASE_DRAWN unless there is one output of classes. */
    CASE_ALL_ROWS,
    CASE_WEIGHTED,
    N_CASE_WEIGHTS
} case_weights;

/* Columns take turns among nine kinds: all distinct, two values, a few, bytes, a few thousand,
 * constant, heavy-tailed, floats at the edges of the type, and a copy of the first. */
typedef struct case_spec {
    int64_t n_rows, n_cols;
    hr_criterion criterion;
    int64_t n_classes;     /* Of each output, if the criterion has classes; 0 is 3. */
    int64_t n_outputs;     /* 0 is 1. */
    int64_t n_categories;  /* If not 0, every third column is categorical. */
    double zeros, missing; /* Shares of the values; only even columns have missing ones. */
    case_layout layout;
    case_weights weights;
    bool monotone;
    uint64_t seed;
} case_spec;

/* A plan for fully grown trees that draw a third of the columns; a test may change its limits. */
#define FOREST_CASE(...) forest_case((case_spec){__VA_ARGS__})
hr_forest_plan forest_case(case_spec spec);

/* The first trees of a plan, from plain_tree(). */
hr_ensemble plain_ensemble(const hr_forest_plan *plan, int64_t n_trees);

/* The back end under test. */
hr_worker test_worker(hr_context *ctx);
