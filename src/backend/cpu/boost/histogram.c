/* A row adds its slopes to each cell on its list. Bound by those stores. */
#include "backend/cpu/boost/histogram.h"

enum {
    AHEAD = 8, /* A list is fetched so many rows ahead, and its start twice as many. */
    GROUP = 4  /* Of cells, whose places are read before any of them is written. */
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
