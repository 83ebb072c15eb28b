/* What ranks work out together. */
#include "core/ranks.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/ranks.h"

enum { N_VALUES = 1000 };

typedef struct shares {
    double values[N_VALUES];
    float weights[N_VALUES];
    int64_t starts[MOST_RANKS + 1];
    double means[MOST_RANKS];
} shares;

static hr_status find_mean(hr_context *ctx, int rank, void *user) {
    shares *s = user;
    const int64_t first = s->starts[rank];
    return hr_ranks_mean(ctx, s->values + first, s->weights + first, s->starts[rank + 1] - first,
                         N_VALUES, &s->means[rank]);
}

static void a_mean_has_the_same_bits_however_rows_are_shared(void **state) {
    uint64_t seed = 1;
    for (int exponent = -900; exponent <= 900; exponent += 300) {
        shares s = {.starts = {0, 7, 7, N_VALUES}};
        long double sum = 0.0L;
        for (int i = 0; i < N_VALUES; i++) {
            const int spread = (int)random_below(&seed, 20);
            s.values[i] = ldexp(random_between(&seed, -0.5, 1.0), exponent + spread);
            s.weights[i] = (float)random_between(&seed, 0.0, 3.0);
            sum += s.values[i] * s.weights[i];
        }
        double alone = 0.0;
        assert_ok(*state, hr_ranks_mean(*state, s.values, s.weights, N_VALUES, N_VALUES, &alone));
        assert_near(alone / (double)(sum / N_VALUES), 1.0, 1e-15); /* A few roundings. */
        run_on_ranks(MOST_RANKS, find_mean, &s);
        for (int r = 0; r < MOST_RANKS; r++) assert_memory_equal(&s.means[r], &alone, sizeof alone);
    }
}

static void one_infinite_value_spoils_the_mean_on_every_rank(void **state) {
    (void)state;
    shares s = {.values = {1.0, INFINITY}, .weights = {1.0F, 1.0F}, .starts = {0, 1, 2}};
    run_on_ranks(2, find_mean, &s);
    assert_true(isnan(s.means[0]) && isnan(s.means[1]));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_mean_has_the_same_bits_however_rows_are_shared),
                                       TEST(one_infinite_value_spoils_the_mean_on_every_rank)};
    return RUN_TESTS(tests);
}
