/* A search's batches of SVMs, against models that are trained and asked one at a time. */
#include <stdio.h>
#include <string.h>

#include "core/context.h"
#include "model/trial_batches.h"
#include "model/trials.h"
#include "support/fit.h"
#include "support/harness.h"
#include "support/sample.h"
#include "support/scratch.h"
#include "svm/svm.h"

enum { N_SPLITS = 3, MAX_CANDIDATES = 64, TEXT_BYTES = 256 };

/* Both sides stop at a gap of 1e-5, which moves a value by some ten times as much. */
static const double AGREEMENT = 2e-3;

typedef struct grid {
    hr_context *ctx;
    const hr_data *data;
    const hr_options *candidates[MAX_CANDIDATES];
    hr_row_split splits[N_SPLITS];
    hr_trials trials;
    int n_delivered[MAX_CANDIDATES * N_SPLITS];
    int n_failed;
    int64_t checked_every; /* Of the trials, to compare with a separate fit. */
} grid;

static hr_data *view_of(const grid *g, const int64_t *rows, int64_t n_rows) {
    hr_data *view = NULL;
    assert_ok(g->ctx, hr_data_view(g->ctx, g->data, rows, n_rows, &view));
    return keep_data(view);
}

/* A value near 0 may fall on either side, and so turn a vote and add 1 to a class's score. */
static void assert_mostly_near(const double *got, const double *want, int64_t n_rows,
                               int64_t width) {
    int64_t n_apart = 0;
    for (int64_t i = 0; i < n_rows * width; i++) n_apart += !(fabs(got[i] - want[i]) <= AGREEMENT);
    assert_in_range(n_apart, 0, width > 2 ? 2 + n_rows * width / 500 : 0);
}

static void compare(const grid *g, const hr_trial *trial) {
    const hr_row_split *split = &g->splits[trial->split];
    const hr_data *test = view_of(g, split->test, split->n_test);
    const hr_model *model = fit_options(g->ctx, view_of(g, split->train, split->n_train),
                                        g->candidates[trial->candidate]);
    const double *predictions = predict(g->ctx, model, test);
    if (g->trials.task == HR_TASK_REGRESS) {
        assert_all_near(trial->predictions, predictions, split->n_test, AGREEMENT);
        return;
    }
    int64_t n_others = 0;
    for (int64_t i = 0; i < split->n_test; i++) n_others += trial->predictions[i] != predictions[i];
    assert_in_range(n_others, 0, 1 + split->n_test / 500);
    assert_mostly_near(trial->decisions, decide(g->ctx, model, test), split->n_test,
                       hr_model_n_decisions(model));
    assert_int_equal(trial->probabilities != NULL, hr_model_n_probabilities(model) > 0);
    if (trial->probabilities && g->trials.task == HR_TASK_CLASSIFY)
        assert_all_near(trial->probabilities, predict_proba(g->ctx, model, test),
                        split->n_test * hr_model_n_probabilities(model), 5 * AGREEMENT);
}

static hr_status take(void *user, const hr_trial *trial) {
    grid *g = user;
    const int64_t index = trial->candidate * N_SPLITS + trial->split;
    g->n_delivered[index]++;
    g->n_failed += trial->status != HR_OK;
    if (g->checked_every > 0 && index % g->checked_every == 0) compare(g, trial);
    return HR_OK;
}

/* Every setting of `axis` with three values of C, which are out of order. Splits leave the last
 * rows unused, and list the others backwards. */
#define GRID(ctx, data, common, ...)                                                               \
    new_grid(ctx, data, common, (const char *[]){__VA_ARGS__, NULL})
static grid *new_grid(hr_context *ctx, const hr_data *data, const char *common, const char **axis) {
    static const double costs[] = {2.0, 0.25, 8.0};
    const int64_t n_used = hr_data_n_rows(data) - 5;
    grid *g = SCRATCH(grid, 1);
    *g = (grid){.ctx = ctx, .data = data, .checked_every = 1};
    int64_t n = 0;
    for (; axis[n / 3]; n++) {
        char settings[TEXT_BYTES];
        snprintf(settings, sizeof settings, "tol=1e-5 C=%g %s%s%s", costs[n % 3], common,
                 *common ? " " : "", axis[n / 3]);
        g->candidates[n] = svm_options(ctx, settings);
    }
    for (int s = 0; s < N_SPLITS; s++) {
        int64_t *train = SCRATCH(int64_t, n_used);
        int64_t *test = SCRATCH(int64_t, n_used);
        hr_row_split *split = &g->splits[s];
        *split = (hr_row_split){.train = train, .test = test};
        for (int64_t row = n_used - 1; row >= 0; row--)
            if (row % N_SPLITS == s) test[split->n_test++] = row;
            else train[split->n_train++] = row;
    }
    g->trials = (hr_trials){.candidates = g->candidates,
                            .n_candidates = n,
                            .splits = g->splits,
                            .n_splits = N_SPLITS,
                            .task = hr_svm_learner.purpose(g->candidates[0]).task,
                            .wants_decisions = true,
                            .wants_probabilities = true,
                            .deadline = INFINITY,
                            .deliver = take,
                            .user = g};
    return g;
}

/* Returns how many trials the batches settled. */
static int64_t run_batches(grid *g) {
    const int64_t n_trials = g->trials.n_candidates * N_SPLITS;
    bool settled[MAX_CANDIDATES * N_SPLITS] = {0};
    hr_labels labels = {0};
    if (g->trials.task == HR_TASK_CLASSIFY)
        assert_ok(g->ctx, hr_labels_find(g->ctx, g->data, 1, &labels));
    hr_enter(g->ctx);
    const hr_status status =
        hr_trial_batches_run(g->ctx, &hr_svm_learner, g->data, &labels, &g->trials, settled);
    assert_ok(g->ctx, hr_leave(g->ctx, status));
    hr_labels_clear(g->ctx, &labels);
    int64_t n_settled = 0;
    for (int64_t i = 0; i < n_trials; i++) {
        assert_int_equal(g->n_delivered[i], settled[i]);
        n_settled += settled[i];
    }
    return n_settled;
}

static void assert_all_batched(grid *g) {
    assert_int_equal(run_batches(g), g->trials.n_candidates * N_SPLITS);
}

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
