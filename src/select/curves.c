/* The curves that a moving threshold traces. */
#include "select/curves.h"

#include <math.h>

static void merge(const hr_curve_point *from, int64_t first, int64_t middle, int64_t last,
                  hr_curve_point *to) {
    int64_t a = first;
    int64_t b = middle;
    hr_curve_point *out = to + first;
    while (a < middle && b < last) {
        const bool second = from[b].score > from[a].score;
        *out++ = from[second ? b : a];
        b += second;
        a += !second;
    }
    while (a < middle) *out++ = from[a++];
    while (b < last) *out++ = from[b++];
}

/* Highest score first, in either half of the room. Unlike qsort() it is stable, which fixes the
 * order of the sums, and does not branch on the scores. */
static const hr_curve_point *sort(hr_curve_point *points, int64_t n) {
    hr_curve_point *spare = points + n;
    for (int64_t run = 1; run < n; run *= 2) {
        for (int64_t first = 0; first < n; first += 2 * run)
            merge(points, first, hr_min(first + run, n), hr_min(first + 2 * run, n), spare);
        hr_curve_point *merged = spare;
        spare = points;
        points = merged;
    }
    return points;
}

/* Adds the weights of the rows that tie with `first`, and returns the row after them. */
static int64_t pass_ties(const hr_curve_point *sorted, int64_t n, int64_t first, double *hits,
                         double *misses) {
    int64_t i = first;
    do {
        const double weight = sorted[i++].weight;
        *hits += weight > 0.0 ? weight : 0.0;
        *misses -= weight < 0.0 ? weight : 0.0;
    } while (i < n && sorted[i].score == sorted[first].score);
    return i;
}

static hr_areas areas_of(const hr_curve_point *sorted, int64_t n) {
    double all_hits = 0.0;
    for (int64_t i = 0; i < n; i++) all_hits += sorted[i].weight > 0.0 ? sorted[i].weight : 0.0;
    if (all_hits == 0.0) return (hr_areas){NAN, NAN};

    hr_areas sums = {0.0, 0.0};
    double hits = 0.0;
    double misses = 0.0;
    for (int64_t i = 0; i < n;) {
        const double hits_before = hits;
        const double misses_before = misses;
        i = pass_ties(sorted, n, i, &hits, &misses);
        sums.roc += (misses - misses_before) * (0.5 * (hits + hits_before) / all_hits);
        sums.precision_recall += (hits - hits_before) * (hits / (hits + misses));
    }
    return (hr_areas){misses > 0.0 ? sums.roc / misses : NAN, sums.precision_recall / all_hits};
}

hr_areas hr_curve_areas(hr_curve_point *points, int64_t n) { return areas_of(sort(points, n), n); }

double hr_curve_trace(hr_curve_point *points, int64_t n, int64_t n_steps, double *rates) {
    const hr_curve_point *sorted = sort(points, n);
    const double area = areas_of(sorted, n).roc;
    for (int64_t i = 0; i < 2 * (n_steps + 1); i++) rates[i] = NAN;
    if (isnan(area)) return area;
    double all_hits = 0.0;
    double all_misses = 0.0;
    for (int64_t i = 0; i < n;) i = pass_ties(sorted, n, i, &all_hits, &all_misses);

    double hits = 0.0;
    double misses = 0.0;
    for (int64_t i = 0, step = 0; i < n;) {
        const double x = misses / all_misses;
        const double y = hits / all_hits;
        i = pass_ties(sorted, n, i, &hits, &misses);
        const double next_x = misses / all_misses;
        const double next_y = hits / all_hits;
        for (; step <= n_steps && next_x + next_y > x + y; step++) {
            const double sum = 2.0 * (double)step / (double)n_steps;
            if (sum > next_x + next_y) break;
            const double part = (sum - (x + y)) / (next_x + next_y - (x + y));
            rates[2 * step] = x + part * (next_x - x);
            rates[2 * step + 1] = y + part * (next_y - y);
        }
    }
    return area;
}
