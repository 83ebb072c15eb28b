/* A feature's bins become a list of running sums, whose cuts are scored as vectors. */
#include "backend/cpu/boost/search.h"

/* The left side of each cut. */
typedef struct cuts {
    int n;
    hr_gh lefts[HR_MAX_BINS];
} cuts;

typedef struct pick {
    double score;
    int cut;
} pick;

enum { FEW_CUTS = 4 };

/* Scores are not negative, so their bits order as they do. */
HR_VECTORISED static pick pick_among_many(const cuts *list, hr_gh all, double ridge, double least_h,
                                          hr_gh extra) {
    int64_t scores[HR_MAX_BINS];
    int64_t most = 0;
    for (int i = 0; i < list->n; i++) {
        const hr_gh left = hr_gh_add(list->lefts[i], extra);
        const double score = hr_free_score(all, ridge, least_h, left);
        memcpy(&scores[i], &score, sizeof score);
        most = scores[i] > most ? scores[i] : most;
    }
    int64_t first = HR_MAX_BINS;
    for (int64_t i = 0; i < list->n; i++) {
        const int64_t place = scores[i] == most ? i : HR_MAX_BINS;
        first = place < first ? place : first;
    }
    pick best = {.cut = (int)first};
    memcpy(&best.score, &most, sizeof most);
    return best;
}

/* The first cut of the highest score, with `extra` added to every left side. */
static inline pick pick_cut(const hr_judge *judge, int direction, const cuts *list, hr_gh extra) {
    if (list->n > FEW_CUTS && !judge->is_bounded)
        return pick_among_many(list, judge->bud->sums, judge->rule->ridge, judge->least_h, extra);
    pick best = {0};
    for (int i = 0; i < list->n; i++) {
        const hr_gh left = hr_gh_add(list->lefts[i], extra);
        const double score = hr_judge_cut(judge, direction, left);
        if (score > best.score) best = (pick){score, i};
    }
    return best;
}

/* The first bin from this one on that holds rows, or n_bins. */
static int next_filled(hr_feature feature, const hr_gh *cells, int bin) {
    while (bin < feature.n_bins && cells[bin].h == 0.0) bin++;
    return bin;
}

/* An empty bin repeats the cut before it, which then wins the tie. */
static void offer_numbers(const hr_judge *judge, hr_feature feature, int32_t f, const hr_gh *cells,
                          hr_offer *offer) {
    const bool has_missing = cells[0].h > 0.0;
    const int first = next_filled(feature, cells, 1);
    int last = feature.n_bins - 1;
    while (last >= first && cells[last].h == 0.0) last--;
    cuts list;
    list.n = last - first + has_missing; /* Only missing values can be right of the last. */
    hr_pair left = {0.0};
#pragma GCC unroll 4
    for (int i = 0; i < list.n; i++)
        ((hr_pair *)list.lefts)[i] = left += ((const hr_pair *)cells)[first + i];
    pick best = pick_cut(judge, feature.direction, &list, (hr_gh){0});
    const pick other =
        has_missing ? pick_cut(judge, feature.direction, &list, cells[0]) : (pick){0};
    const bool missing_left =
        other.score > best.score || (other.score == best.score && other.cut < best.cut);
    if (missing_left) best = other;
    if (best.score == 0.0) return;

    hr_appraise(judge, f, best.score, 0, offer);
    offer->left = hr_gh_add(list.lefts[best.cut], missing_left ? cells[0] : (hr_gh){0});
    offer->cut.first_right = hr_first_right(feature, first + best.cut,
                                            next_filled(feature, cells, first + best.cut + 1));
    offer->cut.missing_right =
        has_missing ? !missing_left : hr_right_is_heavier(judge->bud, offer->left);
}

/* Sorts distinct keys by counting the smaller ones, which for so few is quickest. */
HR_VECTORISED static void sort_bins(const int64_t *keys, int n, uint8_t *restrict bins) {
    int64_t places[HR_MAX_BINS];
    for (int i = 0; i < n; i++) places[i] = 0;
    for (int other = 0; other < n; other++)
        for (int i = 0; i < n; i++) places[i] += keys[other] < keys[i];
    for (int i = 0; i < n; i++) bins[places[i]] = (uint8_t)keys[i];
}

/* Cut i has bins[0] to bins[i] on its left. */
static void list_categories(const hr_judge *judge, hr_feature feature, const hr_gh *cells,
                            cuts *list, uint8_t *bins) {
    int64_t keys[HR_MAX_BINS];
    list->n = 0;
    for (int bin = 0; bin < feature.n_bins; bin++)
        if (cells[bin].h > 0.0)
            keys[list->n++] = (int64_t)hr_category_key(judge, cells[bin]) * HR_MAX_BINS + bin;
    sort_bins(keys, list->n, bins);
    hr_gh left = {0};
    for (int i = 0; i < list->n; i++) list->lefts[i] = left = hr_gh_add(left, cells[bins[i]]);
}

/* Categories that the node lacks go with the missing values. */
static void offer_categories(const hr_judge *judge, hr_feature feature, int32_t f,
                             const hr_gh *cells, hr_offer *offer) {
    cuts list;
    uint8_t bins[HR_MAX_BINS];
    list_categories(judge, feature, cells, &list, bins);
    const pick best = pick_cut(judge, 0, &list, (hr_gh){0});
    if (best.score == 0.0) return;
    hr_appraise(judge, f, best.score, list.n, offer);
    offer->left = list.lefts[best.cut];
    const bool missing_right = cells[0].h > 0.0 ? !memchr(bins, 0, best.cut + 1)
                                                : hr_right_is_heavier(judge->bud, offer->left);
    offer->cut.missing_right = missing_right;
    memset(&offer->right, missing_right ? 0xff : 0, sizeof offer->right);
    for (int i = 0; i < list.n; i++)
        if ((i > best.cut) != missing_right)
            offer->right.words[bins[i] / 32] ^= 1U << bins[i] % 32U;
}

/* Returns false if the common bin holds all rows. */
static bool fill_common(hr_feature feature, hr_gh all, hr_gh *cells) {
    if (feature.common == HR_NO_BIN) return true;
    hr_gh others = {0};
    for (int bin = 0; bin < feature.common; bin++) others = hr_gh_add(others, cells[bin]);
    for (int bin = feature.common + 1; bin < feature.n_bins; bin++)
        others = hr_gh_add(others, cells[bin]);
    if (others.h == 0.0) return false;
    cells[feature.common] = hr_gh_less(all, others);
    return true;
}

bool hr_node_search(const hr_boost_grower *g, int32_t node, hr_gh *histogram, hr_offer *best) {
    const hr_boost_plan *plan = g->plan;
    const hr_bud *bud = &g->nodes.buds[node];
    const hr_judge judge = hr_judge_of(plan, &g->lanes[bud->lane].rule, bud);
    *best = (hr_offer){0};
    for (int32_t f = 0; f < plan->n_features; f++) {
        const hr_feature feature = plan->features[f];
        hr_gh *cells = histogram + feature.first_cell;
        if (!fill_common(feature, bud->sums, cells)) continue;
        if (plan->groups && !hr_may_interact(plan, g->nodes.twigs, node, f)) continue;
        hr_offer offer = {0};
        if (feature.is_categorical) offer_categories(&judge, feature, f, cells, &offer);
        else offer_numbers(&judge, feature, f, cells, &offer);
        if (offer.merit > best->merit) *best = offer;
    }
    return hr_offer_pays(judge.rule, bud, best);
}
