/* Running a grid of trials, and comparing each with a fit of its own. */
#include "support/grid.h"

#include <stdio.h>
#include <string.h>

#include "core/context.h"
#include "model/learners.h"
#include "model/trial_batches.h"
#include "support/fit.h"
#include "support/scratch.h"

enum { TEXT_BYTES = 256 };

/* Both sides stop at a tolerance that moves a value by a small part of this. */
static const double AGREEMENT = 2e-3;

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

grid *new_grid(hr_context *ctx, const hr_data *data, int64_t n_unused, const char *learner,
               const char *common, const char **axis) {
    static const double costs[] = {2.0, 0.25, 8.0};
    const int64_t n_used = hr_data_n_rows(data) - n_unused;
    grid *g = SCRATCH(grid, 1);
    *g = (grid){.ctx = ctx, .data = data, .checked_every = 1};
    int64_t n = 0;
    for (; axis[n / 3]; n++) {
        char settings[TEXT_BYTES];
        snprintf(settings, sizeof settings, "C=%g %s %s", costs[n % 3], axis[n / 3],
                 common + strspn(common, " "));
        g->candidates[n] = learner_options(ctx, learner, settings);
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
    assert_ok(ctx, hr_learner_of(ctx, g->candidates[0], &g->learner));
    g->trials = (hr_trials){.candidates = g->candidates,
                            .n_candidates = n,
                            .splits = g->splits,
                            .n_splits = N_SPLITS,
                            .task = g->learner->purpose(g->candidates[0]).task,
                            .wants_decisions = true,
                            .wants_probabilities = true,
                            .deadline = INFINITY,
                            .deliver = take,
                            .user = g};
    return g;
}

int64_t run_batches(grid *g) {
    const int64_t n_trials = g->trials.n_candidates * N_SPLITS;
    bool settled[MAX_CANDIDATES * N_SPLITS] = {0};
    hr_labels labels = {0};
    if (g->trials.task == HR_TASK_CLASSIFY)
        assert_ok(g->ctx, hr_labels_find(g->ctx, g->data, 1, &labels));
    hr_enter(g->ctx);
    const hr_status status =
        hr_trial_batches_run(g->ctx, g->learner, g->data, &labels, &g->trials, settled);
    assert_ok(g->ctx, hr_leave(g->ctx, status));
    hr_labels_clear(g->ctx, &labels);
    int64_t n_settled = 0;
    for (int64_t i = 0; i < n_trials; i++) {
        assert_int_equal(g->n_delivered[i], settled[i]);
        n_settled += settled[i];
    }
    return n_settled;
}

void assert_all_batched(grid *g) {
    assert_int_equal(run_batches(g), g->trials.n_candidates * N_SPLITS);
}
