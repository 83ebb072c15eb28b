/* The rows and the problems of climbs. */
#include "svm/climb.h"

#include "core/context.h"
#include "core/memory.h"

/* A counting sort of the rows that `place` marks. Returns how many they are. */
static int64_t sort_rows(const hr_training *training, int64_t n_classes, int64_t *next,
                         int32_t *place, int64_t *order) {
    const int64_t n_rows = training->data->matrix.n_rows;
    for (int64_t row = 0; row < n_rows; row++)
        next[hr_class_of_row(training, row) + 1] += place[row];
    for (int64_t c = 0; c < n_classes; c++) next[c + 1] += next[c];
    for (int64_t row = 0; row < n_rows; row++) {
        if (!place[row]) continue;
        place[row] = (int32_t)next[hr_class_of_row(training, row)]++;
        order[place[row]] = row;
    }
    return next[n_classes];
}

hr_status hr_search_base_new(hr_context *ctx, const hr_training *training, const hr_trials *trials,
                             hr_search_base *base) {
    const int64_t n_rows = training->data->matrix.n_rows;
    const int64_t n_classes = training->classes ? training->classes->names.n : 1;
    hr_status status = HR_OK;
    int64_t *next = NULL;
    int64_t *order = NULL;
    *base = (hr_search_base){.training = training};
    HR_TRY(hr_schedule_new(ctx, trials, &base->schedule));
    HR_TRY(HR_ALLOC_ZERO(ctx, &base->place, n_rows));
    HR_TRY(HR_ALLOC_ZERO(ctx, &next, n_classes + 1));
    HR_TRY(HR_ALLOC(ctx, &order, n_rows));
    for (const hr_row_split *split = trials->splits; split < trials->splits + trials->n_splits;
         split++) {
        for (int64_t i = 0; i < split->n_train; i++) base->place[split->train[i]] = 1;
        for (int64_t i = 0; i < split->n_test; i++) base->place[split->test[i]] = 1;
    }
    const int64_t n_used = sort_rows(training, n_classes, next, base->place, order);
    HR_TRY(hr_data_view(ctx, training->data, order, n_used, &base->rows));
done:
    hr_free(ctx, order);
    hr_free(ctx, next);
    return status;
}

void hr_search_base_clear(hr_context *ctx, hr_search_base *base) {
    hr_data_free(base->rows);
    hr_free(ctx, base->place);
    hr_free(ctx, base->schedule.candidates);
}

/* Only "scale" looks at the values, and then at those of the training rows. */
static hr_status find_kernel(hr_context *ctx, const hr_training *training,
                             const hr_row_split *split, hr_kernel *kernel) {
    hr_data *view = NULL;
    if (training->options->values[HR_SVM_GAMMA].word == HR_GAMMA_SCALE)
        HR_CHECK(hr_data_view(ctx, training->data, split->train, split->n_train, &view));
    const hr_matrix *matrix = view ? &view->matrix : &training->data->matrix;
    const hr_status status = hr_svm_settle_kernel(ctx, training->options, matrix, kernel);
    hr_data_free(view);
    return status;
}

/* A model that never saw a class votes among fewer. */
static bool lacks_a_class(const hr_form *form) {
    for (int64_t c = 0; form->classes && c < form->members.n_classes; c++)
        if (hr_class_size(&form->members, c) == 0) return true;
    return false;
}

static hr_status set_up(hr_context *ctx, const hr_search_base *base, hr_climb *climb) {
    const hr_schedule *schedule = &base->schedule;
    const hr_row_split *split = &schedule->trials->splits[climb->split];
    hr_training training = *base->training;
    training.options = hr_schedule_at(schedule, climb->rungs.first);
    hr_form *form = &climb->form;
    hr_members *members = &form->members;
    HR_CHECK(hr_form_new(ctx, &training, split, form));
    if (lacks_a_class(form)) return HR_OK;
    if (form->classes && hr_schedule_calibrates(schedule, climb->rungs.first))
        HR_CHECK(
            hr_members_deal(ctx, members, (uint64_t)training.options->values[HR_SVM_SEED].number));
    for (int64_t m = 0; m < members->class_starts[members->n_classes]; m++)
        members->row[m] = base->place[members->row[m]];
    if (form->targets) form->targets = base->rows->target.numbers;
    HR_CHECK(find_kernel(ctx, &training, split, &climb->kernel));
    return hr_group_of_all(ctx, form, &climb->group);
}

hr_status hr_climb_open(hr_context *ctx, const hr_search_base *base, hr_climb *climb) {
    const hr_status status = set_up(ctx, base, climb);
    if (climb->group.n_pairs == 0) climb->rungs.last = climb->rungs.first;
    return hr_trial_is_impossible(status) ? HR_OK : status;
}

void hr_climb_clear(hr_context *ctx, hr_climb *climb) {
    hr_free(ctx, climb->group.pairs);
    hr_members_clear(ctx, &climb->form.members);
}

void hr_climb_step_up(hr_context *ctx, const hr_search_base *base, hr_climb *climb) {
    const hr_dual_batch *batch = &climb->group.batch;
    const hr_options *solved = hr_schedule_at(&base->schedule, climb->rungs.first++);
    if (hr_climb_is_over(climb)) {
        hr_dual_batch_empty(batch);
        return;
    }
    const hr_options *next = hr_schedule_at(&base->schedule, climb->rungs.first);
    const double ratio = next->values[HR_SVM_C].number / solved->values[HR_SVM_C].number;
#pragma omp parallel for schedule(guided) num_threads(hr_threads_for(ctx, batch->n_variables))
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_form_raise(&climb->form, ratio, hr_dual_batch_variables(batch, p));
}
