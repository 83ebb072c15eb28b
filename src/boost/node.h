/* The nodes of growing trees. Valid as C17 and as CUDA.
 *
 * What becomes of a node depends on its rows, its path and its lane's rule alone. So nodes may be
 * grown in any order, and the tree is the one that best-first growth would reach at that price. */
#pragma once

#include "boost/lane.h"

enum { HR_NO_FEATURE = -1, HR_NO_PARENT = -1, HR_SET_WORDS = HR_MAX_BINS / 32 };

/* Sums of the slopes of drawn rows: whole numbers, and exact. */
typedef struct __attribute__((aligned(16))) hr_gh {
    double g, h;
} hr_gh;

HR_HD hr_gh hr_gh_add(hr_gh a, hr_gh b) {
    const hr_gh sum = {a.g + b.g, a.h + b.h};
    return sum;
}

HR_HD hr_gh hr_gh_less(hr_gh a, hr_gh b) {
    const hr_gh difference = {a.g - b.g, a.h - b.h};
    return difference;
}

/* How a split parts the bins of a feature. */
typedef struct hr_bin_cut {
    int32_t feature;
    uint16_t first_right;   /* Among the bins of numbers. 0 if `right` lists categories. */
    uint16_t missing_right; /* The side of bin 0. */
} hr_bin_cut;

typedef struct hr_bin_set {
    uint32_t words[HR_SET_WORDS];
} hr_bin_set;

HR_HD int hr_set_has(const hr_bin_set *set, int bin) {
    return (int)(set->words[bin / 32] >> (unsigned)(bin % 32) & 1U);
}

/* Taking missing_right from both sides turns bin 0 into the last. */
HR_HD int hr_numeric_side(hr_bin_cut cut, int bin) {
    return (uint8_t)(bin - cut.missing_right) >= cut.first_right - cut.missing_right;
}

HR_HD int hr_cut_side(hr_bin_cut cut, const hr_bin_set *right, int bin) {
    return cut.first_right > 0 ? hr_numeric_side(cut, bin) : hr_set_has(right, bin);
}

/* What is kept of a node. A split's children are `child` and the node after that. */
typedef struct __attribute__((aligned(16))) hr_twig {
    hr_bin_cut cut; /* Of HR_NO_FEATURE in a leaf. */
    int32_t child, parent;
    float value;
    float marginal; /* The part of the value that came from splits of under twice the price. */
    float gain, h;
    hr_bin_set right;
} hr_twig;

/* What else is known of it while the tree grows. Its rows on this rank are [first, first + n_own)
 * of its lane's, in the one of two buffers that the parity of its depth names. */
typedef struct hr_bud {
    hr_gh sums;
    double low, high; /* Bounds on -g / h. */
    uint64_t key;
    int32_t lane, depth, first, n_own;
    int32_t n_rows;     /* On all ranks. */
    int32_t max_leaves; /* Its share of the tree's. */
} hr_bud;

/* The nodes of all lanes, by number. */
typedef struct hr_nodes {
    hr_twig *twigs;
    hr_bud *buds;
} hr_nodes;

/* The Newton step of some rows of a node. */
HR_HD double hr_ratio(const hr_tree_rule *rule, const hr_bud *bud, hr_gh sums) {
    const double ratio = -sums.g / (sums.h + rule->ridge);
    return ratio < bud->low ? bud->low : ratio > bud->high ? bud->high : ratio;
}

HR_HD hr_twig hr_leaf_of(const hr_tree_rule *rule, const hr_bud *bud, int32_t parent) {
    hr_twig leaf;
    memset(&leaf, 0, sizeof leaf);
    leaf.cut.feature = HR_NO_FEATURE;
    leaf.parent = parent;
    leaf.value = (float)(hr_ratio(rule, bud, bud->sums) * rule->value_unit);
    leaf.h = (float)bud->sums.h;
    return leaf;
}

HR_HD void hr_plant_root(const hr_boost_plan *plan, const hr_boost_lane *lanes, int32_t lane,
                         hr_nodes nodes) {
    const hr_boost_lane *mine = &lanes[lane];
    const hr_bud root = {{(double)mine->drawn.g, (double)mine->drawn.h},
                         -mine->rule.most_ratio,
                         mine->rule.most_ratio,
                         hr_random(mine->draw.key, 0),
                         lane,
                         0,
                         0,
                         (int32_t)mine->n_own,
                         (int32_t)mine->drawn.n_rows,
                         plan->max_leaves};
    nodes.buds[lane] = root;
    nodes.twigs[lane] = hr_leaf_of(&mine->rule, &root, HR_NO_PARENT);
}

HR_HD bool hr_bud_may_split(const hr_bud *bud) {
    return bud->n_rows > 1 && bud->depth < HR_MAX_DEPTH && bud->max_leaves > 1;
}

HR_HD int32_t hr_smaller_child(const hr_bud *buds, int32_t child) {
    return child + (buds[child + 1].n_rows < buds[child].n_rows);
}
