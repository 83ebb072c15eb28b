/* Sets of named arrays keep what is put in, and refuse to give it out as something else. */
#include "core/arrays.h"
#include "support/harness.h"
#include "support/scratch.h"

static hr_arrays *new_arrays(hr_context *ctx) {
    hr_arrays *arrays = NULL;
    assert_ok(ctx, hr_arrays_new(ctx, &arrays));
    return keep_arrays(arrays);
}

static void arrays_are_found_by_name_and_in_the_order_added(void **state) {
    enum { N_ARRAYS = 100 };
    hr_context *ctx = *state;
    hr_arrays *arrays = new_arrays(ctx);
    for (int32_t i = 0; i < N_ARRAYS; i++)
        assert_ok(ctx, hr_arrays_put(ctx, arrays, scratch_text("a%d", -i), HR_I32, HR_SCALAR, &i));
    for (int32_t i = 0; i < N_ARRAYS; i++) {
        const hr_array *array = hr_arrays_find(arrays, scratch_text("a%d", -i));
        assert_ptr_equal(array, hr_arrays_at(arrays, i));
        assert_int_equal(array->n_values, 1);
        assert_int_equal(*(const int32_t *)array->values, i);
    }
    assert_null(hr_arrays_find(arrays, "a"));
    assert_null(hr_arrays_at(arrays, -1));
    assert_null(hr_arrays_at(arrays, N_ARRAYS));
}

static void a_needed_array_must_have_its_type_and_shape(void **state) {
    hr_context *ctx = *state;
    hr_arrays *arrays = new_arrays(ctx);
    const double values[] = {1, 2, 3, 4, 5, 6};
    const double *got = NULL;
    assert_ok(ctx, hr_arrays_put(ctx, arrays, "w", HR_F64, HR_MATRIX(2, 3), values));
    assert_ok(ctx, hr_arrays_need(ctx, arrays, "w", HR_F64, HR_MATRIX(HR_ANY_SIZE, 3), &got));
    assert_memory_equal(got, values, sizeof values);

    assert_fails(ctx, hr_arrays_need(ctx, arrays, "b", HR_F64, HR_SCALAR, &got), HR_ERR_MODEL,
                 "'b'", "missing");
    assert_fails(ctx, hr_arrays_need(ctx, arrays, "w", HR_I64, HR_MATRIX(2, 3), &got), HR_ERR_MODEL,
                 "type");
    assert_fails(ctx, hr_arrays_need(ctx, arrays, "w", HR_F64, HR_MATRIX(3, 2), &got), HR_ERR_MODEL,
                 "shape");
    assert_fails(ctx, hr_arrays_need(ctx, arrays, "w", HR_F64, HR_VECTOR(2), &got), HR_ERR_MODEL,
                 "shape");
}

static void an_array_may_be_empty_but_not_absurdly_large(void **state) {
    hr_context *ctx = *state;
    hr_arrays *arrays = new_arrays(ctx);
    const int64_t huge = INT64_C(1) << 32;
    void *values = NULL;
    assert_ok(ctx, hr_arrays_put(ctx, arrays, "none", HR_F32, HR_MATRIX(0, 5), NULL));
    assert_int_equal(hr_arrays_find(arrays, "none")->n_values, 0);
    assert_fails(ctx, hr_arrays_add(ctx, arrays, "all", HR_U8, HR_MATRIX(huge, huge), &values),
                 HR_ERR_MEMORY, "bytes");
    assert_null(hr_arrays_find(arrays, "all"));
}

static void text_comes_back_as_its_strings(void **state) {
    hr_context *ctx = *state;
    hr_arrays *arrays = new_arrays(ctx);
    static const char packed[] = "cat\0\0dog";
    assert_ok(ctx, hr_arrays_put(ctx, arrays, "names", HR_U8, HR_VECTOR(sizeof packed), packed));
    hr_strings list = {0};
    assert_ok(ctx, hr_arrays_need_strings(ctx, arrays, "names", &list));
    assert_int_equal(list.n, 3);
    assert_string_equal(hr_strings_at(&list, 1), "");
    assert_string_equal(hr_strings_at(&list, 2), "dog");
    assert_ok(ctx, hr_arrays_put_strings(ctx, arrays, "again", &list));
    hr_strings_clear(&list);
    assert_memory_equal(hr_arrays_find(arrays, "again")->values, packed, sizeof packed);
}

static void text_without_its_last_zero_is_refused(void **state) {
    hr_context *ctx = *state;
    hr_arrays *arrays = new_arrays(ctx);
    const char *text = NULL;
    assert_ok(ctx, hr_arrays_put(ctx, arrays, "cut", HR_U8, HR_VECTOR(3), "cat"));
    assert_ok(ctx, hr_arrays_put(ctx, arrays, "empty", HR_U8, HR_VECTOR(0), NULL));
    assert_fails(ctx, hr_arrays_need_text(ctx, arrays, "cut", &text), HR_ERR_MODEL, "text");
    assert_fails(ctx, hr_arrays_need_text(ctx, arrays, "empty", &text), HR_ERR_MODEL, "text");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(arrays_are_found_by_name_and_in_the_order_added),
        TEST(a_needed_array_must_have_its_type_and_shape),
        TEST(an_array_may_be_empty_but_not_absurdly_large),
        TEST(text_comes_back_as_its_strings),
        TEST(text_without_its_last_zero_is_refused),
    };
    return RUN_TESTS(tests);
}
