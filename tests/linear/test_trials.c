/* A search's batches of linear models, against models that are trained and asked one at a time. */
#include "support/grid.h"
#include "support/sample.h"

/* Weights are off by about the root of the gap. */
#define GRID(...) NEW_GRID(0, "linear", "tol=1e-10 precision=double", __VA_ARGS__)

static void every_way_with_several_classes(void **state) {
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 5, .n_classes = 4, .weighted = true);
    assert_all_batched(GRID(*state, sample_dense(*state, &s), "loss=logistic", "multi_class=ovr",
                            "multi_class=ovo", "multi_class=multinomial penalize_intercept=false"));
}

static void every_solver_and_kink(void **state) {
    const sample s = SAMPLE(.n_rows = 150, .n_cols = 4, .n_classes = 2);
    assert_all_batched(GRID(*state, sample_dense(*state, &s), "", "loss=hinge", "penalty=l1",
                            "solver=bb", "solver=accelerated", "fit_intercept=false",
                            "loss=logistic multi_class=multinomial", "class_order=first-seen"));
}

static void sparse_rows(void **state) {
    const sample s = WIDE_SAMPLE(.n_rows = 150, .n_cols = 2000, .n_classes = 3);
    assert_all_batched(GRID(*state, sample_csr(*state, &s), "", "loss=squared-hinge"));
}

static void regression_with_and_without_scaling(void **state) {
    const sample s = SAMPLE(.n_rows = 150, .n_cols = 4, .n_classes = 2);
    sample_make_targets(&s);
    assert_all_batched(GRID(*state, sample_dense(*state, &s), "loss=squared-epsilon-insensitive",
                            "epsilon=0.1", "scale=standard"));
}

static void what_does_not_suit_a_batch_is_left(void **state) {
    const sample s = SAMPLE(.n_rows = 120, .n_cols = 3, .n_classes = 2);
    assert_int_equal(run_batches(GRID(*state, sample_dense(*state, &s), "", "max_iter=5",
                                      "class_weight=balanced", "standardize=true")),
                     0);
    s.y[9] = 2.0; /* Only the first split tests this class, and so never trains on it. */
    assert_int_equal(run_batches(GRID(*state, sample_dense(*state, &s), "", "penalty=l2")),
                     3 * (N_SPLITS - 1));
    s.x[20] = NAN;
    assert_int_equal(run_batches(GRID(*state, sample_dense(*state, &s), "", "penalty=l2")), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_way_with_several_classes), TEST(every_solver_and_kink), TEST(sparse_rows),
        TEST(regression_with_and_without_scaling), TEST(what_does_not_suit_a_batch_is_left)};
    return RUN_DEVICE_TESTS(tests);
}
