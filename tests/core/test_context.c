/* A context's settings, messages and cancellation. */
#include <sys/wait.h>
#include <unistd.h>

#include "core/context.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/sample.h"
#include "support/scratch.h"

static void threads_count_as_n_jobs_does(void **state) {
    hr_context *ctx = *state;
    const hr_device *cpu = NULL;
    assert_ok(ctx, hr_context_describe(ctx, 0, &cpu));
    const int64_t n_cores = cpu->n_cores;
    assert_in_range(n_cores, 1, sysconf(_SC_NPROCESSORS_CONF));
    assert_int_equal(hr_threads(ctx), n_cores);

    const int64_t cases[][2] = {{7, 7}, {0, n_cores}, {-1, n_cores}, {-2, hr_max(1, n_cores - 1)}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        assert_ok(ctx, hr_context_set(ctx, "n_jobs", scratch_text("%" PRId64, cases[i][0])));
        assert_int_equal(hr_threads(ctx), cases[i][1]);
    }
}

static void bad_settings_are_refused_by_name_and_value(void **state) {
    const char *const bad[][2] = {{"device", "gpu"},     {"device", "cuda:"},
                                  {"device", "cuda:-1"}, {"device", "cuda:4294967296"},
                                  {"threads", "1.5"},    {"max_memory", "lots"},
                                  {"time_limit", "0"}};
    for (int64_t i = 0; i < HR_COUNT_OF(bad); i++)
        assert_fails(*state, hr_context_set(*state, bad[i][0], bad[i][1]), HR_ERR_OPTION, bad[i][0],
                     bad[i][1]);
}

static void null_is_an_error_or_nothing_to_free(void **state) {
    hr_model *model = NULL;
    assert_int_equal(hr_context_new(NULL), HR_ERR_ARGUMENT);
    assert_int_equal(hr_context_set(NULL, "threads", "1"), HR_ERR_ARGUMENT);
    assert_fails(*state, hr_train(*state, NULL, NULL, &model), HR_ERR_ARGUMENT, "hr_train");
    hr_context_free(NULL);
    hr_options_free(NULL);
    hr_arrays_free(NULL);
    hr_data_free(NULL);
    hr_reader_free(NULL);
    hr_model_free(NULL);
}

static void a_message_may_quote_the_one_before(void **state) {
    hr_explain(*state, "the cause");
    hr_explain(*state, "in a file: %s", hr_context_message(*state));
    assert_string_equal(hr_context_message(*state), "in a file: the cause");
}

static void an_interrupt_lasts_until_the_outermost_call_returns(void **state) {
    hr_context *ctx = *state;
    hr_enter(ctx);
    hr_enter(ctx);
    assert_ok(ctx, hr_poll(ctx));
    hr_context_interrupt(ctx);
    assert_int_equal(hr_leave(ctx, hr_poll(ctx)), HR_INTERRUPTED);
    assert_fails(ctx, hr_leave(ctx, hr_poll(ctx)), HR_INTERRUPTED, "interrupted");
    hr_enter(ctx);
    assert_ok(ctx, hr_leave(ctx, hr_poll(ctx)));
}

/* OpenMP's threads do not survive a fork, and a child that waits for them hangs. */
static void a_forked_child_can_train(void **state) {
    hr_context *ctx = *state;
    const sample s = SAMPLE(.n_rows = 2000, .n_cols = 70, .n_classes = 3);
    const hr_data *data = sample_dense(ctx, &s);
    const hr_options *options = svm_options(ctx, "");
    assert_ok(ctx, hr_context_set(ctx, "device", "cpu"));
    assert_ok(ctx, hr_context_set(ctx, "threads", "2"));
    const uint64_t fingerprint = hr_model_fingerprint(fit(ctx, data, ""));

    const pid_t child = fork();
    if (child == 0) {
        alarm(120);
        hr_model *model = NULL;
        const bool trained = hr_train(ctx, options, data, &model) == HR_OK;
        _exit(trained && hr_model_fingerprint(model) == fingerprint ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(threads_count_as_n_jobs_does),
        TEST(bad_settings_are_refused_by_name_and_value),
        TEST(null_is_an_error_or_nothing_to_free),
        TEST(a_message_may_quote_the_one_before),
        TEST(an_interrupt_lasts_until_the_outermost_call_returns),
        TEST(a_forked_child_can_train),
    };
    return RUN_TESTS(tests);
}
