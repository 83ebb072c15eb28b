/* The same rows give the same answers however they lie in memory. */
#include <string.h>

#include "support/fit.h"
#include "support/harness.h"
#include "support/random.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

enum { N_ROWS = 270, N_COLS = 19, N_VALUES = N_ROWS * N_COLS, N_PAIRS = 3 };

static const char *const SETTINGS[] = {TIGHT " gamma=0.3", TIGHT " kernel=poly gamma=0.1 coef0=1"};

static sample rows_exact_in_float(void) {
    return SAMPLE(.n_rows = N_ROWS, .n_cols = N_COLS, .n_classes = 3, .values = VALUES_FLOAT,
                  .zeros = 0.4, .weighted = true);
}

/* Training on `data`, and predicting it, are within `tol` of doing so on the plain array. */
static void assert_same_answers(hr_context *ctx, const sample *s, const hr_data *data, double tol) {
    const hr_data *plain = sample_dense(ctx, s);
    for (int64_t i = 0; i < HR_COUNT_OF(SETTINGS); i++) {
        const hr_model *want = fit(ctx, plain, SETTINGS[i]);
        const hr_model *got = fit(ctx, data, SETTINGS[i]);
        assert_optimal(ctx, got, s, NULL);
        assert_same_decisions(ctx, got, want, plain, tol);
        assert_all_near(decide(ctx, want, data), decide(ctx, want, plain), s->n_rows * N_PAIRS,
                        tol);
    }
    /* The default gamma is a sum over the layout, in an order of its own. */
    const double *gamma = model_values(fit(ctx, plain, ""), "learner/gamma");
    assert_all_near(model_values(fit(ctx, data, ""), "learner/gamma"), gamma, 1, 1e-12 * *gamma);
}

/* Element (0, 0) of a copy with these strides. Every gap is a NaN, which training would refuse. */
static const void *strided_copy(const sample *s, hr_dtype dtype, int64_t row_stride,
                                int64_t col_stride) {
    const int64_t row_span = (s->n_rows - 1) * row_stride, col_span = (s->n_cols - 1) * col_stride;
    const int64_t origin = -hr_min(row_span, 0) - hr_min(col_span, 0);
    const int64_t n_values = origin + hr_max(row_span, 0) + hr_max(col_span, 0) + 1;
    const int64_t size = hr_dtype_size(dtype);
    void *values = memset(scratch(n_values, size), 0xff, n_values * size);
    for (int64_t i = 0; i < s->n_rows; i++) {
        const int64_t first = origin + i * row_stride;
        for (int64_t c = 0; c < s->n_cols; c++)
            hr_set_real(values, dtype, first + c * col_stride, sample_row(s, i)[c]);
    }
    return (char *)values + origin * size;
}

static void either_precision_with_any_strides(void **state) {
    hr_context *ctx = *state;
    const sample s = rows_exact_in_float();
    const int64_t strides[][2] = {
        {N_COLS, 1}, {1, N_ROWS}, {2 * N_COLS + 1, 1}, {3 * N_COLS, 2}, {-N_COLS, -1}};
    for (hr_dtype dtype = HR_F32; dtype <= HR_F64; dtype++) {
        for (int64_t i = 0; i < HR_COUNT_OF(strides); i++) {
            const void *values = strided_copy(&s, dtype, strides[i][0], strides[i][1]);
            hr_data *data = NULL;
            assert_ok(ctx, hr_data_from_dense(ctx, values, dtype, N_ROWS, N_COLS, strides[i][0],
                                              strides[i][1], &data));
            assert_same_answers(ctx, &s, sample_label(ctx, &s, data), 0);
        }
    }
}

static void columns_of_mixed_precision(void **state) {
    hr_context *ctx = *state;
    const sample s = rows_exact_in_float();
    const float *by_column = strided_copy(&s, HR_F32, 1, N_ROWS);
    hr_column columns[N_COLS];
    for (int64_t c = 0; c < N_COLS; c++)
        columns[c] = c % 2 ? (hr_column){s.x + c, N_COLS, HR_F64}
                           : (hr_column){by_column + c * N_ROWS, 1, HR_F32};
    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_columns(ctx, columns, N_ROWS, N_COLS, &data));
    assert_same_answers(ctx, &s, sample_label(ctx, &s, data), 0);
}

/* Sparse rows may be centred otherwise and summed in another order, so they agree less closely. */
static void sparse_rows(void **state) {
    const sample s = rows_exact_in_float();
    assert_same_answers(*state, &s, sample_csr(*state, &s), TIGHT_AGREEMENT);
}

static void sparse_rows_unsorted_and_with_stored_zeros_are_left_unchanged(void **state) {
    hr_context *ctx = *state;
    const sample s = rows_exact_in_float();
    const float *backwards = (const float *)strided_copy(&s, HR_F32, N_COLS, -1) - (N_COLS - 1);
    int64_t *indices = SCRATCH(int64_t, N_VALUES);
    int64_t starts[N_ROWS + 1];
    for (int64_t e = 0; e < N_VALUES; e++) indices[e] = N_COLS - 1 - e % N_COLS;
    for (int64_t i = 0; i <= N_ROWS; i++) starts[i] = i * N_COLS;

    hr_data *data = NULL;
    assert_ok(ctx, hr_data_from_csr(ctx, backwards, HR_F32, indices, starts, HR_I64, N_ROWS, N_COLS,
                                    &data));
    assert_same_answers(ctx, &s, sample_label(ctx, &s, data), TIGHT_AGREEMENT);
    for (int64_t e = 0; e < N_VALUES; e++) {
        assert_int_equal(indices[e], N_COLS - 1 - e % N_COLS);
        assert_near(backwards[e], sample_row(&s, e / N_COLS)[indices[e]], 0);
    }
}

static hr_data *view_of(hr_context *ctx, const hr_data *data, const int64_t *rows, int64_t n_rows) {
    hr_data *view = NULL;
    assert_ok(ctx, hr_data_view(ctx, data, rows, n_rows, &view));
    return keep_data(view);
}

static void views_with_repeats_and_views_of_views(void **state) {
    enum { N_OUTER = 200, N_INNER = 130 };
    hr_context *ctx = *state;
    const sample s = rows_exact_in_float();
    int64_t outer[N_OUTER], inner[N_INNER];
    uint64_t seed = 1;
    for (int64_t i = 0; i < N_OUTER; i++) outer[i] = random_below(&seed, N_ROWS);
    for (int64_t i = 0; i < N_INNER; i++) inner[i] = random_below(&seed, N_OUTER);
    const sample once = sample_take(&s, outer, N_OUTER);
    const sample twice = sample_take(&once, inner, N_INNER);

    const hr_data *view = view_of(ctx, sample_dense(ctx, &s), outer, N_OUTER);
    assert_same_answers(ctx, &once, view, 0);
    assert_same_answers(ctx, &twice, view_of(ctx, view, inner, N_INNER), 0);
    assert_same_answers(ctx, &once, view_of(ctx, sample_csr(ctx, &s), outer, N_OUTER),
                        TIGHT_AGREEMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(either_precision_with_any_strides),
        TEST(columns_of_mixed_precision),
        TEST(sparse_rows),
        TEST(sparse_rows_unsorted_and_with_stored_zeros_are_left_unchanged),
        TEST(views_with_repeats_and_views_of_views),
    };
    return RUN_DEVICE_TESTS(tests);
}
