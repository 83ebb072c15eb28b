/* A saved model solves the problem it was given: its gap, recomputed in double, is within tol. */
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

static const char *const KERNELS[] = {"kernel=rbf C=4", "kernel=linear C=0.25",
                                      "kernel=poly degree=3 gamma=auto coef0=1",
                                      "kernel=sigmoid gamma=auto coef0=-0.5"};

static void solves(hr_context *ctx, sample s, const char *settings) {
    print_message("%" PRId64 " x %" PRId64 ", %s\n", s.n_rows, s.n_cols, settings);
    assert_optimal(ctx, fit(ctx, sample_dense(ctx, &s), settings), &s, NULL);
}

static void solves_with_every_kernel(hr_context *ctx, sample s) {
    for (int64_t i = 0; i < HR_COUNT_OF(KERNELS); i++) solves(ctx, s, KERNELS[i]);
}

static void two_classes(void **state) {
    solves_with_every_kernel(*state, SAMPLE(.n_rows = 300, .n_cols = 17, .n_classes = 2));
}

static void five_classes(void **state) {
    solves_with_every_kernel(*state, SAMPLE(.n_rows = 400, .n_cols = 33, .n_classes = 5));
}

static void forty_classes_of_a_few_rows(void **state) {
    solves(*state, SAMPLE(.n_rows = 200, .n_cols = 6, .n_classes = 40), "C=4");
}

static void one_large_class_beside_small_ones(void **state) {
    const sample s = SAMPLE(.n_rows = 1500, .n_cols = 8, .n_classes = 4);
    for (int64_t i = 4; i < s.n_rows; i++)
        if (s.y[i] == 3 || (s.y[i] == 0 && i > 200)) s.y[i] = 1;
    solves(*state, s, "C=2");
}

/* On each side of the sizes of warps, tiles and working sets. */
static void ragged_row_counts(void **state) {
    const int64_t counts[] = {2, 3, 31, 33, 127, 128, 129, 255, 256, 257, 513, 1023, 1024, 1025};
    for (int64_t i = 0; i < HR_COUNT_OF(counts); i++)
        solves(*state, SAMPLE(.n_rows = counts[i], .n_cols = 5, .n_classes = 2, .seed = i), "C=4");
}

static void ragged_column_counts(void **state) {
    const int64_t counts[] = {1, 2, 16, 17, 33, 64, 65, 300, 1030};
    for (int64_t i = 0; i < HR_COUNT_OF(counts); i++)
        solves_with_every_kernel(*state,
                                 SAMPLE(.n_rows = 140, .n_cols = counts[i], .n_classes = 3));
}

static void problems_of_several_working_sets(void **state) {
    solves_with_every_kernel(*state, SAMPLE(.n_rows = 2300, .n_cols = 9, .n_classes = 2));
    solves(*state, SAMPLE(.n_rows = 3400, .n_cols = 17, .n_classes = 3), "C=4");
}

/* Enough steps for shrinking to set variables aside, and for a small cache to evict rows. */
static void with_and_without_shrinking(void **state) {
    const sample s = SAMPLE(.n_rows = 2100, .n_cols = 4, .n_classes = 2);
    solves(*state, s, "C=30 gamma=2 shrinking=true");
    solves(*state, s, "C=30 gamma=2 shrinking=true cache_size=1");
    solves(*state, s, "C=30 gamma=2 shrinking=false");
}

static void every_coefficient_at_its_bound(void **state) {
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 3, .n_classes = 2);
    for (int64_t i = 0; i < s.n_rows; i++) s.y[i] = (double)(i % 2);
    solves(*state, s, "C=0.001");
}

static void polynomials_of_other_degrees(void **state) {
    const sample s = SAMPLE(.n_rows = 150, .n_cols = 7, .n_classes = 2);
    for (int degree = 0; degree <= 6; degree++)
        solves(*state, s, scratch_text("kernel=poly gamma=0.4 coef0=0.5 degree=%d", degree));
}

static void values_exact_in_half_precision(void **state) {
    solves_with_every_kernel(
        *state, SAMPLE(.n_rows = 300, .n_cols = 70, .n_classes = 3, .values = VALUES_BINARY));
    solves(*state, SAMPLE(.n_rows = 300, .n_cols = 300, .n_classes = 3, .values = VALUES_BYTES),
           "C=4");
}

static void one_inexact_value_among_exact_ones(void **state) {
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 20, .n_classes = 2, .values = VALUES_BINARY);
    /* A mislabelled last row is a support vector, and half precision would round this to 40. */
    s.y[s.n_rows - 1] = 1 - s.y[s.n_rows - 1];
    sample_row(&s, s.n_rows - 1)[s.n_cols - 1] = 40.0155;
    solves(*state, s, "kernel=linear C=0.25");
}

/* Without centring in double, float norms would keep no digit of these distances. */
static void large_column_offsets(void **state) {
    const double offsets[] = {100, 1e4, 1e9};
    for (int64_t i = 0; i < HR_COUNT_OF(offsets); i++)
        solves(*state, SAMPLE(.n_rows = 300, .n_cols = 17, .n_classes = 3, .offset = offsets[i]),
               "C=4 gamma=0.2");
}

static void values_outside_the_range_of_half_precision(void **state) {
    const double scales[] = {1e-9, 1e9};
    for (int64_t i = 0; i < HR_COUNT_OF(scales); i++) {
        const sample s = SAMPLE(.n_rows = 200, .n_cols = 17, .n_classes = 2);
        for (int64_t row = 0; row < s.n_rows; row++) sample_scale_row(&s, row, scales[i]);
        solves(*state, s, "C=4");
        solves(*state, s, "kernel=poly coef0=1");
    }
}

static void rows_of_very_different_lengths(void **state) {
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 17, .n_classes = 2);
    for (int row = 0; row < s.n_rows; row++) sample_scale_row(&s, row, ldexp(4, -(row % 24)));
    solves(*state, s, "kernel=linear");
    solves(*state, s, "gamma=0.1");
}

/* Such as a code for "missing": it must cost the other rows neither their centre nor their bits. */
static void one_far_outlier(void **state) {
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 17, .n_classes = 2);
    sample_row(&s, 150)[3] = 9999999;
    solves(*state, s, "C=4 gamma=0.2");
}

static void sparse_rows(void **state) {
    const double zeros[] = {0.5, 0.9, 0.99};
    for (int64_t i = 0; i < HR_COUNT_OF(zeros); i++) {
        const sample s = SAMPLE(.n_rows = 270, .n_cols = 300, .n_classes = 3, .zeros = zeros[i]);
        const hr_data *data = sample_csr(*state, &s);
        for (int64_t k = 0; k < HR_COUNT_OF(KERNELS); k++)
            assert_optimal(*state, fit(*state, data, KERNELS[k]), &s, NULL);
    }
}

static void row_weights(void **state) {
    solves_with_every_kernel(*state,
                             SAMPLE(.n_rows = 300, .n_cols = 9, .n_classes = 3, .weighted = true));
}

static void class_weights_multiply_row_weights(void **state) {
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 9, .n_classes = 3, .weighted = true);
    const hr_model *model = fit(*state, sample_dense(*state, &s), "C=2 class_weight=2:3,0:0.25");
    assert_optimal(*state, model, &s, (double[]){0.25, 1, 3});
}

static void balanced_weights_give_each_class_the_same_total(void **state) {
    const sample s = SAMPLE(.n_rows = 300, .n_cols = 9, .n_classes = 2);
    for (int64_t i = 0; i < s.n_rows; i++) s.y[i] = i % 6 == 1;
    const double weights[] = {300.0 / (2 * 250), 300.0 / (2 * 50)};
    const hr_model *model = fit(*state, sample_dense(*state, &s), "class_weight=balanced");
    assert_all_near(model_values(model, "report/class_weight"), weights, 2, 1e-15);
    assert_optimal(*state, model, &s, weights);
}

/* The step of two equal rows has no curvature, and dividing by it gives a NaN and no end. */
static void repeated_rows_of_opposite_label(void **state) {
    const sample s = SAMPLE(.n_rows = 150, .n_cols = 4, .n_classes = 3);
    for (int64_t i = 0; i < 30; i++) {
        for (int64_t c = 0; c < s.n_cols; c++) sample_row(&s, 120 + i)[c] = sample_row(&s, i)[c];
        s.y[120 + i] = fmod(s.y[i] + (double)(i % 3), 3);
    }
    solves(*state, s, "C=100 gamma=0.5");
}

static void all_rows_equal(void **state) {
    const sample s = SAMPLE(.n_rows = 50, .n_cols = 3, .n_classes = 2, .zeros = 1);
    solves_with_every_kernel(*state, s);
}

static void a_tighter_tolerance_is_met(void **state) {
    solves(*state, SAMPLE(.n_rows = 300, .n_cols = 9, .n_classes = 2), "tol=1e-6");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(two_classes),
        TEST(five_classes),
        TEST(forty_classes_of_a_few_rows),
        TEST(one_large_class_beside_small_ones),
        TEST(ragged_row_counts),
        TEST(ragged_column_counts),
        TEST(problems_of_several_working_sets),
        TEST(with_and_without_shrinking),
        TEST(every_coefficient_at_its_bound),
        TEST(polynomials_of_other_degrees),
        TEST(values_exact_in_half_precision),
        TEST(one_inexact_value_among_exact_ones),
        TEST(large_column_offsets),
        TEST(values_outside_the_range_of_half_precision),
        TEST(rows_of_very_different_lengths),
        TEST(one_far_outlier),
        TEST(sparse_rows),
        TEST(row_weights),
        TEST(class_weights_multiply_row_weights),
        TEST(balanced_weights_give_each_class_the_same_total),
        TEST(repeated_rows_of_opposite_label),
        TEST(all_rows_equal),
        TEST(a_tighter_tolerance_is_met),
    };
    return RUN_DEVICE_TESTS(tests);
}
