/* Scores of rows that are spread over several ranks, played here by threads. */
#include <pthread.h>

#include "select/metrics.h"
#include "support/harness.h"

enum { N_RANKS = 2, N_ROWS = 3, MAX_VALUES = 64 };

static pthread_barrier_t barrier;
static const double *shares[N_RANKS];
static _Thread_local int this_rank;

static hr_status sum_over_threads(hr_context *ctx, double *values, int64_t n_values) {
    (void)ctx;
    double sums[MAX_VALUES] = {0};
    shares[this_rank] = values;
    pthread_barrier_wait(&barrier);
    for (int rank = 0; rank < N_RANKS; rank++)
        for (int64_t i = 0; i < n_values; i++) sums[i] += shares[rank][i];
    pthread_barrier_wait(&barrier);
    for (int64_t i = 0; i < n_values; i++) values[i] = sums[i];
    return HR_OK;
}

typedef struct part {
    int rank;
    const char *labels[N_ROWS];
    double predicted[N_ROWS];
    const hr_classes *known;
    hr_arrays *scores;
    hr_status status;
} part;

static hr_status score_part(hr_context *ctx, part *p) {
    const hr_collective collective = {p->rank, N_RANKS, sum_over_threads};
    hr_status status = HR_OK;
    hr_data *data = NULL;
    hr_truth truth = {0};
    HR_TRY(hr_data_from_dense(ctx, p->predicted, HR_F64, N_ROWS, 1, 1, 1, &data));
    HR_TRY(hr_data_set_target(ctx, data, p->labels, HR_STRING, N_ROWS, 1));
    HR_TRY(hr_arrays_new(ctx, &p->scores));
    HR_TRY(hr_truth_find(ctx, &collective, p->known, data, &truth));
    HR_TRY(hr_score_classes(ctx, &collective, data, &truth, p->predicted, p->scores));
done:
    hr_truth_clear(&truth);
    hr_data_free(data);
    return status;
}

static void *run_rank(void *argument) {
    part *p = argument;
    hr_context *ctx = NULL;
    this_rank = p->rank;
    p->status = hr_context_new(&ctx);
    if (p->status == HR_OK) p->status = score_part(ctx, p);
    hr_context_free(ctx);
    return NULL;
}

static void every_rank_gets_the_scores_of_all_rows(void **state) {
    hr_classes known = {0};
    assert_ok(*state, hr_strings_add(*state, &known.names, "no"));
    assert_ok(*state, hr_strings_add(*state, &known.names, "yes"));
    /* Both ranks meet "maybe"; only the second meets "later", which sorts before it. */
    part parts[N_RANKS] = {
        {.rank = 0, .labels = {"no", "maybe", "yes"}, .predicted = {0, 1, 1}, .known = &known},
        {.rank = 1, .labels = {"maybe", "later", "no"}, .predicted = {1, 0, 1}, .known = &known},
    };
    pthread_t second;
    pthread_barrier_init(&barrier, NULL, N_RANKS);
    assert_int_equal(pthread_create(&second, NULL, run_rank, &parts[1]), 0);
    run_rank(&parts[0]);
    pthread_join(second, NULL);
    pthread_barrier_destroy(&barrier);

    const char classes[] = "no\0yes\0later\0maybe";
    const double confusion[4][4] = {{1, 1}, {0, 1}, {1, 0}, {0, 2}};
    for (const part *p = parts; p < parts + N_RANKS; p++) {
        assert_int_equal(p->status, HR_OK);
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
