/* Data sets check what they are given, and views carry it along. */
#include "data/data.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"

enum { N_ROWS = 4, N_COLS = 2 };
static const double X[N_ROWS * N_COLS] = {0, 1, 10, 11, 20, 21, 30, 31};

static hr_data *four_rows(hr_context *ctx) {
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_dense(ctx, X, HR_F64, N_ROWS, N_COLS, N_COLS, 1, &data));
    return keep_data(data);
}

static hr_status try_dense(hr_context *ctx, const void *values, hr_dtype dtype, int64_t n_rows) {
    hr_data *data = NULL;
    const hr_status status = hr_data_from_dense(ctx, values, dtype, n_rows, 1, 1, 1, &data);
    keep_data(data);
    return status;
}

static void features_are_reals_that_exist(void **state) {
    assert_int_equal(try_dense(*state, X, HR_I32, 1), HR_ERR_ARGUMENT);
    assert_int_equal(try_dense(*state, X, HR_F64, -1), HR_ERR_ARGUMENT);
    assert_int_equal(try_dense(*state, NULL, HR_F64, 1), HR_ERR_ARGUMENT);
    assert_ok(*state, try_dense(*state, NULL, HR_F64, 0));
}

static void categories_may_be_declared_in_any_order(void **state) {
    enum { N = 7 };
    static const char *const names[N] = {"a", "b", "c", "d", "e", "f", "g"};
    static const int64_t columns[] = {4, 0, 6, 2, 0};
    hr_context *ctx = *state;
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_dense(ctx, X, HR_F64, 1, N, N, 1, &data));
    keep_data(data);
    for (int64_t i = 0; i < HR_COUNT_OF(columns); i++)
        assert_ok(ctx, hr_data_set_categories(ctx, data, columns[i], names + columns[i], 1));
    assert_int_equal(data->n_categorical, 4);
    for (int64_t c = 0; c < N; c++) {
        assert_int_equal(hr_data_column_kind(data, c),
                         c % 2 ? HR_COLUMN_NUMBER : HR_COLUMN_CATEGORY);
        if (c % 2 == 0) assert_string_equal(hr_data_category(data, c, 0), names[c]);
    }
}

static void a_stride_of_zero_repeats_a_row(void **state) {
    hr_data *data = NULL;
    assert_ok(*state, hr_data_from_dense(*state, X + 2, HR_F64, 1000, 2, 0, 1, &data));
    assert_near(hr_matrix_at(&keep_data(data)->matrix, 999, 1), 11, 0);
}

/* Two rows of five columns, with three entries. */
static hr_status try_csr(hr_context *ctx, const int32_t *indices, const int32_t *starts) {
    hr_data *data = NULL;
    const hr_status status = hr_data_from_csr(ctx, X, HR_F64, indices, starts, HR_I32, 2, 5, &data);
    assert_int_equal(keep_data(data) != NULL, status == HR_OK);
    return status;
}

static void a_broken_sparse_structure_is_refused(void **state) {
    hr_context *ctx = *state;
    const int32_t indices[] = {4, 0, 3}, starts[] = {0, 1, 3};
    assert_ok(ctx, try_csr(ctx, indices, starts));
    assert_fails(ctx, try_csr(ctx, (int32_t[]){4, 0, 5}, starts), HR_ERR_DATA, "row 1", "5");
    assert_fails(ctx, try_csr(ctx, (int32_t[]){-1, 0, 3}, starts), HR_ERR_DATA, "row 0", "-1");
    assert_fails(ctx, try_csr(ctx, (int32_t[]){4, 3, 3}, starts), HR_ERR_DATA, "row 1", "twice");
    assert_fails(ctx, try_csr(ctx, (int32_t[]){4, 0, 4}, (int32_t[]){0, 3, 3}), HR_ERR_DATA,
                 "row 0", "twice");
    assert_int_equal(try_csr(ctx, indices, (int32_t[]){0, 9, 3}), HR_ERR_DATA);
    assert_int_equal(try_csr(ctx, indices, (int32_t[]){-1, 1, 3}), HR_ERR_DATA);
}

static void targets_of_every_type_become_numbers(void **state) {
    hr_context *ctx = *state;
    const void *const targets[] = {[HR_F32] = (float[]){200, 0, 1, 7},
                                   [HR_F64] = (double[]){200, 0, 1, 7},
                                   [HR_I32] = (int32_t[]){200, 0, 1, 7},
                                   [HR_I64] = (int64_t[]){200, 0, 1, 7},
                                   [HR_U8] = (uint8_t[]){200, 0, 1, 7}};
    hr_data *data = four_rows(ctx);
    for (hr_dtype dtype = HR_F32; dtype <= HR_U8; dtype++) {
        assert_ok(ctx, hr_data_set_target(ctx, data, targets[dtype], dtype, N_ROWS, 1));
        assert_all_near(data->target.numbers, targets[HR_F64], N_ROWS, 0);
    }
}

static void labels_that_a_double_would_merge_are_refused(void **state) {
    const int64_t big = INT64_C(1) << 53;
    assert_fails(*state,
                 hr_data_set_target(*state, four_rows(*state), (int64_t[]){0, big, big + 1, 0},
                                    HR_I64, N_ROWS, 1),
                 HR_ERR_DATA, "row 2", "9007199254740993");
}

static void counts_must_match(void **state) {
    hr_context *ctx = *state;
    hr_data *data = four_rows(ctx);
    assert_fails(ctx, hr_data_set_target(ctx, data, X, HR_F64, 3, 1), HR_ERR_SHAPE, "3", "4");
    assert_fails(ctx, hr_data_set_weights(ctx, data, X, 3), HR_ERR_SHAPE, "3", "4");
    assert_fails(ctx, hr_data_set_groups(ctx, data, (int64_t[]){1}, 1), HR_ERR_SHAPE, "1", "4");
    assert_fails(ctx, hr_data_set_names(ctx, data, (const char *[]){"a"}, 1), HR_ERR_SHAPE, "1",
                 "2");
    assert_int_equal(hr_data_set_categories(ctx, data, N_COLS, (const char *[]){"a"}, 1),
                     HR_ERR_ARGUMENT);
}

static void bad_weights_are_refused_and_the_old_ones_stay(void **state) {
    hr_context *ctx = *state;
    hr_data *data = four_rows(ctx);
    assert_ok(ctx, hr_data_set_weights(ctx, data, X, N_ROWS));
    const double bad[] = {-1, NAN, INFINITY};
    for (int64_t i = 0; i < HR_COUNT_OF(bad); i++)
        assert_fails(ctx, hr_data_set_weights(ctx, data, (double[]){1, 1, bad[i], 1}, N_ROWS),
                     HR_ERR_DATA, "row 2");
    assert_fails(ctx, hr_data_set_weights(ctx, data, (double[N_ROWS]){0}, N_ROWS), HR_ERR_DATA,
                 "zero");
    assert_all_near(data->weights, X, N_ROWS, 0);
}

static void a_view_has_what_is_known_of_its_rows_and_columns(void **state) {
    hr_context *ctx = *state;
    hr_data *data = four_rows(ctx), *view = NULL;
    const char *const targets[] = {"a", "A", "b", "B", "c", "C", "d", "D"};
    assert_ok(ctx, hr_data_set_target(ctx, data, targets, HR_STRING, N_ROWS, 2));
    assert_ok(ctx, hr_data_set_weights(ctx, data, (double[]){1, 2, 3, 4}, N_ROWS));
    assert_ok(ctx, hr_data_set_groups(ctx, data, (int64_t[]){5, 6, 7, 8}, N_ROWS));
    assert_ok(ctx, hr_data_set_names(ctx, data, (const char *[]){"age", "town"}, N_COLS));
    assert_ok(ctx, hr_data_set_categories(ctx, data, 1, (const char *[]){"Ayr", "Ely"}, 2));
    assert_ok(ctx, hr_data_set_first_row(ctx, data, 100));
    assert_ok(ctx, hr_data_view(ctx, data, (int64_t[]){3, 1, 3}, 3, &view));

    assert_int_equal(hr_data_n_rows(keep_data(view)), 3);
    assert_near(hr_matrix_at(&view->matrix, 1, 1), 11, 0);
    assert_string_equal(hr_strings_at(&view->target.text, 3), "B");
    assert_all_near(view->weights, (double[]){4, 2, 4}, 3, 0);
    assert_int_equal(view->groups[1], 6);
    assert_string_equal(hr_strings_at(&view->names, 1), "town");
    assert_string_equal(hr_strings_at(&view->categorical[0].names, 1), "Ely");
    assert_string_equal(hr_data_place(view, 0).text, "row 103");
}

static void a_view_of_rows_that_do_not_exist_is_refused(void **state) {
    hr_data *view = NULL;
    for (int64_t row = -1; row <= N_ROWS; row += N_ROWS + 1)
        assert_int_equal(hr_data_view(*state, four_rows(*state), &row, 1, &view), HR_ERR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(features_are_reals_that_exist),
        TEST(categories_may_be_declared_in_any_order),
        TEST(a_stride_of_zero_repeats_a_row),
        TEST(a_broken_sparse_structure_is_refused),
        TEST(targets_of_every_type_become_numbers),
        TEST(labels_that_a_double_would_merge_are_refused),
        TEST(counts_must_match),
        TEST(bad_weights_are_refused_and_the_old_ones_stay),
        TEST(a_view_has_what_is_known_of_its_rows_and_columns),
        TEST(a_view_of_rows_that_do_not_exist_is_refused),
    };
    return RUN_TESTS(tests);
}
