/* What the `device` setting makes of a forest, with a pretended module of two GPUs. */
#include <unistd.h>

#include "core/context_state.h"
#include "forest/backend.h"
#include "support/forest_fit.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { N_GPUS = 2, N_TREES = 12 };

typedef struct card {
    bool will_not_start, fails;
    const struct card *awaited; /* It grows nothing until that one has been tried. */
    atomic_bool tried;
    int n_opened;
} card;

static card cards[N_GPUS];

static hr_status describe(const hr_host *host, hr_context *ctx, int gpu, hr_gpu_description *out) {
    (void)host, (void)out;
    return gpu < N_GPUS ? HR_OK : hr_fail(ctx, HR_ERR_DEVICE, "there are only two");
}

static hr_status open_card(const hr_host *host, hr_context *ctx, int gpu, void **state) {
    (void)host;
    if (cards[gpu].will_not_start) return hr_fail(ctx, HR_ERR_DEVICE, "it is busy");
    cards[gpu].n_opened++;
    *state = &cards[gpu];
    return HR_OK;
}

static void close_card(void *state) { ((card *)state)->n_opened--; }

static hr_status grow(const hr_worker *worker, const hr_forest_plan *plan, hr_tree_queue *queue) {
    card *c = worker->state;
    c->tried = true;
    if (c->fails) return hr_fail(worker->ctx, HR_ERR_MEMORY, "the card is full");
    while (c->awaited && !c->awaited->tried) usleep(100);
    return hr_cpu_backend.forest->grow(&(hr_worker){worker->ctx, &hr_cpu_backend, NULL}, plan,
                                       queue);
}

/* A context with the module, on one thread, for which the job is worth a GPU that has started. */
static hr_context *pretend(hr_context *ctx, const char *device) {
    static const hr_forest_backend forest = {grow};
    static const hr_module module = {.backend = {.forest = &forest},
                                     .describe = describe,
                                     .open = open_card,
                                     .close = close_card};
    if (!ctx->module) memset(cards, 0, sizeof cards);
    ctx->module = &module;
    ctx->module_process = getpid();
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    assert_ok(ctx, hr_context_set(ctx, "device", device));
    return ctx;
}

static hr_status try_job(hr_context *ctx, const char *settings, const hr_model **model) {
    const sample s = SAMPLE(.n_rows = 3000, .n_cols = 16, .n_classes = 2);
    const hr_options *options =
        learner_options(ctx, "forest", scratch_text("n_estimators=12 max_features=8 %s", settings));
    hr_model *made = NULL;
    const hr_status status = hr_train(ctx, options, sample_dense(ctx, &s), &made);
    *model = keep_model(made);
    return status;
}

/* Checks that the context and the model name the same workers. */
static const hr_model *job(hr_context *ctx, const char *settings, const char *workers) {
    const hr_model *model = NULL;
    assert_ok(ctx, try_job(ctx, settings, &model));
    assert_string_equal(hr_context_device(ctx), workers);
    const hr_array *names = model_array(model, "run/workers");
    assert_int_equal(names->n_values, strlen(workers) + 1);
    for (int64_t i = 0; i < names->n_values; i++)
        assert_int_equal(((const char *)names->values)[i], workers[i] == ',' ? 0 : workers[i]);
    return model;
}

static int64_t trees_of(const hr_model *model, int worker) {
    return ((const int64_t *)model_values(model, "run/trees_per_worker"))[worker];
}

static void a_list_names_the_workers(void **state) {
    const hr_model *want = job(pretend(*state, "cpu"), "", "cpu");
    assert_same_trees(job(pretend(*state, "cuda"), "", "cuda:0"), want);
    assert_same_trees(job(pretend(*state, "all"), "", "cpu,cuda:0,cuda:1"), want);
    assert_same_trees(job(pretend(*state, "cuda:1,cpu,cuda:1"), "", "cuda:1,cpu,cuda:1"), want);
    assert_int_equal(cards[0].n_opened, 1);
    assert_int_equal(cards[1].n_opened, 2);
    assert_null(hr_arrays_find(hr_model_arrays(reload(*state, want)), "run/workers"));
}

static void bad_lists_are_refused(void **state) {
    hr_context *ctx = *state;
    static const char *const bad[] = {"",          "cpu,",    ",cpu",     "cpu,all",
                                      "auto,cuda", "cpu,cpu", "cpu, cuda"};
    for (int64_t i = 0; i < HR_COUNT_OF(bad); i++)
        assert_fails(ctx, hr_context_set(ctx, "device", bad[i]), HR_ERR_OPTION, "device", bad[i]);
    const char *list = "cpu";
    for (int i = 0; i < HR_MAX_WORKERS; i++) list = scratch_text("%s,cuda", list);
    assert_fails(ctx, hr_context_set(ctx, "device", list), HR_ERR_OPTION, "at most 64");

    const hr_model *model = NULL;
    assert_fails(ctx, try_job(pretend(ctx, "cpu,cuda:2"), "", &model), HR_ERR_DEVICE, "cuda:2",
                 "only two");
    assert_fails(ctx, try_job(pretend(ctx, "cuda:2"), "criterion=absolute_error", &model),
                 HR_ERR_DEVICE, "cuda:2");
}

static void auto_takes_a_gpu_only_where_it_pays(void **state) {
    job(pretend(*state, "auto"), "", "cpu");
    assert_int_equal(cards[0].n_opened, 0);
    job(pretend(*state, "cuda"), "", "cuda:0");
    job(pretend(*state, "auto"), "", "cuda:0");
    job(*state, "n_estimators=1 max_depth=1", "cpu");
}

static void a_gpu_that_will_not_start_is_left_out_with_a_warning(void **state) {
    hr_context *ctx = pretend(*state, "all");
    const warning_log *log = log_warnings(ctx);
    cards[0].will_not_start = true;
    job(ctx, "", "cpu,cuda:1");
    assert_contains(log->last[HR_WARN_DEVICE], "cuda:0: it is busy");
    const hr_model *model = NULL;
    assert_fails(ctx, try_job(pretend(ctx, "cuda:0"), "", &model), HR_ERR_DEVICE, "it is busy");
}

static void a_gpu_that_fails_is_an_error_only_if_it_is_alone(void **state) {
    hr_context *ctx = pretend(*state, "cpu");
    const warning_log *log = log_warnings(ctx);
    const hr_model *want = job(ctx, "", "cpu");
    const hr_model *model = NULL;
    cards[0].fails = true;
    cards[1].awaited = &cards[0];

    model = job(pretend(ctx, "cuda:0,cuda:1"), "", "cuda:0,cuda:1");
    assert_same_trees(model, want);
    assert_int_equal(trees_of(model, 1), N_TREES);
    model = job(pretend(ctx, "auto"), "", "cuda:0,cpu");
    assert_same_trees(model, want);
    assert_int_equal(trees_of(model, 1), N_TREES);
    assert_int_equal(log->count[HR_WARN_DEVICE], 2);
    assert_fails(ctx, try_job(pretend(ctx, "cuda:0"), "", &model), HR_ERR_MEMORY, "card is full");
}

static void an_option_for_the_cpu_alone_is_reported(void **state) {
    static const char settings[] = "criterion=absolute_error n_estimators=1 max_depth=2";
    hr_context *ctx = *state;
    const warning_log *log = log_warnings(ctx);
    job(pretend(ctx, "all"), settings, "cpu");
    assert_contains(hr_context_device_reason(ctx), "only the CPU handles the criterion absolute");
    assert_int_equal(log->count[HR_WARN_DEVICE], 0);
    job(pretend(ctx, "cuda"), settings, "cpu");
    assert_contains(log->last[HR_WARN_DEVICE], "absolute_error");
    assert_false(cards[0].tried);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_list_names_the_workers),
        TEST(bad_lists_are_refused),
        TEST(auto_takes_a_gpu_only_where_it_pays),
        TEST(a_gpu_that_will_not_start_is_left_out_with_a_warning),
        TEST(a_gpu_that_fails_is_an_error_only_if_it_is_alone),
        TEST(an_option_for_the_cpu_alone_is_reported),
    };
    return RUN_TESTS(tests);
}
