/* One seed gives one forest: on any threads and devices, from any layout, at once or in parts. */
#include "support/forest_fit.h"
#include "support/harness.h"
#include "support/scratch.h"

static const struct {
    hr_criterion criterion;
    const char *settings;
} CASES[] = {{HR_GINI, ""},
             {HR_ENTROPY, "class_weight=balanced_subsample skip_constant=true"},
             {HR_GINI, "splitter=random max_leaf_nodes=50"},
             {HR_SQUARED_ERROR, "max_features=0.4"},
             {HR_POISSON, "bootstrap=false max_features=2 min_samples_leaf=3 ccp_alpha=1e-4"}};

static sample sample_of(int64_t i, int64_t n_rows) {
    const sample s = criterion_sample(
        CASES[i].criterion,
        (sample_spec){
            .n_rows = n_rows, .n_cols = 9, .zeros = 0.3, .weighted = i % 2 == 0 && i > 0});
    for (int64_t at = 4; at < n_rows * s.n_cols; at += 10 * s.n_cols) s.x[at] = NAN;
    return s;
}

static hr_options *options_of(hr_context *ctx, int64_t i, const char *more) {
    return learner_options(ctx, "forest",
                           scratch_text("criterion=%s seed=7 %s %s",
                                        criterion_name(CASES[i].criterion), more,
                                        CASES[i].settings));
}

static hr_model *fit_on(hr_context *ctx, const char *device, const char *threads,
                        const hr_data *data, const hr_options *options) {
    assert_ok(ctx, hr_context_set(ctx, "device", device));
    assert_ok(ctx, hr_context_set(ctx, "threads", threads));
    hr_model *model = fit_options(ctx, data, options);
    const hr_array *counts = model_array(model, "run/trees_per_worker");
    int64_t n_trees = 0;
    for (int64_t w = 0; w < counts->n_values; w++)
        n_trees += hr_index_at(counts->values, HR_I64, w);
    assert_int_equal(n_trees, hr_model_n_trees(model));
    return model;
}

static void threads_and_devices_change_no_byte(void **state) {
    hr_context *ctx = *state;
    static const char *const on_cpu[] = {"cpu", "auto", "all", NULL};
    static const char *const on_gpu[] = {"cuda",          "cpu,cuda:0",        "all",
                                         "cuda:0,cuda:0", "cpu,cuda:0,cuda:0", NULL};
    const warning_log *log = log_warnings(ctx);
    for (int64_t i = 0; i < HR_COUNT_OF(CASES); i++) {
        const sample s = sample_of(i, testing_gpu() ? 20000 : 1500);
        const hr_data *data = sample_dense(ctx, &s);
        const hr_options *options = options_of(ctx, i, "n_estimators=19");
        const hr_model *want = fit_on(ctx, "cpu", "1", data, options);
        const double *answers = forest_answers(ctx, want, data);
        for (const char *const *device = testing_gpu() ? on_gpu : on_cpu; *device; device++) {
            const hr_model *model = fit_on(ctx, *device, "7", data, options);
            assert_same_file(ctx, model, want);
            assert_all_near(forest_answers(ctx, model, data), answers,
                            s.n_rows * answer_width(model), 0);
        }
    }
    assert_int_equal(log->count[HR_WARN_DEVICE], 0);
}

static void layout_and_bfs_threshold_change_no_tree_but_the_seed_does(void **state) {
    hr_context *ctx = *state;
    for (int64_t i = 0; i < HR_COUNT_OF(CASES); i++) {
        const sample s = sample_of(i, 700);
        const hr_data *data = sample_dense(ctx, &s);
        const hr_options *options = options_of(ctx, i, "n_estimators=3");
        const hr_model *want = fit_options(ctx, data, options);
        assert_same_file(ctx, fit_options(ctx, sample_csr(ctx, &s), options), want);
        assert_same_file(
            ctx, fit_options(ctx, data, options_of(ctx, i, "n_estimators=3 bfs_threshold=40")),
            want);
        assert_int_not_equal(hr_model_fingerprint(fit_options(
                                 ctx, data, options_of(ctx, i, "n_estimators=3 seed=8"))),
                             hr_model_fingerprint(want));
    }
}

static hr_options *starting_from(hr_context *ctx, const hr_model *model, hr_options *options) {
    assert_ok(ctx, hr_options_set_model(ctx, options, "warm_start", model));
    return options;
}

static void a_warm_start_gives_the_forest_of_one_fit(void **state) {
    hr_context *ctx = *state;
    for (int64_t i = 0; i < HR_COUNT_OF(CASES); i++) {
        const sample s = sample_of(i, 300);
        const hr_data *data = sample_dense(ctx, &s);
        hr_options *options =
            options_of(ctx, i, i < 2 ? "n_estimators=9 oob_score=true" : "n_estimators=9");
        const hr_model *whole = fit_options(ctx, data, options);
        const hr_model *part =
            reload(ctx, fit_options(ctx, data, options_of(ctx, i, "n_estimators=4")));
        assert_same_file(ctx, fit_options(ctx, data, starting_from(ctx, part, options)), whole);

        const warning_log *log = log_warnings(ctx);
        assert_same_file(ctx, fit_options(ctx, data, starting_from(ctx, whole, options)), whole);
        assert_true(log->count[HR_WARN_DATA] > 0);
    }
}

static void a_warm_start_must_suit_the_data(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = data_from_text(ctx, "1 1:1\n2 2:1\n");
    hr_options *options = learner_options(ctx, "forest", "n_estimators=3");
    starting_from(ctx, fit_forest(ctx, data, "n_estimators=2"), options);
    static const char *const cases[][2] = {{"1 1:1\n3 2:1\n", "classes"},
                                           {"1 1:1\n2 3:1\n", "columns"}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++)
        assert_fails(ctx, try_options(ctx, data_from_text(ctx, cases[i][0]), options), HR_ERR_SHAPE,
                     "warm_start", cases[i][1]);
    assert_ok(ctx, hr_options_set(ctx, options, "task", "regress"));
    assert_fails(ctx, try_options(ctx, data, options), HR_ERR_SHAPE, "warm_start", "task");
    assert_ok(ctx, hr_options_set(ctx, options, "task", "auto"));
    starting_from(ctx, fit_forest(ctx, data, "n_estimators=4"), options);
    assert_fails(ctx, try_options(ctx, data, options), HR_ERR_OPTION, "already has 4");
    starting_from(ctx, fit(ctx, data, ""), options);
    assert_fails(ctx, try_options(ctx, data, options), HR_ERR_OPTION, "must be a forest");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(threads_and_devices_change_no_byte),
        TEST(layout_and_bfs_threshold_change_no_tree_but_the_seed_does),
        TEST(a_warm_start_gives_the_forest_of_one_fit),
        TEST(a_warm_start_must_suit_the_data),
    };
    return RUN_DEVICE_TESTS(tests);
}
