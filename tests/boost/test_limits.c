/* Boosting stops when it is told to: by a clock, a callback or a lack of memory. */
#include <string.h>

#include "support/boost_case.h"
#include "support/harness.h"
#include "support/sample.h"
#include "support/scratch.h"

#define ENDLESS "early_stopping=false max_iter=2000000000"

static const char *stop_reason(const hr_model *model) {
    return model_values(model, "report/stop_reason");
}

/* A model that was cut short is whole, and has the trees of as many rounds without the limit. */
static void assert_is_a_beginning(hr_context *ctx, const boost_case *c, const hr_model *model) {
    const int64_t n_points = model_array(model, "report/learning_curve")->n_values;
    const int64_t *n_kept = model_values(model, "report/n_iter");
    const int64_t n_grown = n_points > 0 ? n_points - 1 : *n_kept;
    const char *max_iter = scratch_text("%s", hr_options_get(c->options, "max_iter"));
    assert_ok(ctx, hr_context_set(ctx, "time_limit", "none"));
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "auto"));
    assert_ok(ctx, hr_options_set(ctx, c->options, "max_iter", scratch_text("%" PRId64, n_grown)));
    assert_int_equal(hr_model_fingerprint(reload(ctx, model)),
                     hr_model_fingerprint(fit_case(ctx, c)));
    assert_ok(ctx, hr_options_set(ctx, c->options, "max_iter", max_iter));
}

static void a_time_limit_keeps_the_first_rounds(void **state) {
    hr_context *ctx = *state;
    static const char *const cases[][2] = {
        {"1e-9", ENDLESS}, {"0.03", ENDLESS}, {"1e-9", "budget=2"}};
    for (int64_t i = 0; i < HR_COUNT_OF(cases); i++) {
        const boost_case c =
            BOOST_CASE(ctx, cases[i][1], .n_rows = 900, .n_cols = 4, .n_classes = 3);
        const warning_log *log = log_warnings(ctx);
        assert_ok(ctx, hr_context_set(ctx, "time_limit", cases[i][0]));
        const hr_model *model = fit_case(ctx, &c);
        assert_string_equal(stop_reason(model), "time_limit");
        assert_int_equal(log->count[HR_WARN_CONVERGENCE], 1);
        assert_contains(log->last[HR_WARN_CONVERGENCE], "time_limit");
        assert_is_a_beginning(ctx, &c, model);
    }
}

static void max_iter_warns_only_if_the_fit_was_to_stop_itself(void **state) {
    hr_context *ctx = *state;
    for (int stops_early = 0; stops_early < 2; stops_early++) {
        const warning_log *log = log_warnings(ctx);
        const boost_case c = BOOST_CASE(ctx, stops_early ? "max_iter=2" : ENDLESS " max_iter=2",
                                        .n_rows = 300, .n_cols = 3);
        assert_string_equal(stop_reason(fit_case(ctx, &c)), "max_iter");
        assert_int_equal(log->count[HR_WARN_CONVERGENCE], stops_early);
    }
}

static int cancel(void *fraction, const hr_progress *progress) {
    assert_true(*(double *)fraction < 0.0);
    *(double *)fraction = progress->fraction;
    return 1;
}

static void an_interruption_ends_one_call(void **state) {
    hr_context *ctx = *state;
    const boost_case brief = BOOST_CASE(ctx, "max_iter=3", .n_rows = 20000, .n_cols = 4);
    const hr_options *endless = learner_options(ctx, "boost", ENDLESS);
    const hr_model *before = fit_case(ctx, &brief);
    double fraction = -1.0;
    hr_context_on_progress(ctx, cancel, &fraction);
    assert_int_equal(try_options(ctx, brief.data, endless), HR_INTERRUPTED);
    assert_true(fraction <= 1.0);
    hr_context_on_progress(ctx, NULL, NULL);
    hr_context_interrupt(ctx);
    assert_int_equal(try_options(ctx, brief.data, endless), HR_INTERRUPTED);
    assert_same_file(ctx, fit_case(ctx, &brief), before);
}

typedef struct countdown {
    int n_calls, last_call;
    hr_context *ctx; /* To interrupt at the last call. If NULL, that call cancels. */
} countdown;

static int count_down(void *user, int64_t n_rows, const double *targets, const double *scores,
                      double *loss, double *gradient, double *hessian) {
    countdown *count = user;
    pseudo_huber(NULL, n_rows, targets, scores, loss, gradient, hessian);
    if (++count->n_calls != count->last_call) return 0;
    if (count->ctx) hr_context_interrupt(count->ctx);
    return !count->ctx;
}

/* The calls are those for the base score, and then those of each round. */
static void any_call_of_a_custom_loss_may_be_the_last(void **state) {
    hr_context *ctx = *state;
    const boost_case c = BOOST_CASE(ctx, "max_iter=2", HR_LOSS_CUSTOM, .n_rows = 100, .n_cols = 2);
    countdown count = {0};
    assert_ok(ctx, hr_options_set_callback(ctx, c.options, "custom_loss", (hr_callback)count_down,
                                           &count));
    const hr_model *before = fit_case(ctx, &c);
    for (int last = count.n_calls; last > 0; last--) {
        count = (countdown){.last_call = last, .ctx = last % 2 ? ctx : NULL};
        assert_int_equal(try_case(ctx, &c), HR_INTERRUPTED);
        assert_int_equal(count.n_calls, last);
    }
    assert_same_file(ctx, fit_case(ctx, &c), before);
}

/* Each cap makes a later allocation the one that fails; the sanitizers watch the way out. Returns
 * the number of fits that were cut short. */
static int sweep_caps(hr_context *ctx, const boost_case *c) {
    const hr_model *want = fit_case(ctx, c);
    int n_cut_short = 0;
    for (int64_t bytes = 64;; bytes += bytes / 8) {
        assert_in_range(bytes, 0, 256 << 20);
        assert_ok(ctx, hr_context_set(ctx, "max_memory", scratch_text("%" PRId64, bytes)));
        const warning_log *log = log_warnings(ctx);
        hr_model *model = NULL;
        const hr_status status = hr_train(ctx, c->options, c->data, &model);
        if (!keep_model(model)) {
            assert_fails(ctx, status, HR_ERR_MEMORY, "bytes");
        } else if (strcmp(stop_reason(model), "max_memory") == 0) {
            assert_contains(log->last[HR_WARN_CONVERGENCE], "max_memory");
            assert_is_a_beginning(ctx, c, model);
            n_cut_short++;
        } else {
            assert_ok(ctx, hr_context_set(ctx, "max_memory", "auto"));
            assert_same_file(ctx, model, want);
            return n_cut_short;
        }
    }
}

static void every_cap_gives_a_model_or_an_error(void **state) {
    hr_context *ctx = *state;
    const boost_spec specs[] = {
        {"max_iter=2 class_weight=balanced", .n_rows = 300, .n_cols = 5, .n_classes = 3,
         .n_categories = 9, .n_interaction_groups = 3, .weighted = true},
        {"max_iter=2", HR_LOSS_LISTNET, .n_rows = 300, .n_cols = 5, .n_valid = 90},
        {"max_iter=2", HR_LOSS_CUSTOM, .n_rows = 300, .n_cols = 5, .monotone = true},
        {"max_iter=2", HR_LOSS_QUANTILE, .n_rows = 9000, .n_cols = 5, .zeros = 0.7,
         .layout = CASE_CSR, .n_valid = 900}};
    assert_ok(ctx, hr_context_set(ctx, "threads", "3"));
    for (int64_t i = 0; i < HR_COUNT_OF(specs); i++) {
        const boost_case c = boost_case_of(ctx, specs[i]);
        if (i % 2) assert_ok(ctx, hr_options_set_model(ctx, c.options, "init", fit_case(ctx, &c)));
        sweep_caps(ctx, &c);
    }
}

/* The trees outgrow the CPU's other memory. A GPU may need more to start than they ever take. */
static void trees_that_fill_the_memory_end_the_fit(void **state) {
    const boost_case c = BOOST_CASE(*state, "early_stopping=false max_iter=300", .n_rows = 60,
                                    .n_cols = 2, .n_classes = 5);
    assert_true(sweep_caps(*state, &c) > 0 || testing_gpu());
}

static void very_wide_rows_take_memory_by_their_entries(void **state) {
    hr_context *ctx = *state;
    const char *text = "";
    for (int row = 0; row < 200; row++)
        text = scratch_text("%s%d %d:1 %d:1\n", text, row % 2, 7 + 9999991 * row,
                            2000000000 - row % 2);
    const hr_data *sets[] = {data_from_text(ctx, "1 1:1\n-1 2000000000:1\n"),
                             data_from_text(ctx, text)};
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "4M"));
    for (int i = 0; i < 4; i++) {
        const hr_data *data = sets[i % 2];
        hr_options *options = learner_options(ctx, "boost", "task=classify max_iter=20");
        if (i >= 2) {
            assert_ok(ctx, hr_options_set(ctx, options, "interaction_cst", "0,1999999999"));
            assert_ok(ctx,
                      hr_options_set_model(ctx, options, "init", fit_options(ctx, data, options)));
            assert_ok(ctx, hr_options_set_data(ctx, options, "eval_set", data));
        }
        assert_near(accuracy(ctx, reload(ctx, fit_options(ctx, data, options)), data), 1.0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_time_limit_keeps_the_first_rounds),
        TEST(max_iter_warns_only_if_the_fit_was_to_stop_itself),
        TEST(an_interruption_ends_one_call),
        TEST(any_call_of_a_custom_loss_may_be_the_last),
        TEST(every_cap_gives_a_model_or_an_error),
        TEST(trees_that_fill_the_memory_end_the_fit),
        TEST(very_wide_rows_take_memory_by_their_entries),
    };
    return RUN_DEVICE_TESTS(tests);
}
