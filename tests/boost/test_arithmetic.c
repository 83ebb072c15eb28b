/* The arithmetic that both back ends share, against the C library and plain counting. */
#include <float.h>
#include <stdlib.h>

#include "boost/quantile.h"
#include "boost/residuals.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

enum { N_TRIALS = 100000 };

/* "A few ulp", of which the C library may have one. */
static const double FEW_ULP = 4 * DBL_EPSILON;

/* Of either sign, and of any size from 2^-30 to `most`. */
static double any_size(uint64_t *seed, double most) {
    const double x = random_between(seed, -most, most);
    return random_below(seed, 2) ? x : ldexp(x, -(int)random_below(seed, 40));
}

static void exp_is_good_to_a_few_ulp(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < N_TRIALS; i++) {
        const double x = any_size(&seed, 707.9);
        assert_near(hr_exp(x), exp(x), FEW_ULP * exp(x));
    }
    assert_near(hr_exp(0.0), 1.0, 0);
    assert_near(hr_exp(709.78), exp(709.78), FEW_ULP * DBL_MAX);
    assert_true(hr_exp(709.79) == INFINITY && hr_exp(INFINITY) == INFINITY);
    assert_true(hr_exp(-708.0) == 0.0 && hr_exp(-INFINITY) == 0.0);
    assert_true(isnan(hr_exp(NAN)));
}

static void expf_is_good_to_a_millionth_within_its_range(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < N_TRIALS; i++) {
        const float x = (float)any_size(&seed, 50);
        const double want = exp(fmin(fmax(x, -40), 40));
        assert_near(hr_expf(x), want, 1e-6 * want);
    }
    assert_near(hr_expf(0.0F), 1.0, 0);
    assert_near(hr_expf(INFINITY), hr_expf(40.0F), 0);
    assert_near(hr_expf(-FLT_MAX), hr_expf(-40.0F), 0);
}

static void log_is_good_to_a_few_ulp_even_near_1(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < N_TRIALS; i++) {
        const double x = exp(any_size(&seed, 708));
        assert_near(hr_log(x), log(x), FEW_ULP * fabs(log(x)));
    }
    assert_near(hr_log(DBL_MAX), log(DBL_MAX), FEW_ULP * 710);
    for (int e = -1022; e <= 1023; e++) assert_near(hr_log2(ldexp(1.0, e)), e, 0);
}

static void a_total_is_near_the_sum_and_the_same_in_any_order(void **state) {
    (void)state;
    double *terms = SCRATCH(double, N_TRIALS);
    uint64_t seed = 4;
    long double sum = 0.0;
    hr_total forward = {0};
    for (int i = 0; i < N_TRIALS; i++) {
        sum += terms[i] = any_size(&seed, 100);
        hr_total_add(&forward, terms[i]);
    }
    hr_total parts[3] = {{0}};
    for (int i = N_TRIALS - 1; i >= 0; i--) hr_total_add(&parts[i % 3], terms[i]);
    hr_total_join(&parts[2], parts[0]);
    hr_total_join(&parts[2], parts[1]);
    assert_memory_equal(&parts[2], &forward, sizeof forward);
    assert_near(hr_total_value(forward), (double)sum, N_TRIALS * 0x1p-40);
}

static void a_total_clips_its_terms_and_takes_nan_for_the_worst(void **state) {
    (void)state;
    static const double cases[][2] = {
        {0x1p-40, 0x1p-40}, {-0x1p-41, 0},      {0x1p24 - 0.3125, 0x1p24 - 0.3125},
        {1e300, 0x1p24},    {INFINITY, 0x1p24}, {-INFINITY, -0x1p24},
        {NAN, 0x1p24}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        hr_total total = {0};
        hr_total_add(&total, cases[i][0]);
        assert_near(hr_total_value(total), cases[i][1], 0);
    }
}

static void residual_bins_are_eighths_of_an_octave(void **state) {
    (void)state;
    for (int step = 1; step < HR_RESIDUAL_ZERO; step++) {
        const float edge = ldexpf(1.0F + (float)(step % 8) / 8, step / 8 - 32);
        for (int sign = -1; sign <= 1; sign += 2) {
            const float x = (float)sign * edge;
            assert_int_equal(hr_residual_bin(x), HR_RESIDUAL_ZERO + sign * step);
            assert_int_equal(hr_residual_bin(nextafterf(x, 0)),
                             HR_RESIDUAL_ZERO + sign * (step - 1));
        }
    }
    assert_int_equal(hr_residual_bin(-0.0F), HR_RESIDUAL_ZERO);
    assert_int_equal(hr_residual_bin(0x1p-149F), HR_RESIDUAL_ZERO);
    assert_int_equal(hr_residual_bin(INFINITY), HR_RESIDUAL_BINS - 1);
    assert_int_equal(hr_residual_bin(-FLT_MAX), 1);
}

/* Each count is within five standard deviations of what independent draws would give. */
static void rows_are_drawn_by_their_chance_and_independently(void **state) {
    (void)state;
    static const float chances[] = {0.0F, 0.001F, 0.3F, 0.95F, 1.0F};
    for (int64_t i = 0; i < HR_COUNT_OF(chances); i++) {
        const hr_draw draws[] = {{.key = hr_random(i, 0)}, {.key = hr_random(i, 1)}};
        double counts[3] = {0}; /* Rows, those drawn with the next, and those in two trees. */
        for (uint32_t row = 0; row < N_TRIALS; row++) {
            if (!hr_is_drawn(draws[0], row, chances[i])) continue;
            counts[0]++;
            counts[1] += hr_is_drawn(draws[0], row + 1, chances[i]);
            counts[2] += hr_is_drawn(draws[1], row, chances[i]);
        }
        for (int j = 0; j < 3; j++) {
            const double n = j == 0 ? N_TRIALS : counts[0];
            assert_near(counts[j], n * chances[i], 5 * sqrt(n * chances[i] * (1 - chances[i])));
        }
    }
}

typedef struct weighted {
    double value, weight;
} weighted;

static int by_value(const void *left, const void *right) {
    const weighted *a = left;
    const weighted *b = right;
    return (a->value > b->value) - (a->value < b->value);
}

static double quantile_by_sorting(const double *values, const float *weights, int64_t n,
                                  double share) {
    weighted *sorted = SCRATCH(weighted, n);
    double total = 0.0;
    for (int64_t i = 0; i < n; i++) {
        sorted[i] = (weighted){values[i], weights ? weights[i] : 1.0};
        total += sorted[i].weight;
    }
    qsort(sorted, n, sizeof *sorted, by_value);
    for (double below = sorted->weight; below < share * total;) below += (++sorted)->weight;
    return sorted->value;
}

/* Weights are sixteenths, so that both sums are exact. */
static void a_quantile_is_the_one_that_sorting_finds(void **state) {
    static const double shares[] = {1e-12, 0.1, 0.25, 0.5, 0.9, 1 - 1e-12};
    static const double extremes[] = {-DBL_MAX, -1, -DBL_TRUE_MIN,   -0.0,
                                      0,        1,  1 + DBL_EPSILON, 1e300};
    enum { MOST = 1000 };
    uint64_t seed = 5;
    for (int trial = 0; trial < 120; trial++) {
        const int64_t n = trial < 24 ? 1 + trial / 6 : 1 + random_below(&seed, MOST);
        double values[MOST];
        float weights[MOST];
        for (int64_t i = 0; i < n; i++) {
            const double kinds[] = {any_size(&seed, 1e6), (double)random_below(&seed, 5) - 2,
                                    extremes[random_below(&seed, HR_COUNT_OF(extremes))]};
            values[i] = kinds[trial % 3];
            weights[i] = i % 3 == 1 ? 0.0F : (float)(1 + random_below(&seed, 40)) / 16;
        }
        const float *given = trial % 2 ? weights : NULL;
        for (int64_t s = 0; s < HR_COUNT_OF(shares); s++) {
            double got = NAN;
            assert_ok(*state, hr_quantile(*state, values, given, n, shares[s], &got));
            assert_near(got, quantile_by_sorting(values, given, n, shares[s]), 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(exp_is_good_to_a_few_ulp),
        TEST(expf_is_good_to_a_millionth_within_its_range),
        TEST(log_is_good_to_a_few_ulp_even_near_1),
        TEST(a_total_is_near_the_sum_and_the_same_in_any_order),
        TEST(a_total_clips_its_terms_and_takes_nan_for_the_worst),
        TEST(residual_bins_are_eighths_of_an_octave),
        TEST(rows_are_drawn_by_their_chance_and_independently),
        TEST(a_quantile_is_the_one_that_sorting_finds),
    };
    return RUN_TESTS(tests);
}
