/* The rows and the problems of courses. */
#include "svm/course.h"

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

hr_status hr_campus_new(hr_context *ctx, const hr_training *training, const hr_trials *trials,
                        hr_campus *campus) {
    const int64_t n_rows = training->data->matrix.n_rows;
    const int64_t n_classes = training->classes ? training->classes->names.n : 1;
    hr_status status = HR_OK;
    int64_t *next = NULL;
    int64_t *order = NULL;
    *campus = (hr_campus){.training = training};
    HR_TRY(hr_syllabus_new(ctx, trials, &campus->syllabus));
    HR_TRY(HR_ALLOC_ZERO(ctx, &campus->place, n_rows));
    HR_TRY(HR_ALLOC_ZERO(ctx, &next, n_classes + 1));
    HR_TRY(HR_ALLOC(ctx, &order, n_rows));
    for (const hr_row_split *split = trials->splits; split < trials->splits + trials->n_splits;
         split++) {
        for (int64_t i = 0; i < split->n_train; i++) campus->place[split->train[i]] = 1;
        for (int64_t i = 0; i < split->n_test; i++) campus->place[split->test[i]] = 1;
    }
    const int64_t n_used = sort_rows(training, n_classes, next, campus->place, order);
    HR_TRY(hr_data_view(ctx, training->data, order, n_used, &campus->rows));
done:
    hr_free(ctx, order);
    hr_free(ctx, next);
    return status;
}

void hr_campus_clear(hr_context *ctx, hr_campus *campus) {
    hr_data_free(campus->rows);
    hr_free(ctx, campus->place);
    hr_free(ctx, campus->syllabus.candidates);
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

static hr_status set_up(hr_context *ctx, const hr_campus *campus, hr_course *course) {
    const hr_syllabus *syllabus = &campus->syllabus;
    const hr_row_split *split = &syllabus->trials->splits[course->split];
    hr_training training = *campus->training;
    training.options = hr_syllabus_at(syllabus, course->rungs.first);
    hr_form *form = &course->form;
    hr_members *members = &form->members;
    HR_CHECK(hr_form_new(ctx, &training, split, form));
    if (lacks_a_class(form)) return HR_OK;
    if (form->classes && hr_syllabus_calibrates(syllabus, course->rungs.first))
        HR_CHECK(
            hr_members_deal(ctx, members, (uint64_t)training.options->values[HR_SVM_SEED].number));
    for (int64_t m = 0; m < members->class_starts[members->n_classes]; m++)
        members->row[m] = campus->place[members->row[m]];
    if (form->targets) form->targets = campus->rows->target.numbers;
    HR_CHECK(find_kernel(ctx, &training, split, &course->kernel));
    return hr_group_of_all(ctx, form, &course->group);
}

hr_status hr_course_open(hr_context *ctx, const hr_campus *campus, hr_course *course) {
    const hr_status status = set_up(ctx, campus, course);
    if (course->group.n_pairs == 0) course->rungs.last = course->rungs.first;
    return hr_trial_is_impossible(status) ? HR_OK : status;
}

void hr_course_clear(hr_context *ctx, hr_course *course) {
    hr_free(ctx, course->group.pairs);
    hr_members_clear(ctx, &course->form.members);
}

void hr_course_climb(hr_context *ctx, const hr_campus *campus, hr_course *course) {
    const hr_dual_batch *batch = &course->group.batch;
    const hr_options *solved = hr_syllabus_at(&campus->syllabus, course->rungs.first++);
    if (hr_course_is_over(course)) {
        hr_batch_empty(batch);
        return;
    }
    const hr_options *next = hr_syllabus_at(&campus->syllabus, course->rungs.first);
    const double ratio = next->values[HR_SVM_C].number / solved->values[HR_SVM_C].number;
#pragma omp parallel for schedule(guided) num_threads(hr_threads_for(ctx, batch->n_variables))
    for (int64_t p = 0; p < batch->n_problems; p++)
        hr_form_raise(&course->form, ratio, hr_batch_variables(batch, p));
}
