/* The order of candidates whose cards a time limit left unfinished. */
#include <math.h>

#include "select/card.h"
#include "support/harness.h"

enum { N_CARDS = 3, N_SPLITS = 3 };

static void assert_ranks(hr_context *ctx, const double errors[N_CARDS][N_SPLITS],
                         const int64_t want[N_CARDS]) {
    double scores[N_CARDS][N_SPLITS * HR_N_METRICS] = {0};
    hr_card cards[N_CARDS];
    int64_t candidates[N_CARDS];
    int64_t ranks[N_CARDS];
    for (int c = 0; c < N_CARDS; c++) {
        candidates[c] = c;
        cards[c] = (hr_card){.n_splits = N_SPLITS, .n_rows = 100, .scores = scores[c]};
        for (int s = 0; s < N_SPLITS; s++) {
            scores[c][s * HR_N_METRICS + HR_RMSE] = errors[c][s];
            cards[c].n_scored += !isnan(errors[c][s]);
        }
    }
    assert_ok(ctx, hr_cards_rank(ctx, cards, HR_RMSE, candidates, N_CARDS, ranks));
    assert_memory_equal(ranks, want, sizeof ranks);
}

static void reaching_a_hard_split_costs_no_place(void **state) {
    const double errors[N_CARDS][N_SPLITS] = {{3, NAN, NAN}, {1, 90, NAN}, {2, NAN, NAN}};
    assert_ranks(*state, errors, (int64_t[]){3, 1, 2});
}

static void a_finished_card_leads_and_reaching_an_easy_split_gains_no_place(void **state) {
    const double errors[N_CARDS][N_SPLITS] = {{9, 1, NAN}, {8, NAN, NAN}, {99, 99, 99}};
    assert_ranks(*state, errors, (int64_t[]){3, 2, 1});
}

static void without_a_shared_split_the_means_decide(void **state) {
    const double errors[N_CARDS][N_SPLITS] = {{3, NAN, NAN}, {NAN, 2, 2}, {1, 9, NAN}};
    assert_ranks(*state, errors, (int64_t[]){2, 1, 3});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(reaching_a_hard_split_costs_no_place),
        TEST(a_finished_card_leads_and_reaching_an_easy_split_gains_no_place),
        TEST(without_a_shared_split_the_means_decide),
    };
    return RUN_TESTS(tests);
}
