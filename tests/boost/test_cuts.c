/* The edges of a column's bins. */
#include <float.h>
#include <stdlib.h>

#include "boost/cuts.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

enum { N_ROWS = 50000, MOST_BINS = HR_MAX_BINS - 1, FAIR_ROWS = N_ROWS / MOST_BINS };

typedef struct column {
    int64_t n_distinct;
    hr_value_count *counts;
    int n_edges;
    float *edges;
    int64_t rows[HR_MAX_BINS], values[HR_MAX_BINS]; /* In each bin. */
} column;

static int by_value(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Checks the counts against sorting, which reorders `x`. */
static column counted(float *x, int64_t n) {
    float *others = SCRATCH(float, 2 * n);
    int64_t n_others = 0;
    for (int64_t i = 0; i < n; i++)
        if (x[i] != 0.0F) others[n_others++] = x[i];
    column c = {.counts = SCRATCH(hr_value_count, n)};
    c.n_distinct = hr_count_values(others, others + n, n_others, n - n_others, c.counts);
    c.edges = SCRATCH(float, c.n_distinct);

    qsort(x, n, sizeof *x, by_value);
    int64_t row = 0;
    for (int64_t i = 0; i < c.n_distinct; i++) {
        const int64_t first = row;
        while (row < n && x[row] == c.counts[i].value) row++;
        assert_true(row > first);
        assert_int_equal(c.counts[i].count, row - first);
    }
    assert_int_equal(row, n);
    return c;
}

static int bin_of(const column *c, float x) {
    const hr_feature feature = {.n_bins = (int16_t)(c->n_edges + 2)};
    return hr_bin_of(feature, c->edges, x);
}

/* Whatever the values, edges are finite and rise, and no bin is empty. */
static column cut(float *x, int64_t n) {
    column c = counted(x, n);
    c.n_edges = hr_cut_numbers(c.counts, c.n_distinct, c.edges);
    assert_in_range(c.n_edges, 0, MOST_BINS - 1);
    for (int i = 0; i < c.n_edges; i++)
        assert_true(isfinite(c.edges[i]) && (i == 0 || c.edges[i - 1] < c.edges[i]));
    int bin = 1;
    for (const hr_value_count *at = c.counts; at < c.counts + c.n_distinct; at++) {
        while (bin <= c.n_edges && at->value > c.edges[bin - 1]) bin++;
        assert_int_equal(bin_of(&c, at->value), bin);
        c.rows[bin] += at->count;
        c.values[bin]++;
    }
    for (bin = 1; bin <= c.n_edges + 1; bin++) assert_true(c.rows[bin] > 0);
    assert_int_equal(bin_of(&c, NAN), 0);
    return c;
}

/* Most bins are used, and only a single value fills one far beyond its share of `n_spread` rows. */
static void assert_even(const column *c, int64_t n_spread) {
    assert_true(c->n_edges > MOST_BINS * 3 / 4);
    for (int bin = 1; bin <= c->n_edges + 1; bin++)
        if (c->values[bin] > 1) assert_in_range(c->rows[bin], 1, 3 * n_spread / MOST_BINS);
}

static float *uniform(double low, double high) {
    float *x = SCRATCH(float, N_ROWS);
    uint64_t seed = 1;
    for (int64_t i = 0; i < N_ROWS; i++) x[i] = (float)random_between(&seed, low, high);
    return x;
}

static void few_values_each_keep_a_bin(void **state) {
    (void)state;
    static const int counts[] = {1, 2, 3, 100, MOST_BINS};
    for (int64_t i = 0; i < HR_COUNT_OF(counts); i++) {
        float *x = SCRATCH(float, 2000);
        for (int row = 0; row < counts[i]; row++)
            x[row] = (float)((row - 1) * (row - 1) * (row - 1));
        for (int row = counts[i]; row < 2000; row++) x[row] = x[counts[i] / 2];
        const column c = cut(x, 2000);
        assert_int_equal(c.n_edges, counts[i] - 1);
        for (int e = 0; e < c.n_edges; e++)
            assert_near(c.edges[e],
                        (float)(((double)c.counts[e].value + c.counts[e + 1].value) / 2), 0);
    }
}

static void neighbouring_and_extreme_floats_are_parted(void **state) {
    (void)state;
    float x[] = {FLT_MAX,    3e38F,     -3e38F,     -FLT_MAX,      0x1.fffffcp127F,
                 -0x1p-149F, 0x1p-149F, 0x1p-148F,  -0.0F,         0.0F,
                 1.0F,       -1.0F,     1.0000001F, 0x1.000004p0F, -1.0000001F};
    assert_int_equal(cut(x, HR_COUNT_OF(x)).n_edges, HR_COUNT_OF(x) - 2); /* The zeros are one. */
}

static void many_values_are_spread_evenly(void **state) {
    (void)state;
    static const double ranges[][2] = {{-1, 1}, {-3e38, 3e38}, {1, 1.0002}, {0, 1e-41}};
    for (int64_t i = 0; i < HR_COUNT_OF(ranges); i++) {
        const column c = cut(uniform(ranges[i][0], ranges[i][1]), N_ROWS);
        assert_even(&c, N_ROWS);
    }
}

static void one_value_more_than_there_are_bins(void **state) {
    (void)state;
    float *x = SCRATCH(float, N_ROWS);
    for (int row = 0; row < N_ROWS; row++) x[row] = (float)(row % (MOST_BINS + 1));
    const column c = cut(x, N_ROWS);
    assert_even(&c, N_ROWS);
}

static void a_heavy_value_has_a_bin_to_itself_and_takes_no_others(void **state) {
    (void)state;
    static const int counts[] = {1, 3, 20, 60};
    for (int64_t i = 0; i < HR_COUNT_OF(counts); i++) {
        float *x = uniform(-1, counts[i]);
        for (int row = 0; row < N_ROWS; row++)
            if (row % 10 != 0) x[row] = (float)(row / 10 % counts[i]);
        const column c = cut(x, N_ROWS);
        for (int value = 0; value < counts[i]; value++)
            assert_int_equal(c.values[bin_of(&c, (float)value)], 1);
        assert_even(&c, N_ROWS / 10 * MOST_BINS / (MOST_BINS - 2 * counts[i]));
    }
}

static void zero_is_parted_from_the_least_of_the_rest(void **state) {
    (void)state;
    for (int one_in = 2; one_in <= 50; one_in *= 5) {
        float *x = uniform(0, 1);
        for (int row = 0; row < N_ROWS; row++) x[row] *= (float)(row % one_in != 0);
        assert_int_equal(cut(x, N_ROWS).values[1], 1);
    }
}

/* They come last, when the edges might have run out. */
static void too_many_heavy_values_share_bins_evenly(void **state) {
    (void)state;
    float *x = uniform(-1000, 200);
    for (int row = 0; row < N_ROWS; row++)
        if (row % 10 != 0) x[row] = (float)(row / 10 % 200);
    const column c = cut(x, N_ROWS);
    assert_even(&c, N_ROWS);
}

static void a_long_tail_gets_more_bins_than_its_rows_would(void **state) {
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        float *x = uniform(1e-9, 1);
        for (int row = 0; row < N_ROWS; row++) x[row] = (float)sign / x[row];
        const column c = cut(x, N_ROWS);
        const int64_t far = sign > 0 ? N_ROWS - FAIR_ROWS : 0;
        assert_true(bin_of(&c, x[far + FAIR_ROWS - 1]) - bin_of(&c, x[far]) > 4);
        assert_even(&c, N_ROWS);
    }
}

static void outliers_do_not_coarsen_the_rest(void **state) {
    (void)state;
    float *x = uniform(0, 1);
    x[0] = 3e38F;
    x[1] = -3e38F;
    const column c = cut(x, N_ROWS);
    assert_even(&c, N_ROWS);
}

/* Category i has rows[i % 3] rows. */
static column cut_categories(int n_categories, const int rows[3]) {
    float *x = SCRATCH(float, (int64_t)n_categories *(rows[0] + rows[1] + rows[2]));
    int64_t n = 0;
    for (int i = 0; i < n_categories; i++)
        for (int row = 0; row < rows[i % 3]; row++) x[n++] = (float)i;
    column c = counted(x, n);
    c.n_edges = hr_cut_categories(c.counts, c.n_distinct, c.edges);
    bool *is_listed = SCRATCH(bool, n_categories);
    for (int i = 0; i < c.n_edges; i++) {
        assert_true(i % HR_MAX_EDGES == 0 || c.edges[i - 1] < c.edges[i]);
        assert_false(is_listed[(int)c.edges[i]]);
        is_listed[(int)c.edges[i]] = true;
    }
    return c;
}

static void categories_are_all_kept_if_one_feature_holds_them(void **state) {
    (void)state;
    assert_int_equal(cut_categories(HR_MAX_EDGES, (int[]){1, 30, 2}).n_edges, HR_MAX_EDGES);
}

static void of_many_categories_the_frequent_come_first_and_the_rare_go(void **state) {
    (void)state;
    const column c = cut_categories(3 * HR_MAX_EDGES, (int[]){1, 30, 40});
    assert_int_equal(c.n_edges, 2 * HR_MAX_EDGES);
    for (int i = 0; i < c.n_edges; i++) assert_int_equal((int)c.edges[i] % 3, 2 - i / HR_MAX_EDGES);
    assert_int_equal(cut_categories(900, (int[]){1, 1, 1}).n_edges, HR_MAX_EDGES);
    assert_int_equal(cut_categories(5000, (int[]){20, 20, 21}).n_edges, HR_MAX_COLUMN_EDGES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(few_values_each_keep_a_bin),
        TEST(neighbouring_and_extreme_floats_are_parted),
        TEST(many_values_are_spread_evenly),
        TEST(one_value_more_than_there_are_bins),
        TEST(a_heavy_value_has_a_bin_to_itself_and_takes_no_others),
        TEST(zero_is_parted_from_the_least_of_the_rest),
        TEST(too_many_heavy_values_share_bins_evenly),
        TEST(a_long_tail_gets_more_bins_than_its_rows_would),
        TEST(outliers_do_not_coarsen_the_rest),
        TEST(categories_are_all_kept_if_one_feature_holds_them),
        TEST(of_many_categories_the_frequent_come_first_and_the_rare_go),
    };
    return RUN_TESTS(tests);
}
