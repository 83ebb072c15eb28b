/* What every C test program includes: cmocka, a context for each test, and common assertions. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base.h"

/* An entry of a list of tests. Its `*state` is a new hr_context on test_device(). */
#define TEST(name) cmocka_unit_test_setup_teardown(name, context_setup, context_teardown)
int context_setup(void **state);
int context_teardown(void **state);

/* main() returns one of these. They run the tests whose names match HEDGEROW_TEST_FILTER, a
 * pattern with * and ?. CTest runs a program of device tests once for each back end, and one of
 * GPU tests for CUDA alone. */
#define RUN_TESTS(tests) run_selected(tests, HR_COUNT_OF(tests))
#define RUN_DEVICE_TESTS(tests) (require_device(), RUN_TESTS(tests))
#define RUN_GPU_TESTS(tests) (require_gpu(), RUN_TESTS(tests))
int run_selected(const struct CMUnitTest *tests, int64_t n_tests);

/* The back end under test: HEDGEROW_TEST_DEVICE, or "cpu". */
const char *test_device(void);
bool testing_gpu(void);

/* End the program as skipped, with the reason, if test_device() cannot be had, or is no GPU. */
void require_device(void);
void require_gpu(void);

/* Skip one test, or end the whole program as skipped. `make test` lists the reasons. */
#define skip_because(...) (print_skip(__VA_ARGS__), skip())
void print_skip(const char *format, ...) HR_PRINTF(1);
_Noreturn void exit_skipped(void);

/* False on NaN, which cmocka's assert_float_equal accepts. */
static inline bool near(double got, double want, double tol) { return fabs(got - want) <= tol; }

#define assert_near(got, want, tol) check_near(got, want, tol, #got, __FILE__, __LINE__)
void check_near(double got, double want, double tol, const char *what, const char *file, int line);

/* The call succeeds; or it fails with `status` and a message that contains each further string. */
#define assert_ok(ctx, call) check_status(ctx, call, HR_OK, NULL, __FILE__, __LINE__)
#define assert_fails(ctx, call, status, ...)                                                       \
    check_status(ctx, call, status, (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
void check_status(const hr_context *ctx, hr_status got, hr_status want, const char *const *parts,
                  const char *file, int line);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);
