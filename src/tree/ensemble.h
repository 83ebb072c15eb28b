/* An ensemble of trees as the "learner/" arrays of a model. docs/model-file.md describes them. */
#pragma once

#include "core/arrays.h"
#include "data/matrix.h"
#include "tree/tree.h"

/* The two functions that take `trees` by a plain pointer read its columns, outputs and classes,
 * and fill in its trees. The divisor is the learner's to set. */

/* Adds the arrays of the trees that `trees` already has, if any, followed by `added`. */
hr_status hr_ensemble_store(hr_context *ctx, const hr_tree *added, int64_t n_added,
                            hr_arrays *arrays, hr_ensemble *trees);

/* Finds the arrays, and checks their sizes but not the trees in them. */
hr_status hr_ensemble_open(hr_context *ctx, const hr_arrays *arrays, hr_ensemble *trees);

/* HR_ERR_MODEL unless the trees are laid out as tree/tree.h says, with finite numbers. Every walk
 * then ends, and stays within the arrays. */
hr_status hr_ensemble_check(hr_context *ctx, const hr_ensemble *trees);

/* A view of one tree, to be written through only by whoever is making the arrays. */
hr_tree hr_ensemble_tree(const hr_ensemble *trees, int64_t number);

/* The splits of the largest tree. */
int64_t hr_ensemble_most_splits(const hr_ensemble *trees);

/* About the steps of a walk down a typical tree, for estimates of time. */
double hr_ensemble_depth(const hr_ensemble *trees);

/* Each column's share of the gains, as a mean over the trees that have any. */
void hr_ensemble_importances(const hr_ensemble *trees, double *shares);

/* The leaf that a row of a host matrix ends in. For the odd row: back ends are faster. */
static inline hr_link hr_tree_walk(const hr_tree *tree, const uint8_t *categorical,
                                   const hr_matrix *m, int64_t row) {
    hr_link link = tree->root;
    while (link >= 0) {
        const hr_split *split = &tree->splits[link];
        const float x = (float)hr_matrix_value(m, row, hr_split_column(*split));
        link = split->child[hr_split_side(*split, categorical, tree->sets, x)];
    }
    return link;
}
