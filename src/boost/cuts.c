/* From a column's values to the edges of its bins. */
#include "boost/cuts.h"

#include <stdlib.h>

#include "boost/loss.h"
#include "tree/tree.h"

/* Mostly, bins hold equally many rows. This share of them goes by distance instead, so that a long
 * tail is not left in one. */
static const double SHARE_BY_DISTANCE = 0.1;

/* Of a column with too many categories for one feature, rarer ones count as missing. */
enum { LEAST_CATEGORY_ROWS = 5 };

enum { N_DIGITS = 256, MAX_NUMBER_EDGES = HR_MAX_BINS - 2 };

static uint32_t digit_of(float value, unsigned shift) {
    return hr_rising_bits(value) >> shift & (N_DIGITS - 1);
}

/* By radix. Returns the array that has the result. */
static const float *sort_values(float *values, float *spare, int64_t n) {
    for (unsigned shift = 0; shift < 32 && n > 1; shift += 8) {
        int32_t starts[N_DIGITS + 1] = {0};
        for (int64_t i = 0; i < n; i++) starts[digit_of(values[i], shift) + 1]++;
        if (starts[digit_of(values[0], shift) + 1] == n) continue;
        for (int digit = 0; digit < N_DIGITS; digit++) starts[digit + 1] += starts[digit];
        for (int64_t i = 0; i < n; i++) spare[starts[digit_of(values[i], shift)]++] = values[i];
        float *sorted = spare;
        spare = values;
        values = sorted;
    }
    return values;
}

int64_t hr_count_values(float *values, float *spare, int64_t n, int64_t n_zeros,
                        hr_value_count *counts) {
    const float *sorted = sort_values(values, spare, n);
    int64_t n_distinct = 0;
    for (int64_t i = 0; i <= n; i++) {
        if (n_zeros > 0 && (i == n || sorted[i] > 0.0F)) {
            counts[n_distinct++] = (hr_value_count){0.0F, (int32_t)n_zeros};
            n_zeros = 0;
        }
        if (i == n) break;
        if (i > 0 && sorted[i] == sorted[i - 1]) counts[n_distinct - 1].count++;
        else counts[n_distinct++] = (hr_value_count){sorted[i], 1};
    }
    return n_distinct;
}

/* What a value, and the gap above it, count for. However frequent or wide, neither needs many bins.
 * A heavy value has an edge on either side, and the others share the edges that are left. */
typedef struct measure {
    double most_rows, most_gap;
    int64_t heavy_rows;
    double per_row, per_gap;
} measure;

static bool borders_heavy(measure m, const hr_value_count *at) {
    return at[0].count >= m.heavy_rows || at[1].count >= m.heavy_rows;
}

static double rows_of(measure m, const hr_value_count *at) {
    return at->count >= m.heavy_rows ? 0.0 : fmin(at->count, m.most_rows);
}

static double gap_of(measure m, const hr_value_count *at) {
    return borders_heavy(m, at) ? 0.0 : fmin((double)at[1].value - at[0].value, m.most_gap);
}

/* Finds the least heavy_rows at which heavy values take half of the edges at most, and returns how
 * many they take. */
static int64_t find_heavy(const hr_value_count *counts, int64_t n, measure *m) {
    for (m->heavy_rows = (int64_t)ceil(m->most_rows);; m->heavy_rows *= 2) {
        int64_t n_edges = 0;
        for (int64_t i = 0; i + 1 < n; i++) n_edges += borders_heavy(*m, &counts[i]);
        if (n_edges <= MAX_NUMBER_EDGES / 2) return n_edges;
    }
}

static measure measure_of(const hr_value_count *counts, int64_t n) {
    measure m = {.most_gap = ((double)counts[n - 1].value - counts[0].value) / 64,
                 .heavy_rows = INT64_MAX};
    double rows = 0.0;
    for (int pass = 0; pass < 8; pass++) {
        const double most_rows = pass ? rows / (MAX_NUMBER_EDGES + 1) : INFINITY;
        if (pass && most_rows == m.most_rows) break;
        m.most_rows = most_rows;
        rows = 0.0;
        for (int64_t i = 0; i < n; i++) rows += rows_of(m, &counts[i]);
    }
    const double n_bins = (double)(MAX_NUMBER_EDGES + 1 - find_heavy(counts, n, &m));
    rows = 0.0;
    for (int64_t i = 0; i < n; i++) rows += rows_of(m, &counts[i]);
    double gaps = 0.0;
    for (int64_t i = 0; i + 1 < n; i++) gaps += gap_of(m, &counts[i]);
    m.per_row = (1.0 - SHARE_BY_DISTANCE) * n_bins / rows;
    m.per_gap = SHARE_BY_DISTANCE * n_bins / gaps;
    return m;
}

int hr_cut_numbers(const hr_value_count *counts, int64_t n, float *edges) {
    const measure all_heavy = {0};
    const measure m = n <= MAX_NUMBER_EDGES + 1 ? all_heavy : measure_of(counts, n);
    int n_edges = 0;
    double due = 1.0;
    double passed = 0.0;
    for (const hr_value_count *at = counts; at + 1 < counts + n && n_edges < MAX_NUMBER_EDGES;
         at++) {
        passed += rows_of(m, at) * m.per_row + gap_of(m, at) * m.per_gap;
        if (passed < due && !borders_heavy(m, at)) continue;
        edges[n_edges++] = hr_threshold_between(at[0].value, at[1].value);
        due = floor(passed) + 1.0;
    }
    return n_edges;
}

static int by_value(const void *a, const void *b) {
    const float difference =
        ((const hr_value_count *)a)->value - ((const hr_value_count *)b)->value;
    return (difference > 0.0F) - (difference < 0.0F);
}

static int by_falling_count(const void *a, const void *b) {
    const int difference = ((const hr_value_count *)b)->count - ((const hr_value_count *)a)->count;
    return difference ? difference : by_value(a, b);
}

int hr_cut_categories(hr_value_count *counts, int64_t n, float *edges) {
    if (n > HR_MAX_EDGES) {
        qsort(counts, n, sizeof *counts, by_falling_count);
        n = hr_min(n, HR_MAX_COLUMN_EDGES);
        while (n > HR_MAX_EDGES && counts[n - 1].count < LEAST_CATEGORY_ROWS) n--;
        for (int64_t first = 0; first < n; first += HR_MAX_EDGES)
            qsort(counts + first, hr_min(n - first, HR_MAX_EDGES), sizeof *counts, by_value);
    }
    for (int64_t i = 0; i < n; i++) edges[i] = counts[i].value;
    return (int)n;
}
