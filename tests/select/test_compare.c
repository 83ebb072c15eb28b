/* Comparing the learners: their scores, the baseline, samples, and refusals. */
#include "searching.h"
#include "select/ladder.h"

enum { SVM, LINEAR, FOREST, BOOST, BASELINE, FOLDS = 3 };

static hr_arrays *compare(hr_context *ctx, const char *settings, const hr_data *data,
                          hr_model **best) {
    hr_arrays *results = NULL;
    assert_ok(ctx, hr_compare(ctx, new_search(ctx, settings), NULL, data, &results, best));
    if (best) keep_model(*best);
    return keep_arrays(results);
}

static void each_learner_scores_as_it_does_alone(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 150, .n_cols = 4, .n_classes = 3, .weighted = true);
    const hr_data *data = sample_dense(ctx, &s);
    const char *settings = "folds=3 seed=7 scoring=log_loss out_of_fold=true";
    const char *const needs[] = {"probability=true", "loss=logistic", "", ""};
    hr_model *best = NULL;
    const hr_arrays *results = compare(ctx, settings, data, &best);
    assert_string_equal(words(results, "learners"), "svm linear forest boost baseline ");
    assert_string_equal(words(results, "state"), "scored scored scored scored scored ");
    for (int64_t c = 0; c < BASELINE; c++) {
        const hr_options *options = learner_options(
            ctx, hr_learner_name(c), scratch_text("task=classify seed=7 %s", needs[c]));
        /* Two learners run a search as a batch, which is like separate fits only within tol. */
        assert_all_near(reals(results, "scores") + c * FOLDS,
                        reals(validate(ctx, settings, options, data), "scores"), FOLDS,
                        c < FOREST ? 0.01 : 0.0);
        double bytes = 0.0;
        for (int64_t split = 0; split < FOLDS; split++) {
            const hr_data *rows = fold_rows(ctx, data, results, split, false);
            int64_t size = 0;
            assert_ok(ctx, hr_model_save_buffer(ctx, fit_options(ctx, rows, options), NULL, &size));
            bytes += (double)size / FOLDS;
        }
        assert_all_near(reals(results, "model_bytes") + c, &bytes, 1, 0.5); /* It is rounded. */
        assert_true(reals(results, "fit_seconds")[c] > 0.0);
        assert_true(reals(results, "mean")[*integers(results, "best")] <=
                    reals(results, "mean")[c]);
        if (c == *integers(results, "best"))
            assert_same_file(ctx, best, fit_options(ctx, data, options));
    }
}

static void a_learner_that_refuses_the_data_fails_alone(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 90, .n_cols = 3, .n_classes = 2);
    s.x[40] = NAN;
    const hr_arrays *results = compare(ctx, "folds=3", sample_dense(ctx, &s), NULL);
    assert_string_equal(words(results, "state"), "failed failed scored scored scored ");
    assert_true(isnan(reals(results, "mean")[SVM]) && isnan(reals(results, "model_bytes")[SVM]));
    assert_in_range(*integers(results, "best"), FOREST, BOOST);
}

static void a_baseline_that_wins_is_never_the_best(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 60, .n_cols = 2, .n_classes = 2);
    for (int64_t row = 0; row < s.n_rows; row++) {
        sample_scale_row(&s, row, 0.0);
        s.y[row] = row < 15;
    }
    const warning_log *log = log_warnings(ctx);
    const hr_arrays *results = compare(ctx, "folds=3", sample_dense(ctx, &s), NULL);
    assert_int_equal(integers(results, "rank")[BASELINE], 1);
    assert_int_not_equal(*integers(results, "best"), BASELINE);
    assert_contains(log->last[HR_WARN_DATA], "no learner beats the baseline");
}

/* Far too many rows of noise for an SVM to get through in the time, on one core. */
static void a_slow_learner_trains_on_a_sample_and_is_tested_on_all_rows(void **state) {
    hr_context *ctx = *state;
    enum { N_ROWS = 400000, N_TESTED = 500 };
    const sample s = SAMPLE(.n_rows = N_ROWS, .n_cols = 4, .n_classes = 2);
    int64_t *rows = SCRATCH(int64_t, N_ROWS);
    for (int64_t row = 0; row < N_ROWS; row++) rows[row] = row;
    hr_search *search = new_search(ctx, "out_of_fold=true");
    assert_ok(ctx,
              hr_search_add_split(ctx, search, rows + N_TESTED, N_ROWS - N_TESTED, rows, N_TESTED));
    assert_ok(ctx, hr_context_set(ctx, "device", "cpu"));
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    assert_ok(ctx, hr_context_set(ctx, "time_limit", "3"));
    hr_arrays *results = NULL;
    assert_ok(ctx, hr_compare(ctx, search, NULL, sample_dense(ctx, &s), &results, NULL));
    keep_arrays(results);
    assert_string_equal(result(results, "state")->values, "sampled");
    assert_in_range(integers(results, "n_rows")[SVM], 900, N_ROWS / 2);
    for (int64_t row = 0; row < N_TESTED; row++)
        assert_false(isnan(reals(results, "predictions")[row]));
}

static void the_last_fit_grows_with_the_time_left(void **state) {
    hr_context *ctx = *state;
    hr_options *options[] = {learner_options(ctx, "svm", ""), learner_options(ctx, "boost", "")};
    hr_card cards[] = {{.fit_seconds = 7.0, .n_scored = 1}, {.fit_seconds = 7.0, .n_scored = 1}};
    hr_row_split half = {.n_train = 50};
    const hr_contest contest = {.problem.n_rows = 100,
                                .candidates = {.items = options, .n = 2},
                                .splits = {.items = &half, .n = 1},
                                .cards = cards};
    /* 70% of 160 s is 16 of those fits, each on a share of 0.05. */
    const double got[] = {hr_ladder_last_share(&contest, 0, 0.1, 160.0),
                          hr_ladder_last_share(&contest, 1, 0.1, 160.0),
                          hr_ladder_last_share(&contest, 1, 0.1, 1e6),
                          hr_ladder_last_share(&contest, 0, 0.1, -1.0),
                          hr_ladder_last_share(&contest, 0, 0.1, INFINITY)};
    assert_all_near(got, (double[]){0.2, 0.8, 1.0, 0.1, 0.1}, 5, 1e-12);
}

static void mistakes_are_refused(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 60, .n_cols = 2, .n_classes = 2);
    const hr_data *data = sample_dense(ctx, &s);
    hr_arrays *results = NULL;
    hr_search *grid = new_search(ctx, "");
    VARY(ctx, grid, "C", "1", "2");
    assert_fails(ctx, hr_compare(ctx, grid, NULL, data, &results, NULL), HR_ERR_ARGUMENT, "axes");
    assert_fails(ctx, hr_compare(ctx, NULL, "rank", data, &results, NULL), HR_ERR_OPTION, "rank");
    assert_ok(ctx, hr_context_set(ctx, "time_limit", "1e-9"));
    assert_fails(ctx, hr_compare(ctx, NULL, NULL, data, &results, NULL), HR_ERR_OPTION,
                 "before any learner was scored");
    assert_null(results);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_learner_scores_as_it_does_alone),
        TEST(a_learner_that_refuses_the_data_fails_alone),
        TEST(a_baseline_that_wins_is_never_the_best),
        TEST(a_slow_learner_trains_on_a_sample_and_is_tested_on_all_rows),
        TEST(the_last_fit_grows_with_the_time_left),
        TEST(mistakes_are_refused),
    };
    return RUN_DEVICE_TESTS(tests);
}
