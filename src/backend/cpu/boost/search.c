/* Each running sum of a profile is the left side of a cut. They are scored as vectors, for just
 * each feature's highest score. Which cut has it is found out for the best feature alone. */
#include "backend/cpu/boost/search.h"

/* The left side of each cut. */
typedef struct cuts {
    int n;
    const hr_gh *lefts;
    const uint8_t *bins; /* The last on that side. */
} cuts;

enum { LANES = 4 };

/* Scores are not negative, so their bits order as they do. */
HR_SPECIALISED int64_t highest_bits(const hr_gh *lefts, int n, hr_gh all, double ridge,
                                    double least_h, hr_gh less) {
    int64_t most = 0;
#pragma omp simd reduction(max : most)
    for (int i = 0; i < n; i++) {
        const double score = hr_free_score(all, ridge, least_h, hr_gh_less(lefts[i], less));
        int64_t bits = 0;
        memcpy(&bits, &score, sizeof bits);
        most = bits > most ? bits : most;
    }
    return most;
}

/* Of at least LANES cuts. The last vector overlaps those before it, which changes no maximum. */
HR_VECTORISED static double best_of_many(const hr_judge *judge, const hr_gh *lefts, int n,
                                         const hr_gh *less) {
    const hr_gh all = judge->bud->sums;
    const double ridge = judge->rule->ridge;
    const double least_h = judge->least_h;
    const int n_whole = (n - 1) / LANES * LANES;
    const int64_t bits =
        hr_max(less->h == 0.0 ? highest_bits(lefts, n_whole, all, ridge, least_h, (hr_gh){0})
                              : highest_bits(lefts, n_whole, all, ridge, least_h, *less),
               highest_bits(lefts + n - LANES, LANES, all, ridge, least_h, *less));
    double score = 0.0;
    memcpy(&score, &bits, sizeof score);
    return score;
}

/* The highest score of the cuts, with `less` taken from every left side. */
static inline double best_score(const hr_judge *judge, int direction, cuts list, hr_gh less) {
    if (list.n >= LANES && !judge->is_bounded)
        return best_of_many(judge, list.lefts, list.n, &less);
    double best = 0.0;
    for (int i = 0; i < list.n; i++) {
        const double score = hr_judge_cut(judge, direction, hr_gh_less(list.lefts[i], less));
        best = score > best ? score : best;
    }
    return best;
}

/* The first of them that has this score, or else the last. */
static int find_score(const hr_judge *judge, int direction, cuts list, hr_gh less, double score) {
    enum { STRIDE = 8 * LANES };
    int i = 0;
    while (i + STRIDE < list.n &&
           best_score(judge, direction, (cuts){STRIDE, list.lefts + i, NULL}, less) < score)
        i += STRIDE;
    while (i + 1 < list.n &&
           hr_judge_cut(judge, direction, hr_gh_less(list.lefts[i], less)) < score)
        i++;
    return i;
}

/* ---- Numbers. The sums of a list start with those of any missing values. ---- */

static cuts without_missing(cuts list) {
    return list.bins[0] == 0 ? (cuts){list.n - 1, list.lefts + 1, list.bins + 1} : list;
}

static double score_numbers(const hr_judge *judge, int direction, cuts list) {
    const cuts numbers = without_missing(list);
    const double score = best_score(judge, direction, numbers, (hr_gh){0});
    if (numbers.n == list.n) return score;
    const double missing_right = best_score(judge, direction, numbers, list.lefts[0]);
    return missing_right > score ? missing_right : score;
}

/* Of cuts with this score the first wins, and then the one with missing values on its right. */
static void place_numbers(const hr_judge *judge, hr_feature feature, cuts list, double score,
                          hr_offer *offer) {
    const cuts numbers = without_missing(list);
    const bool has_missing = numbers.n < list.n;
    const int if_left = find_score(judge, feature.direction, numbers, (hr_gh){0}, score);
    const int cut = has_missing ? (int)hr_min(if_left, find_score(judge, feature.direction, numbers,
                                                                  list.lefts[0], score))
                                : if_left;
    offer->left = numbers.lefts[cut];
    const hr_gh present = hr_gh_less(offer->left, list.lefts[0]);
    const bool missing_right = has_missing
                                   ? hr_judge_cut(judge, feature.direction, present) == score
                                   : hr_right_is_heavier(judge->bud, offer->left);
    if (has_missing && missing_right) offer->left = present;
    const int next = cut + 1 < numbers.n ? numbers.bins[cut + 1] : feature.n_bins;
    offer->cut.first_right = hr_first_right(feature, numbers.bins[cut], next);
    offer->cut.missing_right = missing_right;
}

/* ---- Categories ---- */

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

static double score_categories(const hr_judge *judge, cuts list) {
    hr_gh lefts[HR_MAX_BINS];
    uint8_t bins[HR_MAX_BINS];
    return best_score(judge, 0, order_categories(judge, list, lefts, bins), (hr_gh){0});
}

/* Categories that the node lacks go with the missing values. */
static void place_categories(const hr_judge *judge, cuts list, double score, hr_offer *offer) {
    hr_gh lefts[HR_MAX_BINS] = {0};
    uint8_t bins[HR_MAX_BINS] = {0};
    const int cut =
        find_score(judge, 0, order_categories(judge, list, lefts, bins), (hr_gh){0}, score);
    offer->left = lefts[cut];
    const bool missing_right = list.bins[0] == 0 ? !memchr(bins, 0, cut + 1)
                                                 : hr_right_is_heavier(judge->bud, offer->left);
    offer->cut.missing_right = missing_right;
    memset(&offer->right, missing_right ? 0xff : 0, sizeof offer->right);
    for (int i = 0; i < list.n; i++)
        if ((i > cut) != missing_right) offer->right.words[bins[i] / 32] ^= 1U << bins[i] % 32U;
}

/* ---- A node ---- */

bool hr_node_search(const hr_boost_grower *g, int32_t node, const hr_profile *profile,
                    hr_offer *best) {
    const hr_boost_plan *plan = g->plan;
    const hr_bud *bud = &g->nodes.buds[node];
    const hr_judge judge = hr_judge_of(plan, &g->lanes[bud->lane].rule, bud);
    *best = (hr_offer){0};
    cuts list = {0, profile->lefts, profile->bins};
    cuts winner = list;
    double winning_score = 0.0;
    for (const hr_run *run = profile->runs; run < profile->runs + profile->n_runs; run++) {
        const hr_feature feature = plan->features[run->feature];
        list = (cuts){run->n_bins, list.lefts + list.n, list.bins + list.n};
        if (plan->groups && !hr_may_interact(plan, g->nodes.twigs, node, run->feature)) continue;
        const double score = feature.is_categorical
                                 ? score_categories(&judge, list)
                                 : score_numbers(&judge, feature.direction, list);
        hr_offer offer = {0};
        hr_appraise(&judge, run->feature, score, feature.is_categorical ? list.n : 0, &offer);
        if (score > 0.0 && offer.merit > best->merit) {
            *best = offer;
            winner = list;
            winning_score = score;
        }
    }
    if (!hr_offer_pays(judge.rule, bud, best)) return false;
    const hr_feature feature = plan->features[best->cut.feature];
    if (feature.is_categorical) place_categories(&judge, winner, winning_score, best);
    else place_numbers(&judge, feature, winner, winning_score, best);
    return true;
}
