/* Training stops when it is told to: by a count, a clock, a callback or a lack of memory. */
#include <pthread.h>

#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

/* Labels that are pure noise under a huge C: solving this takes many millions of steps. */
#define ENDLESS "kernel=linear C=1e9"

static hr_data *noise(hr_context *ctx, sample *s) {
    *s = SAMPLE(.n_rows = 3000, .n_cols = 10, .n_classes = 1);
    for (int64_t i = 0; i < s->n_rows; i++) s->y[i] = (double)(i % 3);
    return sample_dense(ctx, s);
}

/* Each pair is feasible and has made progress, and the report tells the truth about it. */
static void assert_unfinished(hr_context *ctx, const hr_model *model, const sample *s,
                              const char *reason) {
    const hr_model *loaded = reload(ctx, model);
    assert_string_equal(model_values(loaded, "report/stop_reason"), reason);
    const oracle_svm svm = oracle_from_model(loaded, s);
    const double *objectives = model_values(loaded, "report/objective");
    const double *gaps = model_values(loaded, "report/gap");
    const int64_t pairs[][2] = {{0, 1}, {0, 2}, {1, 2}};
    for (int64_t p = 0; p < HR_COUNT_OF(pairs); p++) {
        const oracle_dual dual = oracle_pair(&svm, pairs[p][0], pairs[p][1], (double[]){9, 9, 9});
        const oracle_verdict v = oracle_judge(&dual);
        assert_true(v.within_bounds && v.objective < 0);
        assert_near(v.sum_beta, 0, 1e-9);
        assert_near(objectives[p], v.objective, 1e-4 * -v.objective);
        assert_near(gaps[p], v.highest_falling - v.lowest_rising, 1e-3);
    }
}

static void max_iter_leaves_a_usable_model_and_a_warning(void **state) {
    sample s;
    const hr_data *data = noise(*state, &s);
    const int64_t limits[] = {1, 700};
    for (int64_t i = 0; i < HR_COUNT_OF(limits); i++) {
        const warning_log *log = log_warnings(*state);
        const hr_model *model = fit(*state, data, scratch_text("C=9 max_iter=%" PRId64, limits[i]));
        assert_unfinished(*state, model, &s, "max_iter");
        const int64_t *n_iter = model_values(model, "report/n_iter");
        for (int p = 0; p < 3; p++) assert_int_equal(n_iter[p], limits[i]);
        assert_int_equal(log->count[HR_WARN_CONVERGENCE], 1);
        assert_contains(log->last[HR_WARN_CONVERGENCE], "max_iter");
    }
}

static void a_time_limit_already_past_still_leaves_a_usable_model(void **state) {
    sample s;
    const hr_data *data = noise(*state, &s);
    const warning_log *log = log_warnings(*state);
    assert_ok(*state, hr_context_set(*state, "time_limit", "1e-9"));
    assert_unfinished(*state, fit(*state, data, "C=9"), &s, "time_limit");
    assert_int_equal(log->count[HR_WARN_CONVERGENCE], 1);
}

static void a_time_limit_ends_a_long_fit(void **state) {
    sample s;
    assert_ok(*state, hr_context_set(*state, "time_limit", "0.2"));
    const hr_model *model = fit(*state, noise(*state, &s), ENDLESS);
    assert_string_equal(model_values(model, "report/stop_reason"), "time_limit");
}

static void assert_still_trains(hr_context *ctx) {
    const sample s = SAMPLE(.n_rows = 100, .n_cols = 4, .n_classes = 3);
    assert_optimal(ctx, fit(ctx, sample_dense(ctx, &s), ""), &s, NULL);
}

typedef struct watcher {
    pthread_t caller;
    int n_calls;
    bool wrong_thread, wrong_fraction;
} watcher;

static int cancel_on_second_call(void *user, const hr_progress *progress) {
    watcher *w = user;
    w->wrong_thread |= !pthread_equal(pthread_self(), w->caller);
    w->wrong_fraction |= !(progress->fraction <= 1);
    return ++w->n_calls == 2;
}

static void the_progress_callback_cancels_one_call(void **state) {
    hr_context *ctx = *state;
    sample s;
    watcher w = {.caller = pthread_self()};
    hr_context_on_progress(ctx, cancel_on_second_call, &w);
    assert_int_equal(try_fit(ctx, noise(ctx, &s), ENDLESS), HR_INTERRUPTED);
    assert_int_equal(w.n_calls, 2);
    assert_false(w.wrong_thread || w.wrong_fraction);
    assert_still_trains(ctx);
}

static void an_interrupt_cancels_the_next_call_alone(void **state) {
    hr_context *ctx = *state;
    sample s;
    const hr_data *data = noise(ctx, &s);
    hr_context_interrupt(ctx);
    assert_int_equal(try_fit(ctx, data, ENDLESS), HR_INTERRUPTED);
    assert_still_trains(ctx);
}

static void too_little_memory_is_an_error_that_gives_the_bytes(void **state) {
    hr_context *ctx = *state;
    sample s;
    const hr_data *data = noise(ctx, &s);
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "100K"));
    assert_fails(ctx, try_fit(ctx, data, ""), HR_ERR_MEMORY, "bytes", "max_memory");
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "auto"));
    assert_still_trains(ctx);
}

/* Each budget makes a later allocation the one that fails; the sanitizers watch the way out. */
static void every_budget_gives_the_same_model_or_an_error(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 20, .n_classes = 3, .zeros = 0.5);
    const hr_data *layouts[2] = {sample_dense(ctx, &s), sample_csr(ctx, &s)};
    const hr_options *options = svm_options(ctx, "");
    for (int64_t d = 0; d < 2; d++) {
        hr_model *model = NULL;
        for (int64_t bytes = 64; !model; bytes += bytes / 8) {
            assert_in_range(bytes, 0, 256 << 20);
            assert_ok(ctx, hr_context_set(ctx, "max_memory", scratch_text("%" PRId64, bytes)));
            const hr_status status = hr_train(ctx, options, layouts[d], &model);
            assert_int_equal(status, keep_model(model) ? HR_OK : HR_ERR_MEMORY);
        }
        assert_ok(ctx, hr_context_set(ctx, "max_memory", "auto"));
        assert_same_file(ctx, model, fit(ctx, layouts[d], ""));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(max_iter_leaves_a_usable_model_and_a_warning),
        TEST(a_time_limit_already_past_still_leaves_a_usable_model),
        TEST(a_time_limit_ends_a_long_fit),
        TEST(the_progress_callback_cancels_one_call),
        TEST(an_interrupt_cancels_the_next_call_alone),
        TEST(too_little_memory_is_an_error_that_gives_the_bytes),
        TEST(every_budget_gives_the_same_model_or_an_error),
    };
    return RUN_DEVICE_TESTS(tests);
}
