/* Search: its candidates, its choice, narrowing, and its limits. */
#include "core/context.h"
#include "searching.h"

static int64_t count_words(const char *text, const char *word) {
    int64_t n = 0;
    for (; (text = strstr(text, word)); text++) n++;
    return n;
}

static void a_grid_scores_each_point_as_cross_validation_does(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 5, .n_classes = 2);
    const hr_data *data = sample_dense(ctx, &s);
    const char *settings = "scoring=log_loss,f1 out_of_fold=true";
    hr_search *search = new_search(ctx, settings);
    VARY(ctx, search, "max_depth", "4", "1.0", "2");
    VARY(ctx, search, "n_estimators", "7");
    VARY(ctx, search, "random_state", "1", "2");
    hr_model *model = NULL;
    const hr_arrays *results = tune(ctx, search, learner_options(ctx, "forest", ""), data, &model);
    assert_string_equal(words(results, "options"), "max_depth seed ");
    assert_string_equal(words(results, "values"), "4 1 4 2 1 1 1 2 2 1 2 2 ");

    const double *mean = reals(results, "mean");
    for (int64_t c = 0; c < 6; c++) {
        const hr_options *options = learner_options(
            ctx, "forest",
            scratch_text("n_estimators=7 max_depth=%c seed=%c", "412"[c / 2], "12"[c % 2]));
        const hr_arrays *alone = validate(ctx, settings, options, data);
        assert_all_near(reals(results, "scores") + c * 10, reals(alone, "scores"), 10, 0.0);
        int64_t rank = 1;
        for (int64_t other = 0; other < 6; other++) rank += mean[2 * other] < mean[2 * c];
        assert_int_equal(integers(results, "rank")[c], rank);
        if (rank > 1) continue;
        assert_int_equal(*integers(results, "best"), c);
        assert_same_file(ctx, model, fit_options(ctx, data, options));
        assert_all_near(reals(results, "probabilities"), reals(alone, "probabilities"), 400, 0.0);
    }
}

static void ties_go_to_the_first_though_it_runs_last(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 60, .n_cols = 3, .n_classes = 2);
    hr_search *search = new_search(ctx, "");
    for (int depth = 99; depth > 96; depth--) {
        const char *settings = scratch_text("n_estimators=3 max_depth=%d", depth);
        assert_ok(ctx,
                  hr_search_add_candidate(ctx, search, learner_options(ctx, "forest", settings)));
    }
    const hr_arrays *results = tune(ctx, search, NULL, sample_dense(ctx, &s), NULL);
    assert_string_equal(words(results, "options"), "max_depth ");
    assert_memory_equal(integers(results, "rank"), ((int64_t[]){1, 1, 1}), 3 * sizeof(int64_t));
    assert_int_equal(*integers(results, "best"), 0);
}

static void default_searches_suit_the_options(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 40, .n_cols = 3, .n_classes = 2);
    const char *const cases[][3] = {{"svm", "", "C gamma "},
                                    {"svm", "kernel=linear", "C "},
                                    {"svm", "kernel=poly type=nu-svc", "nu degree coef0 "},
                                    {"svm", "type=epsilon-svr", "C epsilon gamma "},
                                    {"linear", "loss=logistic penalty=elasticnet", "C l1_ratio "},
                                    {"linear", "loss=squared-epsilon-insensitive", "C epsilon "},
                                    {"linear", "alphas=0.1,0.01", ""},
                                    {"forest", "n_estimators=3", "max_features min_samples_leaf "},
                                    {"boost", "max_iter=3", "budget "}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const hr_options *options = learner_options(ctx, cases[i][0], cases[i][1]);
        const hr_arrays *results =
            tune(ctx, new_search(ctx, "folds=2"), options, sample_dense(ctx, &s), NULL);
        assert_string_equal(words(results, "options"), cases[i][2]);
    }
}

static void a_pinned_option_stays_out_and_gamma_follows_the_scale(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 40, .n_cols = 2, .n_classes = 2);
    for (int64_t i = 0; i < 80; i++) s.x[i] = i % 3 == 0 ? 10 : -10;
    for (int64_t i = 40; i < 80; i++) s.x[i] = -s.x[i - 40]; /* The variance is 100. */
    hr_search *search = new_search(ctx, "");
    VARY(ctx, search, "C", "3");
    hr_model *model = NULL;
    const hr_arrays *results =
        tune(ctx, search, svm_options(ctx, ""), sample_dense(ctx, &s), &model);
    assert_string_equal(words(results, "options"), "gamma ");
    assert_contains(words(results, "values"), " 0.00125 0.005 0.02 0.08 ");
    assert_string_equal(hr_options_get(hr_model_options(model), "C"), "3");
}

static void an_impossible_candidate_is_marked_unless_all_are(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 100, .n_cols = 3, .n_classes = 2);
    for (int64_t row = 0; row < s.n_rows; row++) s.y[row] = row % 5 == 0;
    const hr_data *data = sample_dense(ctx, &s);
    const hr_options *options = svm_options(ctx, "type=nu-svc gamma=5");
    const warning_log *log = log_warnings(ctx);
    hr_search *search = new_search(ctx, "");
    VARY(ctx, search, "nu", "0.9", "0.3");
    hr_arrays *results = tune(ctx, search, options, data, NULL);
    assert_string_equal(words(results, "state"), "failed scored ");
    assert_contains(words(results, "messages"), "infeasible");
    assert_true(isnan(reals(results, "mean")[0]));
    assert_int_equal(*integers(results, "best"), 1);
    assert_contains(log->last[HR_WARN_DATA], "1 of 2 candidates failed; with nu=0.9");

    search = new_search(ctx, "");
    VARY(ctx, search, "nu", "0.9", "0.8");
    assert_fails(ctx, hr_tune(ctx, search, options, data, &results, NULL), HR_ERR_OPTION,
                 "all 2 candidates failed", "infeasible");
}

static void mistakes_in_a_grid_are_named(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 30, .n_cols = 3, .n_classes = 2);
    const char *const cases[][4] = {{"C", "1", "-1", "not '-1'"},
                                    {"cost", "1", "2", "unknown option 'cost'"},
                                    {"random_state", "1", "2", "two axes of random_state"},
                                    {"type", "c-svc", "nu-svr", "share a task"}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        hr_search *search = new_search(ctx, "");
        hr_arrays *results = NULL;
        VARY(ctx, search, "seed", "0");
        VARY(ctx, search, cases[i][0], cases[i][1], cases[i][2]);
        assert_fails(
            ctx, hr_tune(ctx, search, svm_options(ctx, ""), sample_dense(ctx, &s), &results, NULL),
            HR_ERR_OPTION, cases[i][3]);
        assert_fails(ctx, hr_search_add_candidate(ctx, search, svm_options(ctx, "")),
                     HR_ERR_ARGUMENT, "not both");
    }
}

static void warnings_of_fits_are_given_once(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 100, .n_cols = 5, .n_classes = 2);
    const warning_log *log = log_warnings(ctx);
    hr_search *search = new_search(ctx, "");
    VARY(ctx, search, "max_iter", "1", "2");
    tune(ctx, search, svm_options(ctx, ""), sample_dense(ctx, &s), NULL);
    assert_int_equal(log->count[HR_WARN_CONVERGENCE], 1);
    assert_contains(log->last[HR_WARN_CONVERGENCE], "10 of 10 fits did not converge");

    log = log_warnings(ctx);
    validate(ctx, "", learner_options(ctx, "boost", "delta=2 budget=0.3"), sample_dense(ctx, &s));
    assert_int_equal(log->count[HR_WARN_DATA], 1);
    assert_contains(log->last[HR_WARN_DATA], "delta is 2");
}

/* Stumps cannot learn these classes, and deeper trees can. */
static hr_arrays *tune_depths(hr_context *ctx, const char *settings, int64_t n_rows) {
    const sample s = SAMPLE(.n_rows = n_rows, .n_cols = 2, .n_classes = 2);
    for (int64_t row = 0; row < n_rows; row++) {
        s.x[2 * row] = (double)(row % 16);
        s.x[2 * row + 1] = 0;
        s.y[row] = (double)(row % 2);
    }
    hr_search *search = new_search(ctx, settings);
    VARY(ctx, search, "max_depth", "1", "2", "3", "20", "4", "5", "6");
    return tune(ctx, search, learner_options(ctx, "forest", "n_estimators=1"),
                sample_dense(ctx, &s), NULL);
}

static void narrowing_drops_the_worse_on_growing_samples(void **state) {
    const hr_arrays *results = tune_depths(*state, "narrow=true folds=2", 6400);
    const int64_t *n_rows = integers(results, "n_rows");
    int64_t counts[3] = {0};
    for (int64_t c = 0; c < 7; c++) counts[(n_rows[c] > 400) + (n_rows[c] > 1600)]++;
    assert_memory_equal(counts, ((int64_t[]){4, 1, 2}), sizeof counts);
    assert_int_equal(n_rows[0], 400);
    assert_int_equal(count_words(words(results, "state"), "dropped"), 5);
    assert_int_equal(*integers(results, "best"), 3);
    assert_int_equal(n_rows[3], 6400);
}

static void only_large_data_is_narrowed_unasked(void **state) {
    assert_null(strstr(words(tune_depths(*state, "folds=2", 50000), "state"), "dropped"));
    assert_contains(words(tune_depths(*state, "folds=2", 50001), "state"), "dropped");
}

/* The slow candidate would take hours, and looks no dearer than the others. */
static void a_slow_corner_does_not_hold_up_the_rest(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 60, .n_cols = 3, .n_classes = 2);
    const hr_options *options = learner_options(ctx, "boost", "early_stopping=false budget=4");
    hr_search *search = new_search(ctx, "folds=2");
    VARY(ctx, search, "max_iter", "2000000000", "2", "3");
    tune(ctx, NULL, learner_options(ctx, "boost", "max_iter=1"), sample_dense(ctx, &s), NULL);
    const warning_log *log = log_warnings(ctx); /* The device has started by now. */
    assert_ok(ctx, hr_context_set(ctx, "time_limit", "1.5"));
    hr_model *model = NULL;
    const hr_arrays *results = tune(ctx, search, options, sample_dense(ctx, &s), &model);
    assert_string_equal(words(results, "state"), "out_of_time scored scored ");
    assert_true(isnan(reals(results, "scores")[0]));
    assert_contains(log->last[HR_WARN_CONVERGENCE], "1 of 3 candidates unfinished");
    assert_string_equal(model_values(model, "report/stop_reason"), "max_iter");
}

static void without_time_for_a_score_there_is_still_a_model(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 60, .n_cols = 3, .n_classes = 2);
    assert_ok(ctx, hr_context_set(ctx, "time_limit", "1e-9"));
    hr_model *model = NULL;
    const hr_arrays *results = tune(ctx, new_search(ctx, "out_of_fold=true"), svm_options(ctx, ""),
                                    sample_dense(ctx, &s), &model);
    assert_int_equal(count_words(words(results, "state"), "out_of_time"), 25);
    assert_true(isnan(*reals(results, "mean")) && isnan(*reals(results, "predictions")));
    assert_int_equal(hr_model_n_classes(model), 2);
    assert_int_equal(*integers(results, "best"), 12); /* The centre, which would have run first. */
    assert_string_equal(hr_options_get(hr_model_options(model), "C"), "4");
}

static void many_fits_need_no_more_memory_than_one(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 2000, .n_cols = 3, .n_classes = 2);
    if (testing_gpu()) skip_because("a GPU needs more than this cap");
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "4M"));
    validate(ctx, "folds=100", learner_options(ctx, "forest", "n_estimators=1"),
             sample_dense(ctx, &s));
}

static int watch_until_third(void *user, const hr_progress *progress) {
    double *seen = user;
    assert_string_equal(progress->stage, "training");
    assert_true(progress->fraction >= seen[0] && progress->fraction < 0.5);
    seen[0] = progress->fraction;
    return ++seen[1] >= 3 && seen[0] > 0.0;
}

static void progress_is_of_the_whole_and_can_cancel(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 1000, .n_cols = 5, .n_classes = 2);
    double seen[2] = {0.0, 0.0};
    hr_arrays *results = NULL;
    hr_model *model = NULL;
    hr_context_on_progress(ctx, watch_until_third, seen);
    assert_fails(ctx,
                 hr_tune(ctx, new_search(ctx, "folds=500"), learner_options(ctx, "forest", ""),
                         sample_dense(ctx, &s), &results, &model),
                 HR_INTERRUPTED, "interrupted");
    assert_true(!results && !model);
    assert_true(isinf(hr_deadline(ctx)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_grid_scores_each_point_as_cross_validation_does),
        TEST(ties_go_to_the_first_though_it_runs_last),
        TEST(default_searches_suit_the_options),
        TEST(a_pinned_option_stays_out_and_gamma_follows_the_scale),
        TEST(an_impossible_candidate_is_marked_unless_all_are),
        TEST(mistakes_in_a_grid_are_named),
        TEST(warnings_of_fits_are_given_once),
        TEST(narrowing_drops_the_worse_on_growing_samples),
        TEST(only_large_data_is_narrowed_unasked),
        TEST(a_slow_corner_does_not_hold_up_the_rest),
        TEST(without_time_for_a_score_there_is_still_a_model),
        TEST(many_fits_need_no_more_memory_than_one),
        TEST(progress_is_of_the_whole_and_can_cancel),
    };
    return RUN_DEVICE_TESTS(tests);
}
