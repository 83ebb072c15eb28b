/* The CPU's integer sort against qsort(), and its ranks against their definition. */
#include <float.h>
#include <stdlib.h>

#include "backend/cpu/tree/rank.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"

static const int64_t sizes[] = {1, 2, 3, 8, 9, 16, 17, 32, 33, 100, 700, 5000};

static hr_keys keys_for(int64_t n) {
    return (hr_keys){.items = SCRATCH(hr_keyed, n), .spare = SCRATCH(hr_keyed, n), .n = n};
}

static int rising(const void *a, const void *b) {
    return (*(const hr_keyed *)a > *(const hr_keyed *)b) -
           (*(const hr_keyed *)a < *(const hr_keyed *)b);
}

static void sorts_stably_at_every_size_and_span(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < HR_COUNT_OF(sizes); i++) {
        for (int n_bits = 0; n_bits <= 32; n_bits++) {
            const int64_t span = INT64_C(1) << n_bits;
            const int64_t low = random_below(&seed, (INT64_C(1) << 32) - span + 1);
            hr_keys keys = keys_for(sizes[i]);
            hr_keyed *want = SCRATCH(hr_keyed, keys.n);
            for (int64_t k = 0; k < keys.n; k++)
                want[k] = keys.items[k] =
                    hr_keyed_of((uint32_t)(low + random_below(&seed, span)), k);
            qsort(want, keys.n, sizeof *want, rising);
            hr_keys_bound(&keys);
            assert_int_equal(keys.low, hr_keyed_key(want[0]));
            assert_int_equal(keys.high, hr_keyed_key(want[keys.n - 1]));
            hr_keys_sort(&keys);
            assert_memory_equal(keys.items, want, keys.n * sizeof *want);
        }
    }
}

static void assert_ranks(const float *x, int64_t n) {
    hr_rank_cell *cells = SCRATCH(hr_rank_cell, n);
    float *values = SCRATCH(float, n + 1);
    bool *used = SCRATCH(bool, n + 1);
    for (int64_t i = 0; i < n; i++) cells[i].value = x[i];
    const hr_ranking found = hr_rank(cells, n, keys_for(n), values);
    assert_false(found.has_infinite);
    for (int64_t i = 0; i < n; i++) {
        assert_in_range(cells[i].rank, 0, found.missing);
        assert_true(isnan(x[i]) ? cells[i].rank == found.missing : values[cells[i].rank] == x[i]);
        used[cells[i].rank] = true;
    }
    for (uint32_t rank = 0; rank < found.missing; rank++)
        assert_true(used[rank] && (rank == 0 || values[rank - 1] < values[rank]));
    assert_true(isnan(values[found.missing]));
    assert_int_equal(found.has_missing, used[found.missing]);
}

/* The later a row, the more values it may have, so the hash table also fills up midway. */
static void ranks_follow_the_values(void **state) {
    (void)state;
    static const float edges[] = {-FLT_MAX, -0x1p-149F, -0.0F, 0.0F, 0x1p-149F, FLT_MAX, NAN, -NAN};
    uint64_t seed = 2;
    for (int i = 0; i < HR_COUNT_OF(sizes); i++) {
        for (int64_t rows_per_value = 1; rows_per_value < 1000; rows_per_value *= 3) {
            float *x = SCRATCH(float, sizes[i]);
            for (int64_t row = 0; row < sizes[i]; row++)
                x[row] = random_below(&seed, 9) == 0
                             ? edges[random_below(&seed, HR_COUNT_OF(edges))]
                             : (float)random_below(&seed, 1 + row / rows_per_value) / 7 - 3;
            assert_ranks(x, sizes[i]);
        }
    }
    assert_ranks((const float[]){NAN, NAN}, 2);
}

static void infinite_values_are_reported(void **state) {
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        hr_rank_cell cells[] = {{1.0F}, {NAN}, {(float)sign * INFINITY}};
        assert_true(hr_rank(cells, 3, keys_for(3), SCRATCH(float, 4)).has_infinite);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(sorts_stably_at_every_size_and_span),
                                       TEST(ranks_follow_the_values),
                                       TEST(infinite_values_are_reported)};
    return RUN_TESTS(tests);
}
