/* Both passes are free of branches on the data. */
#include "backend/cpu/boost/rows.h"

/* How many rows ahead a list's start is fetched; the list itself is at half of that. */
enum { AHEAD = 16 };

typedef int32_t int_pair __attribute__((vector_size(2 * sizeof(int32_t))));

static inline hr_pair slopes_of(hr_drawn drawn) {
    return __builtin_convertvector((int_pair){drawn.g, hr_drawn_h(drawn)}, hr_pair);
}

HR_SPECIALISED void add_rows(hr_binned bins, bool is_wide, const hr_drawn *rows, int64_t n,
                             hr_pair *histogram) {
    for (int64_t i = 0; i < n; i++) {
        if (i + AHEAD < n) {
            __builtin_prefetch(&bins.starts[rows[i + AHEAD].row]);
            const int64_t *soon = &bins.starts[rows[i + AHEAD / 2].row];
            __builtin_prefetch((const char *)bins.cells + soon[0] * (is_wide ? 4 : 2));
            __builtin_prefetch((const char *)bins.cells + soon[1] * (is_wide ? 4 : 2));
        }
        const hr_pair slopes = slopes_of(rows[i]);
        const int64_t end = bins.starts[rows[i].row + 1];
        for (int64_t e = bins.starts[rows[i].row]; e < end; e++)
            histogram[hr_cell_at(bins.cells, is_wide, e)] += slopes;
    }
}

void hr_histogram_add(const hr_boost_grower *g, const hr_drawn *rows, int64_t n, hr_gh *histogram) {
    if (g->bins.is_wide) add_rows(g->bins, true, rows, n, (hr_pair *)histogram);
    else add_rows(g->bins, false, rows, n, (hr_pair *)histogram);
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

HR_SPECIALISED hr_parted part(const hr_boost_grower *g, const hr_offer *offer, bool is_plain,
                              bool checks, const hr_drawn *rows, int64_t n, hr_drawn *out) {
    const hr_bin_cut cut = offer->cut;
    const uint8_t *column = hr_column_of(&g->bins, g->plan, cut.feature);
    hr_parted parting = {0};
    hr_drawn *left = out;
    hr_drawn *right = out + n;
    for (int64_t i = 0; i < n; i++) {
        const hr_drawn drawn = rows[i];
        const int side = is_plain ? hr_numeric_side(cut, column[drawn.row])
                                  : hr_row_side(&g->bins, g->plan, cut, &offer->right, drawn.row);
        *left = right[-1] = drawn;
        left += 1 - side;
        right -= side;
        if (checks)
            ((hr_pair *)parting.folds)[side * HR_BOOST_FOLDS + hr_drawn_fold(drawn)] +=
                slopes_of(drawn);
    }
    parting.n_left = (double)(left - out);
    parting.n_right = (double)n - parting.n_left;
    return parting;
}

hr_parted hr_bud_part(const hr_boost_grower *g, const hr_bud *bud, const hr_offer *offer,
                      const hr_drawn *rows, int64_t n, hr_drawn *out) {
    const bool checks = hr_needs_check(&g->lanes[bud->lane].rule, bud);
    if (!hr_cut_is_plain(&g->bins, offer->cut)) return part(g, offer, false, checks, rows, n, out);
    return checks ? part(g, offer, true, true, rows, n, out)
                  : part(g, offer, true, false, rows, n, out);
}
