/* Run settings change how long training and prediction take, and never a bit of the result. */
#include "support/fit.h"
#include "support/harness.h"
#include "support/sample.h"
#include "support/scratch.h"

typedef struct job {
    const hr_data *data;
    const char *settings;
    const hr_model *model;
    const double *decisions;
} job;

static job run(hr_context *ctx, const hr_data *data, const char *settings) {
    const hr_model *model = fit(ctx, data, settings);
    return (job){data, settings, model, decide(ctx, model, data)};
}

static int64_t n_decisions(const job *j) {
    return hr_data_n_rows(j->data) * hr_model_n_decisions(j->model);
}

static void assert_repeats(hr_context *ctx, const job *first) {
    const job again = run(ctx, first->data, first->settings);
    assert_same_file(ctx, again.model, first->model);
    assert_all_near(again.decisions, first->decisions, n_decisions(first), 0);
}

static void assert_repeats_with(hr_context *ctx, const job *first, const char *name,
                                const char *value) {
    assert_ok(ctx, hr_context_set(ctx, name, value));
    assert_repeats(ctx, first);
}

static void assert_threads_do_not_matter(hr_context *ctx, const hr_data *data,
                                         const char *settings) {
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    const job first = run(ctx, data, settings);
    assert_repeats_with(ctx, &first, "threads", "2");
    assert_repeats_with(ctx, &first, "threads", "7");
}

static void threads_sharing_one_problem(void **state) {
    const sample s = SAMPLE(.n_rows = 5000, .n_cols = 17, .n_classes = 2, .offset = 3);
    assert_threads_do_not_matter(*state, sample_dense(*state, &s), "C=4");
}

static void threads_sharing_many_problems(void **state) {
    const sample s = SAMPLE(.n_rows = 2000, .n_cols = 33, .n_classes = 6, .weighted = true);
    assert_threads_do_not_matter(*state, sample_dense(*state, &s), "kernel=poly coef0=1");
}

static void threads_sharing_sparse_rows(void **state) {
    const sample s = SAMPLE(.n_rows = 1500, .n_cols = 400, .n_classes = 3, .zeros = 0.98);
    assert_threads_do_not_matter(*state, sample_csr(*state, &s), "");
}

/* The job in between leaves other contents in whatever memory the context keeps. */
static void a_used_context_and_a_new_one(void **state) {
    const sample s = SAMPLE(.n_rows = 1300, .n_cols = 17, .n_classes = 3);
    const sample other = SAMPLE(.n_rows = 1700, .n_cols = 40, .n_classes = 2, .offset = 50);
    const job first = run(*state, sample_dense(*state, &s), "");
    run(*state, sample_dense(*state, &other), "");
    assert_repeats(*state, &first);

    hr_context *fresh = NULL;
    assert_int_equal(hr_context_new(&fresh), HR_OK);
    assert_repeats_with(keep_context(fresh), &first, "device", test_device());
}

/* The whole kernel matrix takes 144 MB. */
static void memory_that_holds_only_part_of_the_kernel(void **state) {
    for (int64_t n_classes = 2; n_classes <= 5; n_classes += 3) {
        const sample s = SAMPLE(.n_rows = 6000, .n_cols = 10, .n_classes = n_classes);
        assert_ok(*state, hr_context_set(*state, "max_memory", "auto"));
        const job first = run(*state, sample_dense(*state, &s), "");
        assert_repeats_with(*state, &first, "max_memory", "96M");
        assert_repeats_with(*state, &first, "max_memory", "40M");
    }
}

static const char *const FAMILY[] = {
    "type=nu-svc nu=0.7 kernel=exp-chi2 probability=true", "type=one-class probability=true",
    "type=epsilon-svr kernel=chi2 precision=double", "type=nu-svr kernel=poly coef0=1 gamma=0.2"};

static void threads_and_memory_for_every_formulation(void **state) {
    const sample dense = SAMPLE(.n_rows = 2600, .n_cols = 6, .n_classes = 3, .weighted = true);
    const sample wide = WIDE_SAMPLE(.n_rows = 2600, .n_cols = 2000, .n_classes = 3);
    sample_fold_signs(&dense);
    sample_fold_signs(&wide);
    const hr_data *data[2] = {sample_dense(*state, &dense), sample_csr(*state, &wide)};
    for (int64_t i = 0; i < 2 * HR_COUNT_OF(FAMILY); i++) {
        print_message("%s, %s\n", FAMILY[i / 2], i % 2 ? "sparse" : "dense");
        assert_ok(*state, hr_context_set(*state, "max_memory", "auto"));
        assert_ok(*state, hr_context_set(*state, "threads", "1"));
        const job first = run(*state, data[i % 2], FAMILY[i / 2]);
        /* Less than the kernel matrix, which takes 27 MB in floats. */
        assert_ok(*state, hr_context_set(*state, "max_memory", "24M"));
        assert_repeats_with(*state, &first, "threads", "3");
    }
}

static void the_size_of_the_row_cache(void **state) {
    const sample s = SAMPLE(.n_rows = 3000, .n_cols = 10, .n_classes = 2);
    job first = run(*state, sample_dense(*state, &s), "C=10");
    first.settings = "C=10 cache_size=0.5";
    assert_repeats(*state, &first);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(threads_sharing_one_problem),
        TEST(threads_sharing_many_problems),
        TEST(threads_sharing_sparse_rows),
        TEST(a_used_context_and_a_new_one),
        TEST(memory_that_holds_only_part_of_the_kernel),
        TEST(threads_and_memory_for_every_formulation),
        TEST(the_size_of_the_row_cache),
    };
    return RUN_DEVICE_TESTS(tests);
}
