/* Each running sum of a profile is the left side of a cut. They are scored as vectors. */
#include "backend/cpu/boost/search.h"

/* The left side of each cut. */
typedef struct cuts {
    int n;
    const hr_gh *lefts;
    const uint8_t *bins; /* The last on that side. */
} cuts;

typedef struct pick {
    double score;
    int cut;
} pick;

enum { FEW_CUTS = 4 };

/* Scores are not negative, so their bits order as they do. */
HR_VECTORISED static pick pick_among_many(cuts list, hr_gh all, double ridge, double least_h,
                                          hr_gh extra) {
    int64_t scores[HR_MAX_BINS];
    int64_t most = 0;
    for (int i = 0; i < list.n; i++) {
        const hr_gh left = hr_gh_add(list.lefts[i], extra);
        const double score = hr_free_score(all, ridge, least_h, left);
        memcpy(&scores[i], &score, sizeof score);
        most = scores[i] > most ? scores[i] : most;
    }
    int64_t first = HR_MAX_BINS;
    for (int64_t i = 0; i < list.n; i++) {
        const int64_t place = scores[i] == most ? i : HR_MAX_BINS;
        first = place < first ? place : first;
    }
    pick best = {.cut = (int)first};
    memcpy(&best.score, &most, sizeof most);
    return best;
}

/* The first cut of the highest score, with `extra` added to every left side. */
static inline pick pick_cut(const hr_judge *judge, int direction, cuts list, hr_gh extra) {
    if (list.n > FEW_CUTS && !judge->is_bounded)
        return pick_among_many(list, judge->bud->sums, judge->rule->ridge, judge->least_h, extra);
    pick best = {0};
    for (int i = 0; i < list.n; i++) {
        const hr_gh left = hr_gh_add(list.lefts[i], extra);
        const double score = hr_judge_cut(judge, direction, left);
        if (score > best.score) best = (pick){score, i};
    }
    return best;
}

/* The sums of `list` start with those of the missing values, if there are any. */
static void offer_numbers(const hr_judge *judge, hr_feature feature, int32_t f, cuts list,
                          hr_offer *offer) {
    const bool has_missing = list.bins[0] == 0;
    const hr_gh none = {0};
    const hr_gh less_missing = has_missing ? hr_gh_less(none, list.lefts[0]) : none;
    const cuts numbers = {list.n - has_missing, list.lefts + has_missing, list.bins + has_missing};
    pick best = pick_cut(judge, feature.direction, numbers, less_missing);
    const pick other = has_missing ? pick_cut(judge, feature.direction, numbers, none) : (pick){0};
    const bool missing_left =
        other.score > best.score || (other.score == best.score && other.cut < best.cut);
    if (missing_left) best = other;
    if (best.score == 0.0) return;

    const int next = best.cut + 1 < numbers.n ? numbers.bins[best.cut + 1] : feature.n_bins;
    hr_appraise(judge, f, best.score, 0, offer);
    offer->left = hr_gh_add(numbers.lefts[best.cut], missing_left ? none : less_missing);
    offer->cut.first_right = hr_first_right(feature, numbers.bins[best.cut], next);
    offer->cut.missing_right =
        has_missing ? !missing_left : hr_right_is_heavier(judge->bud, offer->left);
}

static hr_gh sums_of_bin(cuts list, int i) {
    return i == 0 ? list.lefts[0] : hr_gh_less(list.lefts[i], list.lefts[i - 1]);
}

/* The same bins in the order of their keys, in the memory that is given. A key's place is the count
 * of smaller ones, which for so few is the quickest sort. */
HR_VECTORISED static cuts order_categories(const hr_judge *judge, cuts list, hr_gh *lefts,
                                           uint8_t *bins) {
    int64_t keys[HR_MAX_BINS];
    for (int i = 0; i < list.n; i++)
        keys[i] = (int64_t)hr_category_key(judge, sums_of_bin(list, i)) * HR_MAX_BINS + i;
    int64_t places[HR_MAX_BINS];
    for (int i = 0; i < list.n; i++) places[i] = 0;
    for (int other = 0; other < list.n; other++)
        for (int i = 0; i < list.n; i++) places[i] += keys[other] < keys[i];
    for (int i = 0; i < list.n; i++) bins[places[i]] = (uint8_t)i;
    hr_gh left = {0};
    for (int i = 0; i < list.n; i++) {
        lefts[i] = left = hr_gh_add(left, sums_of_bin(list, bins[i]));
        bins[i] = list.bins[bins[i]];
    }
    return (cuts){list.n, lefts, bins};
}

/* Categories that the node lacks go with the missing values. */
static void offer_categories(const hr_judge *judge, int32_t f, cuts list, hr_offer *offer) {
    if (list.n < 2) return;
    hr_gh lefts[HR_MAX_BINS];
    uint8_t bins[HR_MAX_BINS] = {0};
    const pick best = pick_cut(judge, 0, order_categories(judge, list, lefts, bins), (hr_gh){0});
    if (best.score == 0.0) return;
    hr_appraise(judge, f, best.score, list.n, offer);
    offer->left = lefts[best.cut];
    const bool missing_right = list.bins[0] == 0 ? !memchr(bins, 0, best.cut + 1)
                                                 : hr_right_is_heavier(judge->bud, offer->left);
    offer->cut.missing_right = missing_right;
    memset(&offer->right, missing_right ? 0xff : 0, sizeof offer->right);
    for (int i = 0; i < list.n; i++)
        if ((i > best.cut) != missing_right)
            offer->right.words[bins[i] / 32] ^= 1U << bins[i] % 32U;
}

bool hr_node_search(const hr_boost_grower *g, int32_t node, const hr_profile *profile,
                    hr_offer *best) {
    const hr_boost_plan *plan = g->plan;
    const hr_bud *bud = &g->nodes.buds[node];
    const hr_judge judge = hr_judge_of(plan, &g->lanes[bud->lane].rule, bud);
    *best = (hr_offer){0};
    cuts list = {0, profile->lefts, profile->bins};
    for (const hr_run *run = profile->runs; run < profile->runs + profile->n_runs; run++) {
        const hr_feature feature = plan->features[run->feature];
        list = (cuts){run->n_bins, list.lefts + list.n, list.bins + list.n};
        if (plan->groups && !hr_may_interact(plan, g->nodes.twigs, node, run->feature)) continue;
        hr_offer offer = {0};
        if (feature.is_categorical) offer_categories(&judge, run->feature, list, &offer);
        else offer_numbers(&judge, feature, run->feature, list, &offer);
        if (offer.merit > best->merit) *best = offer;
    }
    return hr_offer_pays(judge.rule, bud, best);
}
