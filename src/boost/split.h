/* Choosing and making a split, as docs/boost.md defines it. Back ends differ only in how they
 * enumerate the cuts. Valid as C17 and as CUDA. */
#pragma once

#include "boost/node.h"

/* A feature's best cut of a node. */
typedef struct hr_offer {
    hr_gh left;
    double gain;
    double merit; /* Above 0 if there is a cut. The highest wins, and then the first feature. */
    hr_bin_cut cut;
    hr_bin_set right;
} hr_offer;

HR_HD bool hr_offer_beats(const hr_offer *a, const hr_offer *b) {
    return a->merit > b->merit || (a->merit == b->merit && a->cut.feature < b->cut.feature);
}

/* Whether the feature shares a group of interaction_cst with all that were split on above. */
HR_HD bool hr_may_interact(const hr_boost_plan *plan, const hr_twig *twigs, int32_t node,
                           int32_t feature) {
    const int64_t n_words = plan->n_group_words;
    for (int64_t word = 0; word < n_words; word++) {
        uint64_t shared = plan->groups[feature * n_words + word];
        for (int32_t at = twigs[node].parent; shared && at != HR_NO_PARENT; at = twigs[at].parent)
            shared &= plan->groups[twigs[at].cut.feature * n_words + word];
        if (shared) return true;
    }
    for (int32_t at = twigs[node].parent; n_words > 0 && at != HR_NO_PARENT; at = twigs[at].parent)
        if (plan->features[twigs[at].cut.feature].column != plan->features[feature].column)
            return false;
    return true;
}

/* What scoring the cuts of one node needs. */
typedef struct hr_judge {
    const hr_tree_rule *rule;
    const hr_bud *bud;
    double row_h;   /* The mean of its rows. */
    double least_h; /* Of a side: half of that. */
    double score;   /* Without a cut. */
    bool is_bounded;
} hr_judge;

/* Twice what a step of `ratio` saves some rows, to second order. */
HR_HD double hr_saving(hr_gh sums, double ridge, double ratio) {
    return -ratio * (2.0 * sums.g + (sums.h + ridge) * ratio);
}

HR_HD hr_judge hr_judge_of(const hr_boost_plan *plan, const hr_tree_rule *rule, const hr_bud *bud) {
    const hr_gh all = bud->sums;
    const double row_h = all.h / bud->n_rows;
    const double score = plan->is_monotone ? hr_saving(all, rule->ridge, hr_ratio(rule, bud, all))
                                           : all.g * all.g / (all.h + rule->ridge);
    const hr_judge judge = {rule, bud, row_h, 0.5 * row_h, score, plan->is_monotone};
    return judge;
}

/* The score of a cut, or 0 if it is not allowed. */
HR_HD double hr_free_score(hr_gh all, double ridge, double least_h, hr_gh left) {
    const hr_gh right = hr_gh_less(all, left);
    const double left_h = left.h + ridge;
    const double right_h = right.h + ridge;
    const double score =
        (left.g * left.g * right_h + right.g * right.g * left_h) / (left_h * right_h);
    return (left.h < right.h ? left.h : right.h) >= least_h ? score : 0.0;
}

HR_HD double hr_judge_cut(const hr_judge *judge, int direction, hr_gh left) {
    const hr_gh all = judge->bud->sums;
    const double ridge = judge->rule->ridge;
    if (!judge->is_bounded) return hr_free_score(all, ridge, judge->least_h, left);
    const hr_gh right = hr_gh_less(all, left);
    const double low = hr_ratio(judge->rule, judge->bud, left);
    const double high = hr_ratio(judge->rule, judge->bud, right);
    if (left.h < judge->least_h || right.h < judge->least_h || direction * (high - low) < 0.0)
        return 0.0;
    /* Bounds can make a saving negative, so this one counts from the node's own. */
    const double gain = hr_saving(left, ridge, low) + hr_saving(right, ridge, high) - judge->score;
    return gain > 0.0 ? gain : 0.0;
}

/* Categories are cut in the order of this key, and then of their bins. It is drawn towards the
 * node's own by so many rows. */
HR_HD uint32_t hr_category_key(const hr_judge *judge, hr_gh sums) {
    const double prior_rows = 10.0;
    const hr_gh all = judge->bud->sums;
    const double excess = sums.g - all.g / all.h * sums.h;
    return hr_rising_bits((float)(excess / (sums.h + prior_rows * judge->row_h)));
}

/* Sets the gain and merit of a feature's best cut. Ordering categories by their own sums gains
 * about the dispersion for each from noise alone. A random factor lets features that are nearly as
 * good take turns, which makes the trees' errors less alike. */
HR_HD void hr_appraise(const hr_judge *judge, int32_t feature, double score, int n_categories,
                       hr_offer *offer) {
    const double luck = (n_categories > 2 ? n_categories - 2 : 0) * judge->rule->dispersion;
    offer->gain = score - (judge->is_bounded ? 0.0 : judge->score) - luck;
    offer->merit = offer->gain * (0.5 + hr_random_unit(hr_random(judge->bud->key, 2 + feature)));
    offer->cut.feature = feature;
}

/* A cut of numbers between two bins that hold rows; `next` is n_bins if none is above. */
HR_HD uint16_t hr_first_right(hr_feature feature, int last_left, int next) {
    return (uint16_t)(next == feature.n_bins ? next : (last_left + next + 1) / 2);
}

/* The side for missing values if the node has none. */
HR_HD bool hr_right_is_heavier(const hr_bud *bud, hr_gh left) {
    return 2.0 * left.h <= bud->sums.h;
}

/* The root splits at any gain, so that a tree can find what no single cut shows. */
HR_HD bool hr_offer_pays(const hr_tree_rule *rule, const hr_bud *bud, const hr_offer *offer) {
    return offer->merit > 0.0 && (bud->depth == 0 || offer->gain >= rule->price);
}

HR_HD bool hr_needs_check(const hr_tree_rule *rule, const hr_bud *bud) {
    return rule->checks && bud->depth > 0;
}

/* What a split saves the rows of one fold, if all steps come from the other four. */
HR_HD double hr_fold_saving(const hr_tree_rule *rule, const hr_bud *bud, hr_gh left,
                            hr_gh fold_left, hr_gh fold_right) {
    const hr_gh all[3] = {left, hr_gh_less(bud->sums, left), bud->sums};
    const hr_gh held[3] = {fold_left, fold_right, hr_gh_add(fold_left, fold_right)};
    double savings[3];
    for (int i = 0; i < 3; i++)
        savings[i] = hr_saving(held[i], 0.0, hr_ratio(rule, bud, hr_gh_less(all[i], held[i])));
    return savings[0] + savings[1] - savings[2];
}

/* The check, where one is needed: the five folds must gain in all. `sides` is [side][fold]. */
HR_HD bool hr_split_generalises(const hr_tree_rule *rule, const hr_bud *bud, hr_gh left,
                                const hr_gh *sides) {
    if (!hr_needs_check(rule, bud)) return true;
    double saving = 0.0;
    for (int fold = 0; fold < HR_BOOST_FOLDS; fold++)
        saving += hr_fold_saving(rule, bud, left, sides[fold], sides[HR_BOOST_FOLDS + fold]);
    return saving > 0.0;
}

/* Makes `child` and the node after it the children of a node whose rows have been parted. A
 * constraint's midpoint bounds all that grows from them, whatever it splits on. */
HR_HD void hr_split_node(const hr_boost_plan *plan, const hr_tree_rule *rule, hr_nodes nodes,
                         int32_t node, const hr_offer *offer, int32_t n_left, int32_t n_own_left,
                         int32_t child) {
    const hr_bud bud = nodes.buds[node];
    hr_twig *twig = &nodes.twigs[node];
    twig->cut = offer->cut;
    twig->right = offer->right;
    twig->child = child;
    twig->gain = (float)offer->gain;

    const hr_gh sums[2] = {offer->left, hr_gh_less(bud.sums, offer->left)};
    const double middle = 0.5 * (hr_ratio(rule, &bud, sums[0]) + hr_ratio(rule, &bud, sums[1]));
    const int direction = (int)plan->features[offer->cut.feature].direction;
    const int32_t left_leaves = 1 + (int32_t)((int64_t)(bud.max_leaves - 1) * n_left / bud.n_rows);
    for (int side = 0; side < 2; side++) {
        hr_bud young = bud;
        young.sums = sums[side];
        young.key = hr_random(bud.key, side);
        young.depth++;
        young.first += side ? n_own_left : 0;
        young.n_own = side ? bud.n_own - n_own_left : n_own_left;
        young.n_rows = side ? bud.n_rows - n_left : n_left;
        young.max_leaves = side ? bud.max_leaves - left_leaves : left_leaves;
        if (direction == (side ? 1 : -1)) young.low = middle;
        if (direction == (side ? -1 : 1)) young.high = middle;
        hr_twig leaf = hr_leaf_of(rule, &young, node);
        leaf.marginal =
            twig->marginal + (twig->gain < 2.0 * rule->price ? leaf.value - twig->value : 0.0F);
        nodes.buds[child + side] = young;
        nodes.twigs[child + side] = leaf;
    }
}
