/* Training a forest stops when it is told to: by a clock, a callback or a lack of memory. */
#include <stdlib.h>
#include <string.h>

#include "support/forest_fit.h"
#include "support/harness.h"
#include "support/scratch.h"

/* Each tree is small, but takes many draws. */
#define ENDLESS "n_estimators=300000 max_samples=2000000 max_depth=2"

static hr_data *rows(hr_context *ctx) {
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 5, .n_classes = 3, .weighted = true);
    return sample_dense(ctx, &s);
}

static void a_time_limit_keeps_the_first_trees(void **state) {
    hr_context *ctx = *state;
    static const char *const limits[] = {"1e-9", "0.1"};
    for (int64_t i = 0; i < HR_COUNT_OF(limits); i++) {
        const warning_log *log = log_warnings(ctx);
        assert_ok(ctx, hr_context_set(ctx, "time_limit", limits[i]));
        const hr_model *model = reload(ctx, fit_forest(ctx, rows(ctx), ENDLESS " ccp_alpha=1e-3"));
        assert_string_equal(model_values(model, "report/stop_reason"), "time_limit");
        assert_contains(log->last[HR_WARN_CONVERGENCE], "of 300000 trees");

        assert_ok(ctx, hr_context_set(ctx, "time_limit", "none"));
        const hr_model *whole =
            fit_forest(ctx, rows(ctx), ENDLESS " ccp_alpha=1e-3 n_estimators=%" PRId64,
                       hr_model_n_trees(model));
        assert_string_equal(model_values(whole, "report/stop_reason"), "n_estimators");
        assert_same_trees(model, whole);
    }
}

static int cancel(void *n_calls, const hr_progress *progress) {
    *(int *)n_calls += progress->fraction <= 1;
    return 1;
}

static void an_interruption_ends_one_call(void **state) {
    hr_context *ctx = *state;
    const hr_model *before = fit_forest(ctx, rows(ctx), "n_estimators=3");
    int n_calls = 0;
    hr_context_on_progress(ctx, cancel, &n_calls);
    assert_int_equal(try_forest(ctx, rows(ctx), ENDLESS), HR_INTERRUPTED);
    assert_int_equal(n_calls, 1);
    hr_context_on_progress(ctx, NULL, NULL);
    hr_context_interrupt(ctx);
    assert_int_equal(try_forest(ctx, rows(ctx), ENDLESS), HR_INTERRUPTED);
    assert_same_trees(fit_forest(ctx, rows(ctx), "n_estimators=3"), before);
}

/* Each budget makes a later allocation the one that fails; the sanitizers watch the way out. */
static void every_budget_gives_the_same_model_or_an_error(void **state) {
    hr_context *ctx = *state;
    static const char *const settings[] = {
        "n_estimators=9 oob_score=true class_weight=balanced",
        "n_estimators=2 criterion=absolute_error max_leaf_nodes=9 bootstrap=false"};
    for (int64_t i = 0; i < HR_COUNT_OF(settings); i++) {
        const hr_data *data = rows(ctx);
        const hr_options *options = learner_options(ctx, "forest", settings[i]);
        hr_model *model = NULL;
        for (int64_t bytes = 64; !model; bytes += bytes / 8) {
            assert_in_range(bytes, 0, 256 << 20);
            assert_ok(ctx, hr_context_set(ctx, "max_memory", scratch_text("%" PRId64, bytes)));
            const hr_status status = hr_train(ctx, options, data, &model);
            if (!keep_model(model)) assert_fails(ctx, status, HR_ERR_MEMORY, "bytes");
        }
        assert_ok(ctx, hr_context_set(ctx, "max_memory", "auto"));
        assert_same_file(ctx, model, fit_options(ctx, data, options));
    }
}

static hr_data *noise(hr_context *ctx) {
    const sample s = criterion_sample(HR_SQUARED_ERROR, (sample_spec){.n_rows = 2000, .n_cols = 2});
    return sample_dense(ctx, &s);
}

/* The trees take about 18 MB as they are grown. */
#define LARGE "n_estimators=400 max_features=1"

static void trees_are_pruned_before_they_pile_up(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = noise(ctx);
    const hr_model *want = fit_forest(ctx, data, LARGE " max_leaf_nodes=64");
    assert_ok(ctx, hr_context_set(ctx, "device", "cpu"));
    assert_ok(ctx, hr_context_set(ctx, "threads", "2"));
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "8M"));
    assert_same_trees(fit_forest(ctx, data, LARGE " max_leaf_nodes=64"), want);
}

/* The first cap is reached while trees are grown, and the second while they are stored. */
static void a_lack_of_memory_projects_the_whole_forest(void **state) {
    hr_context *ctx = *state;
    const hr_data *data = noise(ctx);
    const int64_t n_splits = model_array(fit_forest(ctx, data, LARGE), "learner/gains")->n_values;
    const double once = 36.0 * (double)n_splits; /* A split and a leaf, by docs/forest.md. */
    assert_ok(ctx, hr_context_set(ctx, "device", "cpu"));
    assert_ok(ctx, hr_context_set(ctx, "threads", "2"));
    for (int halves = 1; halves <= 3; halves += 2) {
        assert_ok(ctx, hr_context_set(ctx, "max_memory", scratch_text("%.0f", once * halves / 2)));
        assert_fails(ctx, try_forest(ctx, data, LARGE), HR_ERR_MEMORY, "400 trees need about ");
        const char *number = strstr(hr_context_message(ctx), "about ") + strlen("about ");
        assert_near(strtod(number, NULL), 2 * once, once / 20);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_time_limit_keeps_the_first_trees),
        TEST(an_interruption_ends_one_call),
        TEST(every_budget_gives_the_same_model_or_an_error),
        TEST(trees_are_pruned_before_they_pile_up),
        TEST(a_lack_of_memory_projects_the_whole_forest),
    };
    return RUN_DEVICE_TESTS(tests);
}
