/* A boosted tree held against its definition, by trying every cut of every node. */
#pragma once

#include "boost/node.h"
#include "support/boost_case.h"

typedef struct plain_row {
    int64_t row;
    double g, h; /* Whole numbers if the row was drawn, and else 0. */
    double residual;
    double held_g; /* Its weighted slope if the lane holds it out, and else 0. */
} plain_row;

typedef struct plain_lane {
    const boost_spec *spec;
    const hr_boost_plan *plan;
    const uint8_t *bins; /* From plain_bins(). */
    const hr_boost_lane *lane;
    const hr_twig *twigs;
} plain_lane;

/* What trees were seen to hold, so that a test can tell that it reached what it is about. */
typedef struct tree_census {
    int64_t n_splits, n_sets, depth;
    int64_t n_refused; /* Leaves whose best offer paid, but failed the check. */
    int64_t n_bounded; /* Nodes whose step was held at a bound. */
} tree_census;

/* rows x features. */
const uint8_t *plain_bins(const hr_boost_plan *plan);

/* Checks a tree and its lane's held-out gain. `rows` has all of the plan's, and is reordered. */
void assert_tree_is_as_defined(const plain_lane *lane, int32_t root, plain_row *rows,
                               tree_census *census);
