/* No branch here depends on the data, but for the end of a list where their lengths differ. */
#include "backend/cpu/boost/rows.h"

enum {
    RARITY = 12, /* A branch is guessed well enough if it is taken once in so many. */
    AHEAD = 8,   /* A list is fetched so many rows ahead, and its start twice as many. */
    GROUP = 4    /* Of cells, whose places are read before any of them is written. */
};

typedef int32_t int_pair __attribute__((vector_size(2 * sizeof(int32_t))));

static inline hr_pair slopes_of(hr_drawn drawn) {
    return __builtin_convertvector((int_pair){drawn.g, hr_drawn_h(drawn)}, hr_pair);
}

HR_SPECIALISED hr_span list_of(hr_binned bins, bool is_even, int64_t row) {
    return is_even ? (hr_span){row * bins.length, (row + 1) * bins.length}
                   : (hr_span){bins.starts[row], bins.starts[row + 1]};
}

HR_SPECIALISED hr_pair *cell_of(hr_binned bins, bool is_wide, int64_t e, hr_gh *histogram) {
    return (hr_pair *)((double *)histogram + hr_offset_at(bins.offsets, is_wide, e));
}

HR_SPECIALISED void add_rows(hr_binned bins, bool is_wide, bool is_even, const hr_drawn *rows,
                             int64_t n, hr_gh *histogram) {
    const int64_t size = is_wide ? 4 : 2;
    for (int64_t i = 0; i < n; i++) {
        if (i + 2 * AHEAD < n) {
            if (!is_even) __builtin_prefetch(&bins.starts[rows[i + 2 * AHEAD].row]);
            const hr_span soon = list_of(bins, is_even, rows[i + AHEAD].row);
            __builtin_prefetch((const char *)bins.offsets + soon.first * size);
            __builtin_prefetch((const char *)bins.offsets + soon.last * size - 1);
        }
        const hr_pair slopes = slopes_of(rows[i]);
        const hr_span list = list_of(bins, is_even, rows[i].row);
        int64_t e = list.first;
        for (; is_even && e + GROUP <= list.last; e += GROUP) {
            hr_pair *cells[GROUP];
            for (int k = 0; k < GROUP; k++) cells[k] = cell_of(bins, is_wide, e + k, histogram);
            for (int k = 0; k < GROUP; k++) *cells[k] += slopes;
        }
        for (; e < list.last; e++) *cell_of(bins, is_wide, e, histogram) += slopes;
    }
}

HR_VECTORISED static void add_any_rows(const hr_binned *bins, const hr_drawn *rows, int64_t n,
                                       hr_gh *histogram) {
    if (bins->is_wide) add_rows(*bins, true, !bins->starts, rows, n, histogram);
    else if (bins->starts) add_rows(*bins, false, false, rows, n, histogram);
    else add_rows(*bins, false, true, rows, n, histogram);
}

void hr_histogram_add(const hr_boost_grower *g, const hr_drawn *rows, int64_t n, hr_gh *histogram) {
    add_any_rows(&g->bins, rows, n, histogram);
}

void hr_histogram_clear_row(const hr_boost_grower *g, int64_t row, hr_gh *histogram) {
    const hr_span list = list_of(g->bins, !g->bins.starts, row);
    for (int64_t e = list.first; e < list.last; e++)
        *cell_of(g->bins, g->bins.is_wide, e, histogram) = (hr_pair){0.0};
}

void hr_histogram_build(const hr_boost_grower *g, const hr_drawn *rows, int64_t n,
                        hr_gh *histogram) {
    memset(histogram, 0, g->plan->n_cells * sizeof *histogram);
    hr_histogram_add(g, rows, n, histogram);
}

HR_VECTORISED static void join(const double *a, double sign, const double *b, int64_t n,
                               double *out) {
#pragma omp simd
    for (int64_t i = 0; i < n; i++) out[i] = a[i] + sign * b[i];
}

void hr_histogram_join(hr_span cells, const hr_gh *a, double sign, const hr_gh *b, hr_gh *out) {
    join(&a[cells.first].g, sign, &b[cells.first].g, 2 * (cells.last - cells.first),
         &out[cells.first].g);
}

HR_SPECIALISED int64_t part(const hr_boost_grower *g, const hr_offer *offer, const uint8_t *column,
                            const hr_drawn *rows, int64_t n, hr_drawn *out) {
    const hr_feature feature = g->plan->features[offer->cut.feature];
    hr_sides sides;
    hr_sides_of(g->plan, offer->cut, &offer->right, &sides);
    int64_t n_right = 0;
#pragma GCC unroll 2
    for (int64_t i = 0; i < n; i++) {
        const int64_t row = rows[i].row;
        const int64_t side =
            sides.of_bin[column ? column[row] : hr_listed_bin(&g->bins, feature, row)];
        out[i - n_right + ((n - 1 - i) & -side)] = rows[i];
        n_right += side;
    }
    return n - n_right;
}

int64_t hr_drawn_part(const hr_boost_grower *g, const hr_offer *offer, const hr_drawn *rows,
                      int64_t n, hr_drawn *out) {
    const uint8_t *column = hr_column_of(&g->bins, g->plan, offer->cut.feature);
    return column ? part(g, offer, column, rows, n, out) : part(g, offer, NULL, rows, n, out);
}

HR_SPECIALISED int64_t find_side(const hr_boost_grower *g, const hr_offer *offer, int side,
                                 bool is_rare, const uint8_t *column, const hr_drawn *rows,
                                 int64_t n, int32_t *places) {
    const hr_feature feature = g->plan->features[offer->cut.feature];
    hr_sides sides;
    hr_sides_of(g->plan, offer->cut, &offer->right, &sides);
    for (int bin = 0; bin < HR_MAX_BINS; bin++) sides.of_bin[bin] ^= !side;
    int64_t n_found = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        const int64_t row = rows[i].row;
        const int64_t is_found =
            sides.of_bin[column ? column[row] : hr_listed_bin(&g->bins, feature, row)];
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
