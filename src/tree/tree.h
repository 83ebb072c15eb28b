/* Decision trees as models store them, and a row's way through one. Valid as C17 and as CUDA.
 *
 * Nodes are numbered breadth first, left before right, from the root's 0. Splits are numbered in
 * the same order among themselves, so the children of split s are nodes 2s + 1 and 2s + 2. A split
 * holds the links of both its children, and leaves have no record: that makes 8 bytes a node and
 * one load a level, with no limit that trades columns against depth.
 *
 * Trees see a feature as the nearest float. Denormal numbers are values like any other, so code
 * that narrows or compares features must not run with them flushed to zero. */
#pragma once

#include <float.h>

#include "core/base.h"

/* A node: the number of its split or, if negative, a leaf, with ~link as its payload.
 * A payload below the ensemble's n_classes is a class that has the whole leaf. Any other is
 * n_classes plus the position of the leaf's first value. */
typedef int32_t hr_link;

typedef struct __attribute__((aligned(16))) hr_split {
    union {
        float threshold; /* A value goes right if it is above this. */
        int32_t set;     /* In a categorical column: a position in the tree's `sets`. */
    };
    uint32_t test; /* 2 * column, plus 1 if a missing value goes right. */
    hr_link child[2];
} hr_split;

/* The threshold that parts the missing values from all others. */
#define HR_ABOVE_ALL FLT_MAX

/* One tree. Values and sets lie in the order of their nodes, without gaps. */
typedef struct hr_tree {
    int64_t n_splits, n_values, n_set_words;
    hr_link root;
    hr_split *splits;
    float *gains;  /* For each split: how much it improved the fit, in a unit of the tree's own. */
    float *covers; /* For each of the 2 n_splits + 1 nodes: the weight of its training rows. */

    /* Without classes a leaf has one value for each output, or one in all if trees take turns. With
     * them it lists the classes that it holds, rising: `values` has their shares and `classes`
     * their numbers, of which the leaf's last is stored as ~number. Without classes there is no
     * such array. */
    double *values;
    int32_t *classes;

    /* A set is a count and then so many categories, rising. They take the side that missing
     * values do not take; every other category counts as missing. */
    int32_t *sets;
} hr_tree;

/* Where a tree begins in the arrays of an ensemble. */
typedef struct hr_tree_start {
    int64_t split, value, set_word;
} hr_tree_start;

/* Trees, one after another in arrays that are as in hr_tree. Links and sets count from the start
 * of their own tree. */
typedef struct hr_ensemble {
    int64_t n_trees, n_cols, n_outputs;
    int64_t n_classes;           /* Of all outputs, numbered one output after another; or 0. */
    const int64_t *class_starts; /* With classes, n_outputs + 1 numbers: each output's first. */
    const uint8_t *categorical;  /* For each column, whether it is; NULL if none is. */

    /* Only without classes: a leaf has one value, and tree t adds it to sum t % n_outputs. */
    bool take_turns;

    const hr_tree_start *starts; /* n_trees + 1. */
    const hr_link *roots;
    const hr_split *splits;
    const float *gains, *covers;
    const double *values;
    const int32_t *classes, *sets;

    double divisor; /* What the sum over the trees is divided by. */
} hr_ensemble;

/* The sums that a row has: one for each class, or else for each output. */
HR_HD int64_t hr_ensemble_width(const hr_ensemble *trees) {
    return trees->n_classes > 0 ? trees->n_classes : trees->n_outputs;
}

HR_HD uint32_t hr_split_test(int64_t column, bool missing_right) {
    return 2 * (uint32_t)column + missing_right;
}
HR_HD int32_t hr_split_column(hr_split split) { return (int32_t)(split.test >> 1U); }
HR_HD int hr_split_missing_side(hr_split split) { return (int)(split.test & 1U); }

HR_HD int64_t hr_child_node(int64_t split, int side) { return 2 * split + 1 + side; }

HR_HD hr_link hr_class_link(int64_t whole_class) { return (hr_link)~whole_class; }
HR_HD hr_link hr_values_link(int64_t n_classes, int64_t position) {
    return (hr_link) ~(n_classes + position);
}

/* A threshold that parts `low` from the larger `high`: `wanted`, unless that rounds to `high`. */
HR_HD float hr_threshold_near(double wanted, float low, float high) {
    const float threshold = (float)wanted;
    return threshold < high ? threshold + 0.0F : low + 0.0F; /* The sum turns -0 into 0. */
}

HR_HD float hr_threshold_between(float low, float high) {
    return hr_threshold_near(((double)low + (double)high) * 0.5, low, high);
}

/* The side that a value takes at a split: 0 for left, 1 for right. */
HR_HD int hr_number_side(hr_split split, float x) {
    return x != x ? hr_split_missing_side(split) : x > split.threshold;
}

HR_HD int hr_category_side(hr_split split, const int32_t *sets, float x) {
    const int32_t *members = sets + split.set + 1;
    int32_t low = 0;
    for (int32_t high = members[-1]; low < high;) {
        const int32_t middle = low + (high - low) / 2;
        if ((float)members[middle] < x) low = middle + 1;
        else high = middle;
    }
    return hr_split_missing_side(split) ^ (low < members[-1] && (float)members[low] == x);
}

HR_HD int hr_split_side(hr_split split, const uint8_t *categorical, const int32_t *sets, float x) {
    if (categorical && categorical[hr_split_column(split)]) return hr_category_side(split, sets, x);
    return hr_number_side(split, x);
}

/* Adds a leaf of tree `tree` to a row's hr_ensemble_width() sums, which lie `stride` apart. */
HR_HD void hr_leaf_add(const hr_ensemble *trees, int64_t tree, hr_link leaf, double *sums,
                       int64_t stride) {
    if (~leaf < trees->n_classes) {
        sums[~leaf * stride] += 1.0;
        return;
    }
    int64_t at = trees->starts[tree].value + (~leaf - trees->n_classes);
    if (trees->take_turns) {
        sums[tree % trees->n_outputs * stride] += trees->values[at];
        return;
    }
    if (trees->n_classes == 0) {
        for (int64_t o = 0; o < trees->n_outputs; o++) sums[o * stride] += trees->values[at + o];
        return;
    }
    for (; trees->classes[at] >= 0; at++) sums[trees->classes[at] * stride] += trees->values[at];
    sums[~trees->classes[at] * stride] += trees->values[at];
}

/* An output's first class of the highest mean, among means that lie `stride` apart. */
HR_HD int64_t hr_likeliest_class(const hr_ensemble *trees, int64_t output, const double *means,
                                 int64_t stride) {
    int64_t best = trees->class_starts[output];
    for (int64_t c = best + 1; c < trees->class_starts[output + 1]; c++)
        if (means[c * stride] > means[best * stride]) best = c;
    return best;
}
