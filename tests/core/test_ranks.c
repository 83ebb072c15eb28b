/* What ranks work out together. */
#include <string.h>

#include "core/ranks.h"
#include "core/tasks.h"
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

/* Rank 2 fails, rank 1 waits in a sum, and rank 0 would work for ever. */
static hr_status fail_on_the_last(hr_context *ctx, int rank, void *user) {
    (void)user;
    int64_t one = 1;
    if (rank == 2) return hr_fail(ctx, HR_ERR_DATA, "line 7 is bad");
    if (rank == 1) return hr_ranks_add(ctx, &one, 1);
    for (;;) HR_CHECK(hr_poll(ctx));
}

static void a_failure_ends_every_rank_with_its_message(void **state) {
    (void)state;
    const rank_ending ending = try_on_ranks(3, HR_BY_ROWS, fail_on_the_last, NULL);
    assert_int_equal(ending.status, HR_ERR_DATA);
    assert_string_equal(ending.message, "rank 2: line 7 is bad");
}

static hr_status add_unequally_many(hr_context *ctx, int rank, void *user) {
    (void)user;
    int64_t values[2] = {0};
    return hr_ranks_add(ctx, values, 1 + rank);
}

static void ranks_that_are_out_of_step_say_so(void **state) {
    (void)state;
    const rank_ending ending = try_on_ranks(2, HR_BY_ROWS, add_unequally_many, NULL);
    assert_int_equal(ending.status, HR_ERR_RANKS);
    assert_non_null(strstr(ending.message, "out of step"));
}

/* Rank r sends rank s the first r of the words 100 r + 10 s, + 1. */
static hr_status trade_words(hr_context *ctx, int rank, void *user) {
    uint64_t out[2 * MOST_RANKS];
    hr_span spans[MOST_RANKS];
    for (int i = 0; i < 2 * MOST_RANKS; i++) out[i] = 100 * rank + 10 * (i / 2) + i % 2;
    for (int64_t s = 0; s < MOST_RANKS; s++) spans[s] = (hr_span){2 * s, 2 * s + rank};
    return hr_ranks_trade(ctx, out, spans, ((uint64_t(*)[2 * MOST_RANKS]) user)[rank], 2);
}

static void each_rank_gets_the_words_that_are_for_it(void **state) {
    (void)state;
    const uint64_t want[][2 * MOST_RANKS] = {
        {0, 0, 100, 0, 200, 201}, {0, 0, 110, 0, 210, 211}, {0, 0, 120, 0, 220, 221}};
    uint64_t got[MOST_RANKS][2 * MOST_RANKS] = {0};
    run_on_ranks(MOST_RANKS, trade_words, got);
    assert_memory_equal(got, want, sizeof want);
}

static hr_status take_two_lists(hr_context *ctx, int rank, void *user) {
    int64_t *n_takings = ((int64_t(*)[N_VALUES])user)[rank];
    for (int64_t most = 1; most <= 50; most += 49) {
        hr_tasks tasks;
        hr_span taken = {0};
        HR_CHECK(hr_tasks_open(ctx, N_VALUES, &tasks));
        do {
            HR_CHECK(hr_tasks_take(ctx, &tasks, 1, most, &taken));
            for (int64_t i = taken.first; i < taken.last; i++) n_takings[i]++;
        } while (taken.last > taken.first);
    }
    hr_confer(ctx);
    return hr_ranks_add(ctx, n_takings, N_VALUES);
}

static void every_task_is_taken_once(void **state) {
    (void)state;
    for (int n_ranks = 1; n_ranks <= MOST_RANKS; n_ranks++) {
        int64_t n_takings[MOST_RANKS][N_VALUES] = {0};
        assert_int_equal(try_on_ranks(n_ranks, HR_BY_TASKS, take_two_lists, n_takings).status,
                         HR_OK);
        for (int i = 0; i < N_VALUES; i++) assert_int_equal(n_takings[n_ranks - 1][i], 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_mean_has_the_same_bits_however_rows_are_shared),
                                       TEST(one_infinite_value_spoils_the_mean_on_every_rank),
                                       TEST(a_failure_ends_every_rank_with_its_message),
                                       TEST(ranks_that_are_out_of_step_say_so),
                                       TEST(each_rank_gets_the_words_that_are_for_it),
                                       TEST(every_task_is_taken_once)};
    return RUN_TESTS(tests);
}
