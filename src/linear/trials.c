/* The trials of a search as batches. Candidates that differ only in C are a ladder, and a ladder is
 * one batch, on one copy of the rows: it has lanes for every split, and is solved for each C in
 * rising order, from the weights before. */
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "linear/model.h"
#include "linear/solve.h"

enum { NO_FOLD = UINT8_MAX };

typedef struct search {
    hr_context *ctx;
    const hr_training *training;
    const hr_trials *trials;
    int64_t *candidates; /* Those that suit a batch, ladder by ladder. */
    int64_t n_candidates;

    /* The splits that suit it. Each is a fold, of the rows that it does not train on. */
    int64_t splits[NO_FOLD];
    int64_t n_folds;
    uint8_t *row_fold;
} search;

/* ---- What suits a batch ---- */

/* The lanes of a batch share one objective, so it may not depend on which rows train. Two kinds of
 * answer depend on the solver's path: that at max_iter, and that of hinges among several classes,
 * many of which can have all but the same score. */
static bool candidate_suits(const hr_training *training, const hr_options *options) {
    const hr_linear_kind kind = hr_linear_kind_of(options);
    if (kind == HR_HINGE && training->classes && training->classes->names.n > 2) return false;
    const hr_option_value *values = options->values;
    return kind != HR_ONE_CLASS_LOSS && values[HR_LINEAR_CLASS_WEIGHT].word != HR_LINEAR_BALANCED &&
           values[HR_LINEAR_ALPHAS].word == HR_LINEAR_NONE &&
           values[HR_LINEAR_STANDARDIZE].number == 0.0 && values[HR_LINEAR_MAX_ITER].number < 0;
}

static int compare_ladders(const hr_options *a, const hr_options *b) {
    for (int i = 0; i < HR_LINEAR_N_OPTIONS; i++) {
        const int order = i == HR_LINEAR_C ? 0 : strcmp(a->values[i].text, b->values[i].text);
        if (order != 0) return order;
    }
    return 0;
}

static int compare_candidates(const void *left, const void *right, void *candidates) {
    const hr_options *a = ((const hr_options **)candidates)[*(const int64_t *)left];
    const hr_options *b = ((const hr_options **)candidates)[*(const int64_t *)right];
    const double difference = a->values[HR_LINEAR_C].number - b->values[HR_LINEAR_C].number;
    const int order = compare_ladders(a, b);
    return order != 0 ? order : (difference > 0.0) - (difference < 0.0);
}

/* Marks the rows and the classes that a split trains on. Returns whether it has every class, and no
 * row twice. */
static bool mark_training(const hr_training *training, const hr_row_split *split, int64_t n_classes,
                          bool *trains, bool *has_class) {
    int64_t n_found = 0;
    for (int64_t i = 0; i < split->n_train; i++) {
        const int64_t row = split->train[i];
        const int64_t c = training->classes ? training->row_class[row] : 0;
        if (trains[row]) return false;
        trains[row] = true;
        if (hr_row_weight(training->data, row) == 0.0) continue;
        n_found += !has_class[c];
        has_class[c] = true;
    }
    return n_found == n_classes;
}

/* A lane pays for every row, so a split must train on most. No row can be in two folds. */
static hr_status add_fold(search *self, int64_t split) {
    const hr_training *training = self->training;
    const hr_row_split *rows = &self->trials->splits[split];
    const int64_t n_rows = training->data->matrix.n_rows;
    const int64_t n_classes = training->classes ? training->classes->names.n : 1;
    if (self->n_folds == NO_FOLD || rows->n_train < n_rows / 2) return HR_OK;
    bool *trains = NULL;
    HR_CHECK(HR_ALLOC_ZERO(self->ctx, &trains, n_rows + n_classes));
    bool suits = mark_training(training, rows, n_classes, trains, trains + n_rows);
    for (int64_t row = 0; suits && row < n_rows; row++)
        suits = trains[row] || self->row_fold[row] == NO_FOLD;
    for (int64_t row = 0; suits && row < n_rows; row++)
        if (!trains[row]) self->row_fold[row] = (uint8_t)self->n_folds;
    if (suits) self->splits[self->n_folds++] = split;
    hr_free(self->ctx, trains);
    return HR_OK;
}

/* ---- A ladder ---- */

typedef struct ladder {
    const search *search;
    hr_linear_setup setup;
    hr_linear_batch batch;
    uint8_t *folds;  /* For each row of the design. */
    double *weights; /* Of all lanes. */
    double *coef;    /* Of one fold, with its intercepts after them. */
} ladder;

static hr_status ask(hr_context *ctx, const hr_linear_model *model, hr_prediction question,
                     int64_t width, const double **answers) {
    HR_CHECK(hr_alloc(ctx, hr_product(question.data->matrix.n_rows, width), sizeof(double), false,
                      &question.out));
    *answers = question.out;
    return hr_linear_predict(ctx, model, &question);
}

static hr_status answer(const search *self, hr_linear_model model, hr_trial *trial) {
    hr_context *ctx = self->ctx;
    const hr_training *training = self->training;
    const hr_trials *trials = self->trials;
    const hr_row_split *split = &trials->splits[trial->split];
    hr_status status = HR_OK;
    hr_data *test = NULL;
    hr_options *options = NULL;
    hr_arrays *arrays = NULL;
    HR_TRY(hr_data_view(ctx, training->data, split->test, split->n_test, &test));
    HR_TRY(hr_options_copy(ctx, trials->candidates[trial->candidate], &options));
    HR_TRY(hr_options_set(ctx, options, "decision_function_shape", "ovr"));
    HR_TRY(hr_arrays_new(ctx, &arrays));
    if (training->classes) {
        HR_TRY(hr_class_order_store(ctx, hr_linear_purpose(options).class_order, training->data,
                                    split, training->classes, training->row_class, arrays));
        HR_TRY(hr_class_order_open(ctx, arrays, model.n_classes, &model.class_order));
    }
    hr_prediction question = {.options = options, .data = test, .wanted = HR_WANT_PREDICTIONS};
    HR_TRY(ask(ctx, &model, question, 1, &trial->predictions));
    question.wanted = HR_WANT_DECISIONS;
    if (training->classes && trials->wants_decisions)
        HR_TRY(ask(ctx, &model, question, hr_decision_width(model.n_classes), &trial->decisions));
    question.wanted = HR_WANT_PROBABILITIES;
    if (trials->wants_probabilities && hr_linear_learner.n_probabilities(&model) > 0)
        HR_TRY(ask(ctx, &model, question, model.n_classes, &trial->probabilities));
done:
    hr_arrays_free(arrays);
    hr_options_free(options);
    hr_data_free(test);
    return status;
}

static hr_status deliver(const ladder *l, int64_t fold, hr_trial trial) {
    const search *self = l->search;
    const hr_linear_setup *setup = &l->setup;
    const double started = hr_now();
    hr_ending ending = HR_ENDED_CONVERGED;
    for (int64_t task = 0; task < setup->n_tasks; task++)
        ending = (hr_ending)hr_max(ending, l->batch.each[fold * setup->n_tasks + task].ending);
    if (ending == HR_ENDED_TIME_LIMIT) return HR_OK;

    const int64_t n_vectors = hr_count_vectors(setup->scheme, setup->n_classes);
    double *intercepts = l->coef + setup->design.matrix.n_cols * n_vectors;
    hr_batch_unpack(&l->batch, l->weights, fold, l->coef, intercepts);
    const hr_linear_model model = {.task = self->training->task,
                                   .scheme = n_vectors > 1 ? setup->scheme : HR_OVR,
                                   .is_logistic = setup->kind == HR_LOGISTIC_LOSS,
                                   .n_cols = setup->design.matrix.n_cols,
                                   .n_classes = setup->n_classes,
                                   .n_vectors = n_vectors,
                                   .coef = l->coef,
                                   .intercepts = intercepts};
    trial.split = self->splits[fold];
    trial.converged = ending == HR_ENDED_CONVERGED;
    hr_status status = answer(self, model, &trial);
    trial.seconds += hr_now() - started;
    if (status == HR_OK) status = self->trials->deliver(self->trials->user, &trial);
    else if (hr_trial_is_impossible(status)) status = HR_OK;
    hr_trial_clear(self->ctx, &trial);
    return status;
}

static hr_status open_ladder(ladder *l, const hr_training *training, int64_t n_rungs) {
    const search *self = l->search;
    const hr_linear_setup *setup = &l->setup;
    hr_context *ctx = self->ctx;
    HR_CHECK(hr_linear_set_up(ctx, training, &l->setup));
    const hr_design *design = &setup->design;
    HR_CHECK(HR_ALLOC(ctx, &l->folds, design->matrix.n_rows));
    for (int64_t row = 0; row < design->matrix.n_rows; row++)
        l->folds[row] = self->row_fold[hr_example_at(setup, row).number];
    hr_worker worker;
    HR_CHECK(hr_linear_choose_worker(setup, n_rungs * self->n_folds, &worker));
    const hr_problems problems = {setup, 0, setup->n_tasks, self->n_folds, self->n_folds, l->folds};
    HR_CHECK(hr_batch_start(&worker, &problems, &l->batch));
    HR_CHECK(HR_ALLOC(ctx, &l->weights, design->n_features * l->batch.plan.n_lanes));
    return HR_ALLOC_ZERO(ctx, &l->coef,
                         (design->matrix.n_cols + 1) *
                             hr_count_vectors(setup->scheme, setup->n_classes));
}

static hr_status solve_rung(ladder *l, const hr_options *options) {
    hr_linear_batch *batch = &l->batch;
    for (int64_t p = 0; p < batch->n_problems; p++)
        batch->each[p].rho = 1.0 / options->values[HR_LINEAR_C].number;
    HR_CHECK(hr_batch_solve(batch, (hr_demand){options->values[HR_LINEAR_TOL].number, false}));
    return hr_batch_read_weights(batch, l->weights);
}

static const hr_options *candidate_at(const search *self, int64_t position) {
    return self->trials->candidates[self->candidates[position]];
}

/* A fit of its own may succeed where the batch fails, or else says why not. */
static hr_status run_ladder(const search *self, hr_span rungs) {
    hr_context *ctx = self->ctx;
    hr_training training = *self->training;
    training.options = candidate_at(self, rungs.first);
    ladder l = {.search = self};
    hr_status status = HR_OK;
    hr_status solved = open_ladder(&l, &training, rungs.last - rungs.first);
    for (int64_t at = rungs.first; solved == HR_OK && at < rungs.last; at++) {
        const double started = hr_now();
        const double progress = (double)(at + 1) / (double)self->n_candidates;
        if (started >= self->trials->deadline) break;
        hr_set_progress_part(ctx, (double)at / (double)self->n_candidates, progress);
        solved = solve_rung(&l, candidate_at(self, at));
        hr_set_progress_part(ctx, progress, progress);
        const hr_trial trial = {.candidate = self->candidates[at],
                                .seconds = (hr_now() - started) / (double)self->n_folds};
        for (int64_t fold = 0; solved == HR_OK && fold < self->n_folds; fold++)
            HR_TRY(deliver(&l, fold, trial));
    }
    if (!hr_trial_is_impossible(solved) && solved != HR_ERR_MEMORY) status = solved;
done:
    hr_free(ctx, l.coef);
    hr_free(ctx, l.weights);
    hr_batch_close(&l.batch);
    hr_free(ctx, l.folds);
    hr_linear_setup_clear(&l.setup);
    return status;
}

static int64_t ladder_end(const search *self, int64_t first) {
    int64_t end = first + 1;
    while (end < self->n_candidates &&
           compare_ladders(candidate_at(self, first), candidate_at(self, end)) == 0)
        end++;
    return end;
}

hr_status hr_linear_run_trials(hr_context *ctx, const hr_training *training,
                               const hr_trials *trials) {
    const int64_t n_rows = training->data->matrix.n_rows;
    hr_status status = HR_OK;
    search self = {.ctx = ctx, .training = training, .trials = trials};
    HR_TRY(HR_ALLOC(ctx, &self.candidates, trials->n_candidates));
    for (int64_t c = 0; c < trials->n_candidates; c++)
        if (candidate_suits(training, trials->candidates[c]))
            self.candidates[self.n_candidates++] = c;
    qsort_r(self.candidates, self.n_candidates, sizeof *self.candidates, compare_candidates,
            (void *)trials->candidates);
    HR_TRY(HR_ALLOC(ctx, &self.row_fold, n_rows));
    memset(self.row_fold, NO_FOLD, n_rows);
    for (int64_t split = 0; split < trials->n_splits; split++) HR_TRY(add_fold(&self, split));
    for (hr_span rungs = {0, 0}; self.n_folds > 0 && rungs.last < self.n_candidates;) {
        if (hr_now() >= trials->deadline) break;
        rungs = (hr_span){rungs.last, ladder_end(&self, rungs.last)};
        HR_TRY(run_ladder(&self, rungs));
    }
done:
    hr_free(ctx, self.row_fold);
    hr_free(ctx, self.candidates);
    return status;
}
