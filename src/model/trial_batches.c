/* A batch is the trials whose learner sees the same features. Where those are the columns, it spans
 * all splits. A transform that learns from the training rows makes a batch of each split. */
#include "model/trial_batches.h"

#include <string.h>

#include "core/context.h"
#include "model/purpose.h"
#include "model/targets.h"
#include "transform/spellings.h"
#include "transform/suspects.h"

typedef struct planner {
    const hr_learner *learner;
    const hr_data *data;
    const hr_labels *labels;
    const hr_trials *all;
    bool *settled;
    int64_t n_passed; /* Trials that have had their turn, for progress. */

    /* The running batch. */
    hr_recipe recipe;
    hr_options **candidates;
    int64_t *numbers; /* Of its candidates among all. */
    int64_t n_candidates, first_split;
    hr_transform transform;
} planner;

static hr_status pass_on(void *user, const hr_trial *trial) {
    const planner *self = user;
    const hr_trials *all = self->all;
    hr_trial renumbered = *trial;
    renumbered.candidate = self->numbers[trial->candidate];
    renumbered.split += self->first_split;
    if (self->transform.features)
        hr_transform_restore(&self->transform, (double *)trial->predictions,
                             all->splits[renumbered.split].n_test);
    self->settled[renumbered.candidate * all->n_splits + renumbered.split] = true;
    return all->deliver(all->user, &renumbered);
}

static hr_status describe(hr_context *ctx, const planner *self, const hr_data *rows,
                          const int32_t *row_class, hr_training *training) {
    *training = (hr_training){.data = rows, .n_outputs = 1, .task = self->all->task};
    if (training->task == HR_TASK_REGRESS)
        return hr_target_numbers(ctx, rows, 1, &training->targets);
    if (training->task == HR_TASK_CLASSIFY) {
        training->classes = &self->labels->classes;
        training->class_starts = self->labels->class_starts;
        training->row_class = row_class;
    }
    return HR_OK;
}

static hr_status run_batch(hr_context *ctx, planner *self, const hr_training *training,
                           const hr_row_split *splits, int64_t n_splits) {
    hr_trials part = *self->all;
    const double n_trials = (double)(part.n_candidates * part.n_splits);
    part.candidates = (const hr_options *const *)self->candidates;
    part.n_candidates = self->n_candidates;
    part.splits = splits;
    part.n_splits = n_splits;
    part.deliver = pass_on;
    part.user = self;
    const double from = (double)self->n_passed / n_trials;
    self->n_passed += self->n_candidates * n_splits;
    const hr_phase outer =
        hr_phase_begin(ctx, from, (double)self->n_passed / n_trials, part.deadline);
    const hr_status status = self->learner->run_trials(ctx, training, &part);
    hr_phase_end(ctx, outer);
    return status;
}

static hr_status run_on_columns(hr_context *ctx, planner *self) {
    hr_training training;
    self->first_split = 0;
    if (describe(ctx, self, self->data, self->labels->row_class, &training) != HR_OK) return HR_OK;
    return run_batch(ctx, self, &training, self->all->splits, self->all->n_splits);
}

/* A split's training rows and then its test rows, as features. */
typedef struct fold {
    hr_row_split split;
    int64_t *rows;
    int32_t *row_class;
    hr_data *train, *both;
    hr_arrays *arrays;
    hr_plain plain;
    hr_training training;
} fold;

static hr_status take_rows(hr_context *ctx, const planner *self, fold *f) {
    const hr_row_split *split = &self->all->splits[self->first_split];
    const int64_t n_rows = split->n_train + split->n_test;
    HR_CHECK(HR_ALLOC(ctx, &f->rows, 2 * n_rows));
    HR_CHECK(HR_ALLOC(ctx, &f->row_class, n_rows));
    memcpy(f->rows, split->train, split->n_train * sizeof *f->rows);
    memcpy(f->rows + split->n_train, split->test, split->n_test * sizeof *f->rows);
    int64_t *places = f->rows + n_rows;
    for (int64_t i = 0; i < n_rows; i++) {
        places[i] = i;
        if (self->labels->row_class) f->row_class[i] = self->labels->row_class[f->rows[i]];
    }
    f->split = (hr_row_split){places, places + split->n_train, split->n_train, split->n_test};
    HR_CHECK(hr_data_view(ctx, self->data, f->rows, split->n_train, &f->train));
    return hr_data_view(ctx, self->data, f->rows, n_rows, &f->both);
}

static hr_status open_fold(hr_context *ctx, planner *self, fold *f) {
    HR_CHECK(take_rows(ctx, self, f));
    HR_CHECK(hr_arrays_new(ctx, &f->arrays));
    HR_CHECK(hr_transform_fit(ctx, &self->recipe, f->train, f->arrays, &self->transform));
    HR_CHECK(hr_transform_apply_with_target(ctx, &self->transform, f->both, &f->plain));
    HR_CHECK(describe(ctx, self, &f->plain.data, f->row_class, &f->training));
    if (!hr_data_is_table(self->data)) return HR_OK;
    HR_CHECK(hr_suspects_warn(ctx, f->both, &f->training));
    return hr_spellings_warn_of_known(ctx, &self->transform);
}

static hr_status run_on_features(hr_context *ctx, planner *self, int64_t split) {
    fold f = {0};
    self->first_split = split;
    hr_status status = open_fold(ctx, self, &f);
    if (status == HR_OK) status = run_batch(ctx, self, &f.training, &f.split, 1);
    else if (hr_trial_is_impossible(status)) status = HR_OK;
    hr_plain_clear(ctx, &f.plain);
    hr_transform_clear(&self->transform);
    hr_arrays_free(f.arrays);
    hr_data_free(f.both);
    hr_data_free(f.train);
    hr_free(ctx, f.row_class);
    hr_free(ctx, f.rows);
    return status;
}

/* Takes a candidate into the batch if its columns are to be scaled in that way. */
static hr_status admit(hr_context *ctx, planner *self, hr_scaling scale, int64_t candidate) {
    const hr_options *given = self->all->candidates[candidate];
    hr_purpose purpose = self->learner->purpose(given);
    purpose.task = self->all->task;
    const hr_recipe recipe = hr_recipe_for(self->learner, &purpose, self->data);
    if (recipe.scale != scale || recipe.pairwise) return HR_OK;
    hr_options *options = NULL;
    const hr_status status = hr_options_settle(ctx, self->learner, given, purpose.task, &options);
    if (status != HR_OK) {
        hr_options_free(options);
        return hr_trial_is_impossible(status) ? HR_OK : status;
    }
    self->recipe = recipe;
    self->numbers[self->n_candidates] = candidate;
    self->candidates[self->n_candidates++] = options;
    return HR_OK;
}

static hr_status run_scaled(hr_context *ctx, planner *self, hr_scaling scale) {
    const hr_trials *all = self->all;
    hr_status status = HR_OK;
    for (int64_t c = 0; c < all->n_candidates; c++) HR_TRY(admit(ctx, self, scale, c));
    if (self->n_candidates == 0) return HR_OK;
    if (hr_recipe_is_direct(&self->recipe, self->data)) HR_TRY(run_on_columns(ctx, self));
    else
        for (int64_t s = 0; s < all->n_splits && hr_now() < all->deadline; s++)
            HR_TRY(run_on_features(ctx, self, s));
done:
    while (self->n_candidates > 0) hr_options_free(self->candidates[--self->n_candidates]);
    return status;
}

hr_status hr_trial_batches_run(hr_context *ctx, const hr_learner *learner, const hr_data *data,
                               const hr_labels *labels, const hr_trials *trials, bool *settled) {
    if (!learner->run_trials) return HR_OK;
    hr_status status = HR_OK;
    planner self = {.learner = learner, .data = data, .labels = labels, .all = trials};
    self.settled = settled;
    HR_TRY(hr_alloc(ctx, trials->n_candidates, sizeof(hr_options *), false, &self.candidates));
    HR_TRY(HR_ALLOC(ctx, &self.numbers, trials->n_candidates));
    for (hr_scaling scale = HR_SCALE_NONE; scale <= HR_SCALE_MINMAX; scale++)
        HR_TRY(run_scaled(ctx, &self, scale));
done:
    hr_free(ctx, self.numbers);
    hr_free(ctx, (void *)self.candidates);
    return status;
}
