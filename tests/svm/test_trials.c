/* A search's batches of SVMs, against models that are trained and asked one at a time. */
#include "core/context.h"
#include "model/trials.h"
#include "support/grid.h"
#include "support/sample.h"

#define GRID(...) NEW_GRID(5, "svm", "tol=1e-5", __VA_ARGS__)

static void a_few_classes_and_kernels(void **state) {
    const sample s = SAMPLE(.n_rows = 150, .n_cols = 5, .n_classes = 3);
    assert_all_batched(GRID(*state, sample_dense(*state, &s), "", "gamma=0.5", "kernel=poly"));
}

static void weights_and_gammas_come_from_the_training_rows(void **state) {
    const sample s = SAMPLE(.n_rows = 400, .n_cols = 9, .n_classes = 2, .weighted = true);
    assert_all_batched(GRID(*state, sample_dense(*state, &s), "", "gamma=scale", "gamma=2",
                            "class_weight=balanced", "class_order=first-seen", "precision=double"));
}

static void sparse_rows_and_chi_square(void **state) {
    const sample s = WIDE_SAMPLE(.n_rows = 200, .n_cols = 3000, .n_classes = 4);
    sample_fold_signs(&s);
    assert_all_batched(GRID(*state, sample_csr(*state, &s), "", "gamma=0.05", "gamma=0.2",
                            "kernel=exp-chi2 gamma=0.1"));
}

/* These are wide enough for either back end to keep all kernel values. */
static void wide_rows(void **state) {
    const sample s = SAMPLE(.n_rows = 600, .n_cols = 700, .n_classes = 3);
    grid *g = GRID(*state, sample_dense(*state, &s), "", "gamma=0.002", "gamma=0.01");
    g->checked_every = 2;
    assert_all_batched(g);
}

/* So many variables that a GPU, too, starts each C from the one before. */
static void many_pairs(void **state) {
    const sample s = SAMPLE(.n_rows = 1500, .n_cols = 6, .n_classes = 30);
    grid *g = GRID(*state, sample_dense(*state, &s), "", "gamma=0.5", "gamma=2");
    g->checked_every = 4;
    assert_all_batched(g);
}

static void probabilities(void **state) {
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 4, .n_classes = 3);
    assert_all_batched(GRID(*state, sample_dense(*state, &s), "probability=true", "gamma=1"));
}

static void the_other_forms(void **state) {
    const sample s = SAMPLE(.n_rows = 200, .n_cols = 4, .n_classes = 2);
    assert_all_batched(GRID(*state, sample_dense(*state, &s), "type=nu-svc gamma=2", "nu=0.7"));
    assert_all_batched(
        GRID(*state, sample_dense(*state, &s), "type=one-class", "nu=0.2", "nu=0.5"));
    sample_make_targets(&s);
    assert_all_batched(GRID(*state, sample_dense(*state, &s), "gamma=1", "type=epsilon-svr",
                            "type=epsilon-svr epsilon=0.3", "type=nu-svr"));
}

/* Scaling learned from all rows would be off by far more than AGREEMENT, through the outlier. */
static void columns_are_scaled_within_each_split(void **state) {
    const sample s = SAMPLE(.n_rows = 150, .n_cols = 4, .n_classes = 3);
    s.x[9] = 40.0;
    assert_all_batched(GRID(*state, sample_dense(*state, &s), "gamma=1", "scale=minmax",
                            "scale=none", "scale=standard"));
    sample_make_targets(&s);
    assert_all_batched(
        GRID(*state, sample_dense(*state, &s), "task=regress gamma=1", "scale=standard"));
}

static void a_memory_cap_makes_more_batches(void **state) {
    const sample s = SAMPLE(.n_rows = 3000, .n_cols = 4, .n_classes = 20);
    grid *g = GRID(*state, sample_dense(*state, &s), "", "gamma=0.5", "gamma=1", "gamma=2");
    g->checked_every = 7;
    assert_ok(*state, hr_context_set(*state, "max_memory", "24M"));
    assert_all_batched(g);
}

static void what_does_not_suit_a_batch_is_trained_alone(void **state) {
    const sample s = SAMPLE(.n_rows = 120, .n_cols = 3, .n_classes = 2);
    s.y[9] = 2.0; /* Only the first split tests this class, and so never trains on it. */
    const hr_data *data = sample_dense(*state, &s);
    grid *g = GRID(*state, data, "", "gamma=1", "max_iter=5", "type=nu-svc nu=0.9");
    assert_int_equal(run_batches(g), 3 * (N_SPLITS - 1));

    g = GRID(*state, data, "", "gamma=1", "max_iter=5", "type=nu-svc nu=0.9");
    g->checked_every = 0;
    hr_enter(*state);
    assert_ok(*state, hr_leave(*state, hr_trials_run(*state, data, &g->trials)));
    for (int i = 0; i < 9 * N_SPLITS; i++) assert_int_equal(g->n_delivered[i], 1);
    assert_true(g->n_failed >= 3 * (N_SPLITS - 1)); /* One row cannot hold that nu. */
}

static void a_value_that_is_not_finite_settles_nothing(void **state) {
    const sample s = SAMPLE(.n_rows = 60, .n_cols = 3, .n_classes = 2);
    s.x[20] = NAN;
    assert_int_equal(run_batches(GRID(*state, sample_dense(*state, &s), "", "gamma=1")), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_few_classes_and_kernels),
                                       TEST(weights_and_gammas_come_from_the_training_rows),
                                       TEST(sparse_rows_and_chi_square),
                                       TEST(wide_rows),
                                       TEST(many_pairs),
                                       TEST(probabilities),
                                       TEST(the_other_forms),
                                       TEST(columns_are_scaled_within_each_split),
                                       TEST(a_memory_cap_makes_more_batches),
                                       TEST(what_does_not_suit_a_batch_is_trained_alone),
                                       TEST(a_value_that_is_not_finite_settles_nothing)};
    return RUN_DEVICE_TESTS(tests);
}
