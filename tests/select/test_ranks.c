/* Scores of rows that are spread over several ranks, played here by threads. */
#include "select/class_scores.h"
#include "support/harness.h"
#include "support/ranks.h"

enum { N_RANKS = 2, N_ROWS = 3 };

typedef struct part {
    const char *labels[N_ROWS];
    double predicted[N_ROWS];
    const hr_classes *known;
    hr_arrays *scores;
} part;

static hr_status score_part(hr_context *ctx, int rank, void *parts) {
    part *p = (part *)parts + rank;
    hr_status status = HR_OK;
    hr_data *data = NULL;
    hr_truth truth = {0};
    HR_TRY(hr_data_from_dense(ctx, p->predicted, HR_F64, N_ROWS, 1, 1, 1, &data));
    HR_TRY(hr_data_set_target(ctx, data, p->labels, HR_STRING, N_ROWS, 1));
    HR_TRY(hr_arrays_new(ctx, &p->scores));
    HR_TRY(hr_truth_find(ctx, p->known, data, &truth));
    HR_TRY(hr_score_classes(ctx, data, &truth, p->predicted, p->scores));
done:
    hr_truth_clear(&truth);
    hr_data_free(data);
    return status;
}

static void every_rank_gets_the_scores_of_all_rows(void **state) {
    hr_classes known = {0};
    assert_ok(*state, hr_strings_add(*state, &known.names, "no"));
    assert_ok(*state, hr_strings_add(*state, &known.names, "yes"));
    /* Both ranks meet "maybe"; only the second meets "later", which sorts before it. */
    part parts[N_RANKS] = {
        {.labels = {"no", "maybe", "yes"}, .predicted = {0, 1, 1}, .known = &known},
        {.labels = {"maybe", "later", "no"}, .predicted = {1, 0, 1}, .known = &known},
    };
    run_on_ranks(N_RANKS, score_part, parts);

    const char classes[] = "no\0yes\0later\0maybe";
    const double confusion[4][4] = {{1, 1}, {0, 1}, {1, 0}, {0, 2}};
    for (const part *p = parts; p < parts + N_RANKS; p++) {
        assert_memory_equal(hr_arrays_find(p->scores, "classes")->values, classes, sizeof classes);
        assert_memory_equal(hr_arrays_find(p->scores, "confusion")->values, confusion,
                            sizeof confusion);
        assert_near(*(const double *)hr_arrays_find(p->scores, "accuracy")->values, 2.0 / 6, 1e-15);
        hr_arrays_free(p->scores);
    }
    hr_classes_clear(&known);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(every_rank_gets_the_scores_of_all_rows)};
    return RUN_TESTS(tests);
}
