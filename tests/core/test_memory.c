/* Allocations are counted against the budget of the running call. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/context.h"
#include "core/memory.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { MOST = 600000 }; /* One block of this size fits the budget, and two do not. */

static hr_context *enter_with_budget(hr_context *ctx) {
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "1000000"));
    hr_enter(ctx);
    return ctx;
}

static void arrays_are_aligned_zeroed_on_request_and_never_null(void **state) {
    const int64_t counts[] = {0, 1, 1000, 1 << 20};
    for (int64_t i = 0; i < HR_COUNT_OF(counts); i++) {
        int64_t *array = NULL;
        assert_ok(*state, HR_ALLOC_ZERO(*state, &array, counts[i]));
        assert_non_null(array);
        assert_int_equal((uintptr_t)array % 64, 0);
        assert_memory_equal(array, SCRATCH(int64_t, counts[i]), counts[i] * sizeof *array);
        memset(array, 1, counts[i] * sizeof *array);
        hr_free(*state, array);
    }
}

static void what_does_not_fit_is_refused_until_memory_is_freed(void **state) {
    hr_context *ctx = enter_with_budget(*state);
    char *first = NULL, *second = NULL;
    assert_int_equal(hr_memory_left(ctx), 1000000);
    assert_ok(ctx, HR_ALLOC(ctx, &first, MOST));
    assert_fails(ctx, HR_ALLOC(ctx, &second, MOST), HR_ERR_MEMORY, "host", "600000", "max_memory");
    assert_null(second);
    hr_free(ctx, first);
    assert_int_equal(hr_memory_left(ctx), 1000000);
    assert_ok(ctx, HR_ALLOC(ctx, &second, MOST));
    hr_free(ctx, second);
}

/* Caches are sized to fill a cap, but for a few pages. */
static void a_large_block_is_counted_to_within_two_pages(void **state) {
    enum { CAP = 64 << 20 };
    hr_context *ctx = *state;
    assert_ok(ctx, hr_context_set(ctx, "max_memory", "64M"));
    hr_enter(ctx);
    for (int64_t bytes = 40 << 20; bytes < 44 << 20; bytes += 300001) {
        char *block = NULL;
        assert_ok(ctx, HR_ALLOC(ctx, &block, bytes));
        assert_in_range(CAP - hr_memory_left(ctx), bytes, bytes + 2 * sysconf(_SC_PAGESIZE));
        hr_free(ctx, block);
    }
}

static void resizing_counts_the_growth_and_a_refusal_keeps_the_array(void **state) {
    hr_context *ctx = enter_with_budget(*state);
    char *text = NULL;
    assert_ok(ctx, hr_strdup(ctx, "kept", &text));
    assert_ok(ctx, HR_RESIZE(ctx, &text, MOST));
    assert_ok(ctx, HR_RESIZE(ctx, &text, MOST + MOST / 2));
    assert_fails(ctx, HR_RESIZE(ctx, &text, 2 * MOST), HR_ERR_MEMORY, "max_memory");
    assert_string_equal(text, "kept");
    hr_free(ctx, text);
}

static void nested_calls_share_a_budget_and_the_next_call_has_a_new_one(void **state) {
    hr_context *ctx = enter_with_budget(*state);
    assert_ok(ctx, hr_memory_charge(ctx, MOST));
    hr_enter(ctx);
    assert_fails(ctx, hr_leave(ctx, hr_memory_charge(ctx, MOST)), HR_ERR_MEMORY, "max_memory");
    assert_int_equal(hr_memory_left(ctx), 1000000 - MOST);
    assert_ok(ctx, hr_leave(ctx, HR_OK));
    hr_enter(ctx);
    assert_int_equal(hr_memory_left(ctx), 1000000);
}

static void without_a_cap_sizes_beyond_the_machine_are_refused(void **state) {
    double *array = NULL;
    hr_enter(*state);
    assert_fails(*state, HR_ALLOC(*state, &array, INT64_C(1) << 47), HR_ERR_MEMORY,
                 "1125899906842624");
    /* The count of bytes would wrap to 8. */
    assert_fails(*state, HR_ALLOC(*state, &array, (INT64_C(1) << 61) + 1), HR_ERR_MEMORY, "bytes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(arrays_are_aligned_zeroed_on_request_and_never_null),
        TEST(what_does_not_fit_is_refused_until_memory_is_freed),
        TEST(a_large_block_is_counted_to_within_two_pages),
        TEST(resizing_counts_the_growth_and_a_refusal_keeps_the_array),
        TEST(nested_calls_share_a_budget_and_the_next_call_has_a_new_one),
        TEST(without_a_cap_sizes_beyond_the_machine_are_refused),
    };
    return RUN_TESTS(tests);
}
