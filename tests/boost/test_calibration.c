/* Temperatures and intervals, from held-out rows whose distribution is known. */
#include "boost/intervals.h"
#include "boost/temperature.h"
#include "core/context.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

static const hr_arrays *calibrate(hr_context *ctx, hr_loss_kind loss, hr_held_out rows) {
    const hr_data data = {.matrix.n_cols = 1};
    const hr_training training = {
        .data = &data, .n_outputs = rows.n_outputs, .class_starts = rows.class_starts};
    const hr_booster booster = hr_booster_shape(&training, loss);
    hr_arrays *arrays = NULL;
    assert_ok(ctx, hr_arrays_new(ctx, &arrays));
    keep_arrays(arrays);
    hr_enter(ctx);
    assert_ok(ctx, hr_leave(ctx, hr_boost_calibrate(ctx, &booster, &rows, arrays)));
    return arrays;
}

/* ---- Temperatures ---- */

static const double *temperatures_of(hr_context *ctx, hr_held_out rows) {
    const double *temperatures = NULL;
    assert_ok(ctx, hr_temperatures_open(ctx, calibrate(ctx, HR_LOSS_LOG, rows), rows.n_outputs,
                                        &temperatures));
    assert_non_null(temperatures);
    return temperatures;
}

/* Outputs of two, three and one classes, drawn at the temperatures 2, 1/2 and any. */
static hr_held_out drawn_classes(int64_t n_rows) {
    static const int64_t starts[] = {0, 2, 5, 6};
    double *scores = SCRATCH(double, 5 * n_rows), *targets = SCRATCH(double, 3 * n_rows);
    uint64_t seed = 1;
    for (int64_t row = 0; row < n_rows; row++) {
        double *s = scores + 5 * row, *y = targets + 3 * row;
        for (int k = 0; k < 5; k++) s[k] = random_between(&seed, -3, 3);
        y[0] = random_between(&seed, 0, 1) < 1 / (1 + exp(-s[0] / 2));
        const double odds[] = {exp(2 * s[1]), exp(2 * s[2]), exp(2 * s[3])};
        const double u = random_between(&seed, 0, odds[0] + odds[1] + odds[2]);
        y[1] = (u >= odds[0]) + (u >= odds[0] + odds[1]);
    }
    return (hr_held_out){n_rows, scores, targets, NULL, 3, starts};
}

static void each_output_finds_its_temperature_on_any_threads(void **state) {
    const hr_held_out rows = drawn_classes(70000);
    assert_ok(*state, hr_context_set(*state, "threads", "1"));
    const double *found = temperatures_of(*state, rows);
    assert_near(found[0], 2.0, 0.08); /* About four standard errors. */
    assert_near(found[1], 0.5, 0.015);
    assert_near(found[2], 1.0, 0.0);
    assert_ok(*state, hr_context_set(*state, "threads", "3"));
    assert_all_near(temperatures_of(*state, rows), found, 3, 0.0);
}

static void only_the_ratios_of_weights_count(void **state) {
    hr_held_out rows = drawn_classes(1000);
    double *weights = SCRATCH(double, 1000);
    for (int row = 0; row < 400; row++) weights[row] = 1e300;
    rows.weights = weights;
    const double *weighted = temperatures_of(*state, rows);
    assert_all_near(weighted, temperatures_of(*state, drawn_classes(400)), 3, 1e-12);
}

static void few_or_hopeless_rows_give_no_extreme(void **state) {
    enum { N_ROWS = 2000 };
    double *scores = SCRATCH(double, N_ROWS), *targets = SCRATCH(double, N_ROWS);
    for (int row = 0; row < N_ROWS; row++) targets[row] = (scores[row] = row % 2 ? 2.0 : -2.0) > 0;
    hr_held_out rows = {6, scores, targets, NULL, 1, (const int64_t[]){0, 2}};
    const double separable = *temperatures_of(*state, rows);
    assert_true(separable > 0.8 && separable < 1.0);

    rows.n_rows = N_ROWS;
    for (int row = 0; row < N_ROWS; row++) scores[row] *= -400.0;
    assert_near(*temperatures_of(*state, rows), 4.0, 0.01);
}

/* ---- Intervals ---- */

static hr_intervals intervals_of(hr_context *ctx, hr_loss_kind loss, hr_held_out rows) {
    hr_intervals intervals;
    assert_ok(ctx, hr_intervals_open(ctx, calibrate(ctx, loss, rows), rows.n_outputs, &intervals));
    return intervals;
}

static const double *offsets_at(hr_context *ctx, const hr_intervals *intervals, int64_t output,
                                double coverage, double prediction) {
    int64_t level = 0;
    assert_ok(ctx, hr_intervals_level(ctx, intervals, coverage, &level));
    return hr_intervals_offsets(intervals, output, level, prediction);
}

/* All are predicted as 0, and their targets are 1 to `n_rows` in some order. */
static hr_held_out counted_rows(int64_t n_rows) {
    double *targets = SCRATCH(double, n_rows);
    for (int64_t row = 0; row < n_rows; row++) targets[row] = (double)(1 + row * 7919 % n_rows);
    return (hr_held_out){n_rows, SCRATCH(double, n_rows), targets, NULL, 1, NULL};
}

static void the_ends_are_the_conformal_ranks(void **state) {
    static const struct {
        int64_t n_rows;
        double coverage, rank;
    } cases[] = {{19, 0.9, 1},       {38, 0.9, 1},       {39, 0.9, 2},      {199, 0.99, 1},
                 {999, 0.8F, 100},   {999, 0.975, 12},   {999, 0.01, 495},  {999, 1e-9, 495},
                 {999, 0.6827, 155}, {19999, 0.9999, 1}, {19999, 0.995, 50}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const hr_intervals intervals =
            intervals_of(*state, HR_LOSS_SQUARED, counted_rows(cases[i].n_rows));
        const double *ends = offsets_at(*state, &intervals, 0, cases[i].coverage, 0.0);
        assert_int_equal(intervals.band_starts[1], 1); /* Equal predictions are never parted. */
        assert_near(ends[0], cases[i].rank, 0.0);
        assert_near(ends[1], (double)cases[i].n_rows + 1 - cases[i].rank, 0.0);
    }
}

static void a_coverage_beyond_the_rows_is_refused(void **state) {
    static const struct {
        int64_t n_rows;
        double coverage;
        const char *cause, *limit;
    } cases[] = {{0, 0.5, "no rows were held out", "eval_set"},
                 {1, 0.01, "too few rows", "the highest is 0"},
                 {18, 0.9, "too few rows", "the highest is 0.89"},
                 {20000, 0.99999, "keeps no intervals", "the highest is 0.9999"}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const hr_intervals intervals =
            intervals_of(*state, HR_LOSS_SQUARED, counted_rows(cases[i].n_rows));
        int64_t level = 0;
        assert_fails(*state, hr_intervals_level(*state, &intervals, cases[i].coverage, &level),
                     HR_ERR_UNSUPPORTED, cases[i].cause, cases[i].limit);
    }
}

/* The first output's error is uniform within half its prediction, and the second's in [0, 1). */
static void the_width_follows_the_prediction(void **state) {
    enum { N_ROWS = 20000 };
    double *scores = SCRATCH(double, 2 * N_ROWS), *targets = SCRATCH(double, 2 * N_ROWS);
    uint64_t seed = 2;
    for (int64_t i = 0; i < 2 * N_ROWS; i++) {
        const double prediction = random_between(&seed, 0.0, 8.0), u = random_between(&seed, 0, 1);
        scores[i] = log(prediction);
        targets[i] = i % 2 ? prediction + u : prediction * (0.5 + u);
    }
    const hr_intervals intervals =
        intervals_of(*state, HR_LOSS_GAMMA, (hr_held_out){N_ROWS, scores, targets, NULL, 2, NULL});
    assert_int_equal(intervals.band_starts[2], 16);
    for (int band = 2; band < 8; band++) {
        const double middle = band + 0.5;
        for (int side = 0; side < 2; side++) {
            /* Four standard errors of a quantile of 2,500 rows, and the spread within a band. */
            const double end = side ? 0.9 : 0.1;
            assert_near(offsets_at(*state, &intervals, 0, 0.8, middle)[side] / middle, end - 0.5,
                        0.035);
            assert_near(offsets_at(*state, &intervals, 1, 0.8, middle)[side], end, 0.025);
        }
    }
}

/* Weights that rise in line with a uniform error give it the distribution function x^2. The rows
 * are more than are kept. */
static void intervals_cover_by_weight(void **state) {
    enum { N_ROWS = 300000 };
    hr_held_out rows = counted_rows(N_ROWS);
    double *weights = SCRATCH(double, N_ROWS), *targets = (double *)rows.targets;
    for (int64_t row = 0; row < N_ROWS; row++) {
        if (row % 16 == 0) targets[row] = 1e300;
        else weights[row] = 1e200 * targets[row];
    }
    rows.weights = weights;
    const hr_intervals intervals = intervals_of(*state, HR_LOSS_SQUARED, rows);
    const double *ends = offsets_at(*state, &intervals, 0, 0.9, 0.0);
    assert_near(ends[0] / N_ROWS, sqrt(0.05), 0.002);
    assert_near(ends[1] / N_ROWS, sqrt(0.95), 0.002);
}

static void ranking_and_weightless_rows_add_nothing(void **state) {
    hr_held_out rows = counted_rows(50);
    assert_null(hr_arrays_at(calibrate(*state, HR_LOSS_LISTNET, rows), 0));
    rows.weights = SCRATCH(double, 50);
    assert_null(hr_arrays_at(calibrate(*state, HR_LOSS_SQUARED, rows), 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_output_finds_its_temperature_on_any_threads),
        TEST(only_the_ratios_of_weights_count),
        TEST(few_or_hopeless_rows_give_no_extreme),
        TEST(the_ends_are_the_conformal_ranks),
        TEST(a_coverage_beyond_the_rows_is_refused),
        TEST(the_width_follows_the_prediction),
        TEST(intervals_cover_by_weight),
        TEST(ranking_and_weightless_rows_add_nothing),
    };
    return RUN_TESTS(tests);
}
