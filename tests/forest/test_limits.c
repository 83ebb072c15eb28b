/* Training a forest stops when it is told to: by a clock, a callback or a lack of memory. */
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

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_time_limit_keeps_the_first_trees),
        TEST(an_interruption_ends_one_call),
        TEST(every_budget_gives_the_same_model_or_an_error),
    };
    return RUN_DEVICE_TESTS(tests);
}
