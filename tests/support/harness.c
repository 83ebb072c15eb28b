/* Running a program's tests, and the assertions that they share. */
#include "support/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/scratch.h"

enum { EXIT_SKIPPED = 77 }; /* SKIP_RETURN_CODE in tests/CMakeLists.txt. */

const char *test_device(void) {
    const char *device = getenv("HEDGEROW_TEST_DEVICE");
    return device ? device : "cpu";
}

bool testing_gpu(void) { return strcmp(test_device(), "cpu") != 0; }

int context_setup(void **state) {
    hr_context *ctx = NULL;
    assert_int_equal(hr_context_new(&ctx), HR_OK);
    assert_ok(ctx, hr_context_set(ctx, "device", test_device()));
    *state = ctx;
    return 0;
}

int context_teardown(void **state) {
    release_kept();
    hr_context_free(*state);
    return 0;
}

int run_selected(const struct CMUnitTest *tests, int64_t n_tests) {
    cmocka_set_test_filter(getenv("HEDGEROW_TEST_FILTER"));
    const int n_failed = _cmocka_run_group_tests("tests", tests, n_tests, NULL, NULL);
    return n_failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

void print_skip(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("Skipped: ");
    vprintf(format, arguments);
    printf("\n");
    va_end(arguments);
}

_Noreturn void exit_skipped(void) { exit(EXIT_SKIPPED); }

void require_device(void) {
    if (!testing_gpu()) return;
    hr_context *ctx = NULL;
    assert_int_equal(hr_context_new(&ctx), HR_OK);
    const hr_device *gpu = NULL;
    const bool found = hr_context_describe(ctx, 1, &gpu) == HR_OK;
    if (!found) print_skip("the GPU tests: %s", hr_context_message(ctx));
    hr_context_free(ctx);
    if (!found) exit_skipped();
}

void require_gpu(void) {
    require_device();
    if (testing_gpu()) return;
    print_skip("the GPU tests: HEDGEROW_TEST_DEVICE does not name a GPU");
    exit_skipped();
}

void check_near(double got, double want, double tol, const char *what, const char *file, int line) {
    if (near(got, want, tol)) return;
    print_error("%s is %.17g, not within %.3g of %.17g\n", what, got, tol, want);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part)) return;
    print_error("\"%s\" does not contain \"%s\"\n", text, part);
    _fail(file, line);
}

void check_status(const hr_context *ctx, hr_status got, hr_status want, const char *const *parts,
                  const char *file, int line) {
    const char *message = got == HR_OK ? "" : hr_context_message(ctx);
    if (got != want) {
        print_error("status %d instead of %d: %s\n", got, want, message);
        _fail(file, line);
    }
    for (; parts && *parts; parts++) check_contains(message, *parts, file, line);
}
