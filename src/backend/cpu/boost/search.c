/* A feature's bins that hold rows become a list of running sums, whose cuts are scored as vectors.
 */
#include "backend/cpu/boost/search.h"

#include "backend/cpu/tree/sort.h"

/* Cut i has bins[0] to bins[i] on its left. */
typedef struct cuts {
    int n;
    double g[HR_MAX_BINS], h[HR_MAX_BINS];
    uint8_t bins[HR_MAX_BINS];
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
        const hr_gh left = {list->g[i] + extra.g, list->h[i] + extra.h};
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
        const hr_gh left = {list->g[i] + extra.g, list->h[i] + extra.h};
        const double score = hr_judge_cut(judge, direction, left);
        if (score > best.score) best = (pick){score, i};
    }
    return best;
}

static void offer_numbers(const hr_judge *judge, hr_feature feature, int32_t f, const hr_gh *cells,
                          hr_offer *offer) {
    cuts list;
    hr_gh left = {0};
    int n = 0;
    for (int bin = 1; bin < feature.n_bins; bin++) {
        left = hr_gh_add(left, cells[bin]);
        list.g[n] = left.g;
        list.h[n] = left.h;
        list.bins[n] = (uint8_t)bin;
        n += cells[bin].h > 0.0;
    }
    const bool has_missing = cells[0].h > 0.0;
    list.n = n - !has_missing; /* The last cut parts only missing values from the rest. */
    pick best = pick_cut(judge, feature.direction, &list, (hr_gh){0});
    const pick other =
        has_missing ? pick_cut(judge, feature.direction, &list, cells[0]) : (pick){0};
    const bool missing_left =
        other.score > best.score || (other.score == best.score && other.cut < best.cut);
    if (missing_left) best = other;
    if (best.score == 0.0) return;

    hr_appraise(judge, f, best.score, 0, offer);
    offer->left = (hr_gh){list.g[best.cut], list.h[best.cut]};
    if (missing_left) offer->left = hr_gh_add(offer->left, cells[0]);
    offer->cut.first_right = hr_first_right(
        feature, list.bins[best.cut], best.cut + 1 < n ? list.bins[best.cut + 1] : feature.n_bins);
    offer->cut.missing_right =
        has_missing ? !missing_left : hr_right_is_heavier(judge->bud, offer->left);
}

static void list_categories(const hr_judge *judge, hr_feature feature, const hr_gh *cells,
                            cuts *list) {
    hr_keyed items[2][HR_MAX_BINS];
    hr_keys keys = {.items = items[0], .spare = items[1]};
    for (int bin = 0; bin < feature.n_bins; bin++)
        if (cells[bin].h > 0.0)
            keys.items[keys.n++] = hr_keyed_of(hr_category_key(judge, cells[bin]), bin);
    hr_keys_bound(&keys);
    hr_keys_sort(&keys);
    hr_gh left = {0};
    for (list->n = 0; list->n < keys.n; list->n++) {
        const uint32_t bin = hr_keyed_position(keys.items[list->n]);
        left = hr_gh_add(left, cells[bin]);
        list->g[list->n] = left.g;
        list->h[list->n] = left.h;
        list->bins[list->n] = (uint8_t)bin;
    }
}

/* Categories that the node lacks go with the missing values. */
static void offer_categories(const hr_judge *judge, hr_feature feature, int32_t f,
                             const hr_gh *cells, hr_offer *offer) {
    cuts list;
    list_categories(judge, feature, cells, &list);
    const pick best = pick_cut(judge, 0, &list, (hr_gh){0});
    if (best.score == 0.0) return;
    hr_appraise(judge, f, best.score, list.n, offer);
    offer->left = (hr_gh){list.g[best.cut], list.h[best.cut]};
    const bool missing_right = cells[0].h > 0.0 ? !memchr(list.bins, 0, best.cut + 1)
                                                : hr_right_is_heavier(judge->bud, offer->left);
    offer->cut.missing_right = missing_right;
    memset(&offer->right, missing_right ? 0xff : 0, sizeof offer->right);
    for (int i = 0; i < list.n; i++)
        if ((i > best.cut) != missing_right)
            offer->right.words[list.bins[i] / 32] ^= 1U << list.bins[i] % 32U;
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
