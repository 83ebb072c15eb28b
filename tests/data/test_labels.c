/* The classes of a target are found in ascending order, and a label among them. */
#include <stdlib.h>

#include "data/labels.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/sample.h"
#include "support/scratch.h"

typedef struct found {
    hr_classes classes;
    int32_t *row_class;
} found;

static void release_found(void *object) {
    found *f = object;
    hr_classes_clear(&f->classes);
    free(f->row_class);
}

static const found *find_classes(hr_context *ctx, const hr_data *data) {
    found *f = keep(SCRATCH(found, 1), release_found);
    assert_ok(ctx, hr_classes_find(ctx, data, &f->classes, &f->row_class));
    return f;
}

static hr_status try_find(hr_context *ctx, const hr_data *data) {
    found *f = keep(SCRATCH(found, 1), release_found);
    return hr_classes_find(ctx, data, &f->classes, &f->row_class);
}

static hr_data *featureless(hr_context *ctx, int64_t n_rows) {
    return sample_dense(ctx, &(sample){.n_rows = n_rows});
}

static hr_data *labelled(hr_context *ctx, const void *labels, hr_dtype dtype, int64_t n_rows) {
    hr_data *data = featureless(ctx, n_rows);
    assert_ok(ctx, hr_data_set_target(ctx, data, labels, dtype, n_rows, 1));
    return data;
}

static void numbers_sort_and_match_by_value_and_keep_their_first_spelling(void **state) {
    const found *f = find_classes(*state, data_from_text(*state, "10\n+9\n-0\n9.0\n0\n"));
    assert_int_equal(f->classes.names.n, 3);
    assert_all_near(f->classes.values, (double[]){0, 9, 10}, 3, 0);
    assert_memory_equal(f->row_class, ((int32_t[]){2, 1, 0, 1, 0}), 5 * sizeof(int32_t));
    assert_string_equal(hr_strings_at(&f->classes.names, 1), "+9");
    assert_int_equal(hr_classes_index(&f->classes, "1e1"), 2);
    const char *const strangers[] = {"5", "11", "nan", "ten", ""};
    for (int64_t i = 0; i < HR_COUNT_OF(strangers); i++)
        assert_int_equal(hr_classes_index(&f->classes, strangers[i]), HR_NO_CLASS);
}

static void strings_sort_and_match_by_their_bytes(void **state) {
    const char *const labels[] = {"\xc3\xa9", "a", "Z", "9", "10", ""};
    const found *f = find_classes(*state, labelled(*state, labels, HR_STRING, 6));
    assert_null(f->classes.values);
    for (int i = 0; i < 6; i++) {
        assert_int_equal(f->row_class[i], 5 - i);
        assert_int_equal(hr_classes_index(&f->classes, labels[i]), 5 - i);
    }
    assert_int_equal(hr_classes_index(&f->classes, "9.0"), HR_NO_CLASS);
}

static void many_classes_in_any_order(void **state) {
    enum { N_ROWS = 20000 };
    double *labels = SCRATCH(double, N_ROWS);
    uint64_t seed = 0;
    for (int i = 0; i < N_ROWS; i++) labels[i] = (double)(random_below(&seed, 5000) - 2500);
    const found *f = find_classes(*state, labelled(*state, labels, HR_F64, N_ROWS));
    for (int i = 0; i < N_ROWS; i++) assert_near(f->classes.values[f->row_class[i]], labels[i], 0);
    for (int64_t c = 1; c < f->classes.names.n; c++)
        assert_true(f->classes.values[c - 1] < f->classes.values[c]);
}

static void a_target_that_is_not_one_column_of_classes_is_refused(void **state) {
    hr_context *ctx = *state;
    hr_data *data = featureless(ctx, 1);
    assert_fails(ctx, try_find(ctx, data), HR_ERR_DATA, "no labels");
    assert_ok(ctx, hr_data_set_target(ctx, data, (double[]){0, 1}, HR_F64, 1, 2));
    assert_fails(ctx, try_find(ctx, data), HR_ERR_SHAPE, "2 columns");
    assert_fails(ctx, try_find(ctx, labelled(ctx, (double[]){0, INFINITY}, HR_F64, 2)), HR_ERR_DATA,
                 "row 1", "infinite");
    assert_fails(ctx, try_find(ctx, data_from_text(ctx, "1\n# note\n2.5\n")), HR_ERR_DATA, "line 3",
                 "2.5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(numbers_sort_and_match_by_value_and_keep_their_first_spelling),
        TEST(strings_sort_and_match_by_their_bytes),
        TEST(many_classes_in_any_order),
        TEST(a_target_that_is_not_one_column_of_classes_is_refused),
    };
    return RUN_TESTS(tests);
}
