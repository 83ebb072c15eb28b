/* Whole fits down each path of the CPU back end, on each instruction set that this machine has. */
#include <stdlib.h>

#include "backend/cpu/isa.h"
#include "core/worker.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/svm_oracle.h"

static void force(const char *key) { assert_int_equal(setenv("HEDGEROW_CPU", key, 1), 0); }

static void assert_optimal_everywhere(hr_context *ctx, sample s, const char *settings) {
    const hr_data *data = sample_dense(ctx, &s);
    const hr_model *first = NULL;
    for (int rank = 0; hr_isa_available(rank); rank++) {
        force(hr_isa_available(rank)->key);
        assert_string_equal(hr_cpu_vector_name(), hr_isa_available(rank)->name);
        const hr_model *model = fit(ctx, data, scratch_text("%s %s", TIGHT, settings));
        assert_optimal(ctx, model, &s, NULL);
        /* The first model keeps the layout of the first instruction set, which fits no other. */
        if (!first) first = model;
        assert_same_decisions(ctx, first, model, data, TIGHT_AGREEMENT);
    }
}

static void dense_rows_that_shrink(void **state) {
    assert_optimal_everywhere(*state, SAMPLE(.n_rows = 2000, .n_cols = 5, .n_classes = 2), "C=4");
}

static void dense_rows_of_mostly_zeros(void **state) {
    const sample s = SAMPLE(.n_rows = 1000, .n_cols = 60, .n_classes = 3, .zeros = 0.9);
    assert_optimal_everywhere(*state, s, "");
}

static void sparse_rows(void **state) {
    const sample s = SAMPLE(.n_rows = 700, .n_cols = 200, .n_classes = 3, .zeros = 0.9);
    assert_optimal_everywhere(*state, s, "layout=sertilp");
}

static void chi_square_rows(void **state) {
    const sample s = SAMPLE(.n_rows = 700, .n_cols = 30, .n_classes = 2);
    sample_fold_signs(&s);
    assert_optimal_everywhere(*state, s, "kernel=exp-chi2");
}

static void rows_in_double(void **state) {
    const sample s = SAMPLE(.n_rows = 700, .n_cols = 9, .n_classes = 3);
    assert_optimal_everywhere(*state, s, "precision=double");
}

static void rows_wide_enough_to_cache(void **state) {
    assert_optimal_everywhere(*state, SAMPLE(.n_rows = 700, .n_cols = 170, .n_classes = 2), "");
}

/* The caches hold a few lines, under a working set's worth, more than that, and every line. */
static void assert_no_cache_changes_a_bit(hr_context *ctx, const hr_data *data) {
    assert_ok(ctx, hr_context_set(ctx, "threads", "1"));
    const hr_model *want = fit(ctx, data, "C=10 cache_size=200");
    assert_same_file(ctx, fit(ctx, data, "C=10 cache_size=0.02"), want);
    assert_same_file(ctx, fit(ctx, data, "C=10 cache_size=1"), want);
    assert_ok(ctx, hr_context_set(ctx, "threads", "3"));
    assert_same_file(ctx, fit(ctx, data, "C=10 cache_size=1.2"), want);
}

static void no_size_of_cache_changes_a_bit(void **state) {
    const sample s = SAMPLE(.n_rows = 1500, .n_cols = 170, .n_classes = 2);
    assert_no_cache_changes_a_bit(*state, sample_dense(*state, &s));
}

/* Here the number of threads also sets the length of a block. */
static void no_size_of_cache_changes_a_bit_of_sparse_rows(void **state) {
    const sample s = SAMPLE(.n_rows = 1500, .n_cols = 3000, .n_classes = 2, .zeros = 0.985);
    assert_no_cache_changes_a_bit(*state, sample_csr(*state, &s));
}

/* Costly values that many pairs need are computed once, if the caches' budget holds them all. */
static void a_shared_table_changes_no_bit(void **state) {
    const sample s = SAMPLE(.n_rows = 900, .n_cols = 500, .n_classes = 3);
    const hr_data *data = sample_dense(*state, &s);
    assert_same_file(*state, fit(*state, data, "cache_size=200"),
                     fit(*state, data, "cache_size=0.02"));
}

static void an_unknown_instruction_set_is_an_error(void **state) {
    const sample s = SAMPLE(.n_rows = 20, .n_cols = 2, .n_classes = 2);
    force("avx9");
    assert_fails(*state, try_fit(*state, sample_dense(*state, &s), ""), HR_ERR_OPTION,
                 "HEDGEROW_CPU", "avx9");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(no_size_of_cache_changes_a_bit),
        TEST(no_size_of_cache_changes_a_bit_of_sparse_rows),
        TEST(a_shared_table_changes_no_bit),
        TEST(dense_rows_that_shrink),
        TEST(dense_rows_of_mostly_zeros),
        TEST(sparse_rows),
        TEST(chi_square_rows),
        TEST(rows_in_double),
        TEST(rows_wide_enough_to_cache),
        TEST(an_unknown_instruction_set_is_an_error),
    };
    return RUN_TESTS(tests);
}
