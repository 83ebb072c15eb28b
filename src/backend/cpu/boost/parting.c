/* No branch depends on a row's side, unless nearly all rows take the same. */
#include "backend/cpu/boost/parting.h"

enum {
    RARITY = 12, /* A branch is guessed well enough if it is taken once in so many. */
    BATCH = 256
};

/* `column` is the feature's, or NULL if its bins are only in the rows' lists. */
HR_SPECIALISED int bin_of(const hr_boost_grower *g, const uint8_t *column, hr_feature feature,
                          int64_t row) {
    return column ? column[row] : hr_listed_bin(&g->bins, feature, row);
}

/* The sides of a batch are all fetched before any row is stored, so that the fetches overlap. */
HR_SPECIALISED int64_t part(const hr_boost_grower *g, const hr_offer *offer, const uint8_t *column,
                            const hr_drawn *rows, int64_t n, hr_drawn *out) {
    const hr_feature feature = g->plan->features[offer->cut.feature];
    hr_bin_sides sides;
    hr_bin_sides_of(g->plan, offer->cut, &offer->right, &sides);
    int64_t n_right = 0;
    for (int64_t first = 0; first < n; first += BATCH) {
        const int64_t last = hr_min(n, first + BATCH);
        uint8_t taken[BATCH];
#pragma GCC unroll 4
        for (int64_t i = first; i < last; i++) {
            const int64_t row = rows[i].row;
            taken[i - first] = sides.of_bin[bin_of(g, column, feature, row)];
        }
#pragma GCC unroll 2
        for (int64_t i = first; i < last; i++) {
            const int64_t side = taken[i - first];
            out[i - n_right + ((n - 1 - i) & -side)] = rows[i];
            n_right += side;
        }
    }
    return n - n_right;
}

int64_t hr_drawn_part(const hr_boost_grower *g, const hr_offer *offer, const hr_drawn *rows,
                      int64_t n, hr_drawn *out) {
    const uint8_t *column = hr_column_of(&g->bins, g->plan, offer->cut.feature);
    return column ? part(g, offer, column, rows, n, out) : part(g, offer, NULL, rows, n, out);
}

/* Lists the places of the rows on one side, and returns how many they are. */
HR_SPECIALISED int64_t find_side(const hr_boost_grower *g, const hr_offer *offer, int side,
                                 bool is_rare, const uint8_t *column, const hr_drawn *rows,
                                 int64_t n, int32_t *places) {
    const hr_feature feature = g->plan->features[offer->cut.feature];
    hr_bin_sides sides;
    hr_bin_sides_of(g->plan, offer->cut, &offer->right, &sides);
    for (int bin = 0; bin < HR_MAX_BINS; bin++) sides.of_bin[bin] ^= !side;
    int64_t n_found = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        const int64_t row = rows[i].row;
        const int64_t is_found = sides.of_bin[bin_of(g, column, feature, row)];
        if (is_rare && __builtin_expect(!is_found, true)) continue;
        places[n_found] = (int32_t)i;
        n_found += is_found;
    }
    return n_found;
}

static inline void swap(hr_drawn *a, hr_drawn *b) {
    const hr_drawn former = *a;
    *a = *b;
    *b = former;
}

/* Most cuts are lopsided, so only the rows of the lighter side are listed and moved. */
int64_t hr_drawn_part_in_place(const hr_boost_grower *g, const hr_bud *bud, const hr_offer *offer,
                               hr_drawn *rows, int32_t *places) {
    const uint8_t *column = hr_column_of(&g->bins, g->plan, offer->cut.feature);
    const int side = !hr_right_is_heavier(bud, offer->left);
    const int64_t n = bud->n_own;
    const bool is_rare =
        RARITY * (side ? bud->sums.h - offer->left.h : offer->left.h) < bud->sums.h;
    const int64_t n_found = !column   ? find_side(g, offer, side, false, NULL, rows, n, places)
                            : is_rare ? find_side(g, offer, side, true, column, rows, n, places)
                                      : find_side(g, offer, side, false, column, rows, n, places);
    if (side == 0) {
        for (int64_t k = 0; k < n_found; k++) swap(&rows[k], &rows[places[k]]);
        return n_found;
    }
    for (int64_t k = n_found - 1; k >= 0; k--) swap(&rows[n - n_found + k], &rows[places[k]]);
    return n - n_found;
}

/* Integers come back from memory sooner than doubles, for the next row of the same fold. */
void hr_drawn_sum_folds(const hr_drawn *rows, int64_t n, hr_gh *folds) {
    int64_t gs[HR_BOOST_FOLDS] = {0};
    int64_t hs[HR_BOOST_FOLDS] = {0};
    for (const hr_drawn *at = rows; at < rows + n; at++) {
        gs[hr_drawn_fold(*at)] += at->g;
        hs[hr_drawn_fold(*at)] += hr_drawn_h(*at);
    }
    for (int fold = 0; fold < HR_BOOST_FOLDS; fold++)
        folds[fold] = (hr_gh){(double)gs[fold], (double)hs[fold]};
}
