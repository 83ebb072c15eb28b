/* Forests and boosted trees in XGBoost's JSON. */
#pragma once

#include "model/exchange/export.h"
#include "tree/tree.h"

/* One of XGBoost's trees, which gives one number: `offset` plus `factor` times what a tree of ours
 * adds to one of a row's sums. */
typedef struct hr_xgboost_tree {
    const hr_ensemble *trees;
    int64_t number, sum;
    double factor, offset;
    int64_t id; /* Its position in the file. */
} hr_xgboost_tree;

hr_status hr_xgboost_write_tree(hr_export *out, const hr_xgboost_tree *tree);

/* The learner's members "attributes", "feature_names" and "feature_types", each with its comma. */
hr_status hr_xgboost_write_names(hr_export *out);

/* The member "cats" of the booster's model with its comma, if there are categories to name. */
hr_status hr_xgboost_write_categories(hr_export *out);
