/* NDCG, against cases worked by hand. */
#include "select/ranking.h"
#include "support/harness.h"
#include "support/scratch.h"

static hr_status score(hr_context *ctx, const hr_data *data, const double *predicted,
                       double *ndcg) {
    hr_arrays *scores = NULL;
    assert_ok(ctx, hr_arrays_new(ctx, &scores));
    keep_arrays(scores);
    HR_CHECK(hr_score_ranking(ctx, data, predicted, scores));
    ndcg[0] = *(const double *)hr_arrays_find(scores, "ndcg")->values;
    ndcg[1] = *(const double *)hr_arrays_find(scores, "ndcg_at_10")->values;
    return HR_OK;
}

/* Query 7 has a tie for the first place, query 3 is upside down once a weightless row is gone, and
 * query 9 has nothing relevant. */
static void scattered_queries_with_ties_and_weights(void **state) {
    const hr_data data = {.matrix.n_rows = 7,
                          .groups = (int64_t[]){7, 3, 7, 9, 3, 7, 3},
                          .target = {1, (double[]){3, 0, 1, 0, 1e308, 2, -5}, {0}},
                          .weights = (double[]){1, 4, 2, 1, 4, 3, 0}};
    double ndcg[2] = {0};
    assert_ok(*state, score(*state, &data, (double[]){5, 2, 5, 1, 1, 0, 9}, ndcg));
    const double second = 1 / log2(3.0);
    const double tied = (2 + 2 * second + 2 * 0.5) / (3 + 2 * second + 0.5);
    assert_near(ndcg[0], (2 * tied + 4 * second + 1 * 0.0) / 7, 1e-15);
    assert_near(ndcg[1], ndcg[0], 0.0);
}

static void the_top_score_ends_after_ten_rows(void **state) {
    const double predicted[] = {9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0, -1};
    double relevance[12] = {[10] = 1};
    const hr_data data = {
        .matrix.n_rows = 12, .groups = SCRATCH(int64_t, 12), .target = {1, relevance, {0}}};
    double ndcg[2] = {0};
    assert_ok(*state, score(*state, &data, predicted, ndcg));
    assert_near(ndcg[0], 0.5 / log2(11.0) + 0.5 / log2(12.0), 1e-15);
    assert_near(ndcg[1], 0.5 / log2(11.0), 1e-15);

    relevance[4] = -1;
    assert_fails(*state, score(*state, &data, predicted, ndcg), HR_ERR_DATA, "row 4", "negative");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(scattered_queries_with_ties_and_weights),
        TEST(the_top_score_ends_after_ten_rows),
    };
    return RUN_TESTS(tests);
}
