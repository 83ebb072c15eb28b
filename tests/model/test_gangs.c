/* One device that is named twice or more shares the work, and gives the results of one. */
#include <string.h>

#include "core/context_state.h"
#include "support/boost_case.h"
#include "support/harness.h"
#include "support/ranks.h"
#include "support/sample.h"
#include "support/scratch.h"

static const char *thrice(void) { return testing_gpu() ? "cuda:0,cuda:0,cuda:0" : "cpu,cpu,cpu"; }

/* The setting refuses to name the CPU twice, which is of use only here. */
static hr_context *new_gang(void) {
    void *state = NULL;
    context_setup(&state);
    hr_context *ctx = keep_context(state);
    if (testing_gpu()) assert_ok(ctx, hr_context_set(ctx, "device", thrice()));
    else
        ctx->asked =
            (hr_device_list){HR_DEVICES_NAMED, 3, {HR_DEVICE_CPU, HR_DEVICE_CPU, HR_DEVICE_CPU}};
    return ctx;
}

static void the_classes_of_a_booster(void **state) {
    const boost_spec specs[] = {
        {"budget=0.4 max_iter=8", .n_classes = 4, .n_rows = 2000, .n_cols = 6, .missing = 0.1},
        {"budget=0.3", .n_classes = 3, .n_rows = 600, .n_cols = 5, .n_categories = 9,
         .n_valid = 99},
        {"max_iter=3", .n_classes = 2, .n_outputs = 2, .n_rows = 70000, .n_cols = 3,
         .weighted = true}};
    hr_context *gang = new_gang();
    for (int i = 0; i < HR_COUNT_OF(specs); i++) {
        const boost_case c = boost_case_of(*state, specs[i]);
        assert_same_file(*state, fit_case(gang, &c), fit_case(*state, &c));
        assert_string_equal(hr_context_device(gang), thrice());
    }
}

static void the_pairs_of_an_svm(void **state) {
    const sample s = SAMPLE(.n_rows = 900, .n_cols = 8, .n_classes = 9, .weighted = true);
    const hr_data *data = sample_dense(*state, &s);
    const hr_model *want = fit(*state, data, "tol=1e-5 probability=true");
    const hr_model *got = fit(new_gang(), data, "tol=1e-5 probability=true");
    assert_near(total_objective(got) / total_objective(want), 1.0, 1e-6);
    assert_same_decisions(*state, got, want, data, 1e-3);
    assert_all_near(predict_proba(*state, got, data), predict_proba(*state, want, data),
                    s.n_rows * 9, 1e-3);
}

static void the_rows_of_a_prediction(void **state) {
    const sample few = SAMPLE(.n_rows = 300, .n_cols = 5, .n_classes = 3);
    const sample many = SAMPLE(.n_rows = 13001, .n_cols = 5, .n_classes = 3, .seed = 1);
    const hr_data *data = sample_dense(*state, &many);
    hr_context *gang = new_gang();
    for (int64_t i = 0; hr_learner_name(i); i++) {
        const char *settings = strcmp(hr_learner_name(i), "boost") == 0 ? "max_iter=4" : "";
        const hr_model *model = fit_options(*state, sample_dense(*state, &few),
                                            learner_options(*state, hr_learner_name(i), settings));
        assert_all_near(predict(gang, model, data), predict(*state, model, data), many.n_rows, 0);
        assert_string_equal(hr_context_device(gang), thrice());
        if (hr_model_n_decisions(model) > 0)
            assert_all_near(decide(gang, model, data), decide(*state, model, data), 3 * many.n_rows,
                            1e-5);
    }
}

static const hr_array *scores_of(hr_context *ctx, const hr_options *options, const hr_data *data,
                                 hr_arrays **results) {
    hr_model *best = NULL;
    assert_ok(ctx, hr_tune(ctx, NULL, options, data, results, &best));
    keep_model(best);
    return hr_arrays_find(*results, "scores");
}

static void the_trials_of_a_search(void **state) {
    const sample s = SAMPLE(.n_rows = 1500, .n_cols = 5, .n_classes = 3);
    const hr_data *data = sample_dense(*state, &s);
    const hr_options *options[] = {learner_options(*state, "svm", "gamma=0.5 tol=1e-5"),
                                   learner_options(*state, "forest", "n_estimators=4")};
    hr_context *gang = new_gang();
    for (int i = 0; i < 2; i++) {
        hr_arrays *results[2];
        const hr_array *want = scores_of(*state, options[i], data, &results[0]);
        const hr_array *got = scores_of(gang, options[i], data, &results[1]);
        assert_int_equal(got->n_values, want->n_values);
        assert_all_near(got->values, want->values, want->n_values, i == 0 ? 0.004 : 0);
        hr_arrays_free(results[0]);
        hr_arrays_free(results[1]);
    }
}

static int cancel(void *user, const hr_progress *progress) {
    (void)user, (void)progress;
    return 1;
}

static void a_failure_or_an_interrupt_leaves_a_gang_that_works(void **state) {
    const sample s = SAMPLE(.n_rows = 400, .n_cols = 4, .n_classes = 5);
    const hr_data *data = sample_dense(*state, &s);
    const hr_options *brief = learner_options(*state, "boost", "max_iter=2");
    const hr_model *want = fit_options(*state, data, brief);
    hr_context *gang = new_gang();
    hr_context_on_progress(gang, cancel, NULL);
    const hr_options *endless =
        learner_options(*state, "boost", "max_iter=1000000 early_stopping=false");
    assert_fails(gang, try_options(gang, data, endless), HR_INTERRUPTED, "interrupted");
    hr_context_on_progress(gang, NULL, NULL);
    const double kept = s.x[7];
    s.x[7] = INFINITY;
    assert_fails(gang, try_fit(gang, data, ""), HR_ERR_DATA, "row 1, column 3");
    s.x[7] = kept;
    assert_same_file(*state, fit_options(gang, data, brief), want);
}

/* Rank 1 is on the CPU, so with a GPU the two back ends share the trees. */
static void ranks_on_one_device_share_a_forest(void **state) {
    const sample s = SAMPLE(.n_rows = 3000, .n_cols = 8, .n_classes = 4);
    const hr_data *data = sample_dense(*state, &s);
    const hr_options *options = learner_options(*state, "forest", "n_estimators=90");
    const rank_part parts[] = {{.options = options, .data = data},
                               {options, data, "cpu", "2"},
                               {.options = options, .data = data}};
    assert_same_file(*state, fit_on_ranks(parts, 3), fit_options(*state, data, options));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(the_classes_of_a_booster),
                                       TEST(the_pairs_of_an_svm),
                                       TEST(the_rows_of_a_prediction),
                                       TEST(the_trials_of_a_search),
                                       TEST(a_failure_or_an_interrupt_leaves_a_gang_that_works),
                                       TEST(ranks_on_one_device_share_a_forest)};
    return RUN_DEVICE_TESTS(tests);
}
