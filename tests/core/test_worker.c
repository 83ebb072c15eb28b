/* The `device` setting is obeyed or explained, and "auto" always finds something that works. */
#include <stdlib.h>

#include "core/worker.h"
#include "support/harness.h"
#include "support/scratch.h"

static const hr_cost TINY = {.cpu_seconds = 1e-6, .gpu_seconds = 1e-3};
static const hr_cost HUGE_JOB = {.cpu_seconds = 1e6, .gpu_seconds = 1};

static hr_status choose(hr_context *ctx, const char *device, hr_cost cost) {
    hr_worker worker;
    assert_ok(ctx, hr_context_set(ctx, "device", device));
    return hr_worker_choose(ctx, HR_ON_HOST, cost, &worker);
}

static void forget_module(void *unused) {
    (void)unused;
    unsetenv("HEDGEROW_CUDA_MODULE");
}

static void use_module(const char *path) {
    setenv("HEDGEROW_CUDA_MODULE", path, true);
    keep(NULL, forget_module);
}

static void a_named_device_is_used_whatever_the_cost(void **state) {
    assert_string_equal(hr_context_device(*state), "");
    assert_ok(*state, choose(*state, test_device(), testing_gpu() ? TINY : HUGE_JOB));
    assert_contains(hr_context_device(*state), test_device());
}

static void auto_takes_a_gpu_if_there_is_one_and_it_pays(void **state) {
    hr_context *ctx = *state;
    const hr_device *gpu = NULL;
    const bool has_gpu = hr_context_describe(ctx, 1, &gpu) == HR_OK;
    assert_ok(ctx, choose(ctx, "auto", HUGE_JOB));
    assert_string_equal(hr_context_device(ctx), has_gpu ? "cuda:0" : "cpu");
    assert_ok(ctx, choose(ctx, "auto", TINY));
    assert_string_equal(hr_context_device(ctx), "cpu");
    assert_contains(hr_context_device_reason(ctx), "small");
}

static void threads_do_not_shorten_the_serial_part(void **state) {
    const hr_device *cpu = NULL;
    assert_ok(*state, hr_context_describe(*state, 0, &cpu));
    assert_ok(*state, hr_context_set(*state, "threads", "2"));
    const hr_cost brief = {.cpu_seconds = 1, .serial_seconds = 2};
    const hr_cost lasting = {.cpu_seconds = 10, .serial_seconds = 2};
    assert_near(hr_cpu_seconds(*state, brief), 1, 0);
    assert_near(hr_cpu_seconds(*state, lasting), cpu->n_cores > 1 ? 6 : 10, 0);
}

static void a_gpu_that_is_not_there_is_an_error(void **state) {
    assert_fails(*state, choose(*state, "cuda:999", TINY), HR_ERR_DEVICE, "cuda:999");
}

static void without_the_module_auto_says_so_and_cuda_fails(void **state) {
    hr_context *ctx = *state;
    use_module("/nonexistent/module.so");
    assert_ok(ctx, choose(ctx, "auto", HUGE_JOB));
    assert_string_equal(hr_context_device(ctx), "cpu");
    assert_contains(hr_context_device_reason(ctx), "/nonexistent/module.so");
    assert_fails(ctx, choose(ctx, "cuda", TINY), HR_ERR_DEVICE, "/nonexistent/module.so",
                 "missing");

    use_module(scratch_file("not a library"));
    assert_fails(ctx, choose(ctx, "cuda", TINY), HR_ERR_DEVICE, "cannot be loaded");
}

static void some_other_library_is_not_taken_for_the_module(void **state) {
    use_module("libm.so.6");
    assert_fails(*state, choose(*state, "cuda", TINY), HR_ERR_DEVICE, "not the CUDA module");
}

static void data_on_a_gpu_cannot_be_sent_to_the_cpu(void **state) {
    hr_worker worker;
    assert_ok(*state, hr_context_set(*state, "device", "cpu"));
    assert_fails(*state, hr_worker_choose(*state, 0, TINY, &worker), HR_ERR_DEVICE, "cuda:0",
                 "cpu");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_named_device_is_used_whatever_the_cost),
        TEST(auto_takes_a_gpu_if_there_is_one_and_it_pays),
        TEST(threads_do_not_shorten_the_serial_part),
        TEST(a_gpu_that_is_not_there_is_an_error),
        TEST(without_the_module_auto_says_so_and_cuda_fails),
        TEST(some_other_library_is_not_taken_for_the_module),
        TEST(data_on_a_gpu_cannot_be_sent_to_the_cpu),
    };
    return RUN_DEVICE_TESTS(tests);
}
