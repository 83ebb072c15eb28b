/* What a course's solved problems say of its test rows. No vector is copied into a model. */
#include "core/context.h"
#include "core/memory.h"
#include "svm/course.h"
#include "svm/model.h"
#include "svm/solution.h"

typedef struct exam {
    const hr_svm_solver *solver;
    const hr_shelf *shelf;
    const hr_campus *campus;
    const hr_row_split *split;
    hr_svm_model *model;
    const int64_t *support;

    /* The vectors and the test rows: by number if the shelf can predict, and otherwise as views. */
    int32_t *vector_numbers, *row_numbers;
    hr_data *vectors, *rows;
} exam;

static hr_status list_rows(hr_context *ctx, exam *e) {
    const int64_t n_vectors = e->model->vectors.n_rows;
    const hr_row_split *split = e->split;
    if (!e->solver->worker.backend->svm->predict_shelved) {
        HR_CHECK(hr_data_view(ctx, e->campus->rows, e->support, n_vectors, &e->vectors));
        e->model->vectors = e->vectors->matrix;
        return hr_data_view(ctx, e->campus->training->data, split->test, split->n_test, &e->rows);
    }
    HR_CHECK(HR_ALLOC(ctx, &e->vector_numbers, n_vectors));
    HR_CHECK(HR_ALLOC(ctx, &e->row_numbers, split->n_test));
    for (int64_t v = 0; v < n_vectors; v++) e->vector_numbers[v] = (int32_t)e->support[v];
    for (int64_t i = 0; i < split->n_test; i++)
        e->row_numbers[i] = e->campus->place[split->test[i]];
    return HR_OK;
}

static hr_status ask(const exam *e, hr_vote_output output, const double **answers) {
    const hr_worker *worker = &e->solver->worker;
    const int64_t n_rows = e->split->n_test;
    const int64_t width = hr_vote_width(output, e->model->machine.n_classes);
    double *out = NULL;
    HR_CHECK(HR_ALLOC(worker->ctx, &out, hr_product(n_rows, width)));
    *answers = out;
    if (!e->rows) {
        const hr_shelf_query query = {e->shelf, e->vector_numbers, e->row_numbers, n_rows, output,
                                      out};
        return worker->backend->svm->predict_shelved(worker, &e->model->machine, &query);
    }
    hr_encoding_request request = e->solver->request;
    request.kernel = e->model->machine.vectors.kernel;
    const hr_svm_prepared *prepared = NULL;
    HR_CHECK(hr_svm_prepare(worker->ctx, e->model, request, &prepared));
    return hr_encoding_predict(worker, prepared->encoding, &prepared->machine, &e->rows->matrix,
                               output, out);
}

static hr_status ask_all(hr_context *ctx, const exam *e, const hr_options *options,
                         hr_trial *trial) {
    const hr_trials *trials = e->campus->syllabus.trials;
    hr_vote_output output = HR_VOTE_WINNER;
    HR_CHECK(hr_svm_choose_output(ctx, e->model, options, HR_WANT_PREDICTIONS, &output));
    HR_CHECK(ask(e, output, &trial->predictions));
    if (trials->task == HR_TASK_REGRESS) return HR_OK;
    if (trials->wants_decisions) HR_CHECK(ask(e, HR_VOTE_SCORES, &trial->decisions));
    if (!e->model->calibration) return HR_OK;
    HR_CHECK(hr_svm_choose_output(ctx, e->model, options, HR_WANT_PROBABILITIES, &output));
    return ask(e, output, &trial->probabilities);
}

static hr_status conclude(hr_context *ctx, const hr_syllabus *syllabus, const hr_course *course,
                          hr_arrays *arrays) {
    const int64_t rung = course->rungs.first;
    const double tol = hr_syllabus_at(syllabus, rung)->values[HR_SVM_TOL].number;
    hr_status status = HR_OK;
    hr_solution solution = {0};
    HR_TRY(hr_solution_new(ctx, &course->form, hr_syllabus_calibrates(syllabus, rung), arrays,
                           &solution));
    HR_TRY(hr_solution_add(ctx, &solution, &course->group));
    HR_TRY(hr_solution_store_duals(ctx, &solution));
    HR_TRY(hr_solution_report(ctx, &solution, course->kernel, tol));
done:
    hr_solution_clear(ctx, &solution);
    return status;
}

static hr_status open_model(hr_context *ctx, const hr_course *course, hr_arrays *arrays, exam *e) {
    const hr_training *training = e->campus->training;
    const hr_options *options = hr_syllabus_at(&e->campus->syllabus, course->rungs.first);
    hr_signature signature = {.purpose = hr_svm_learner.purpose(options),
                              .n_classes = course->form.members.n_classes};
    if (training->classes) {
        HR_CHECK(hr_class_order_store(ctx, signature.purpose.class_order, training->data, e->split,
                                      training->classes, training->row_class, arrays));
        HR_CHECK(hr_class_order_open(ctx, arrays, signature.n_classes, &signature.class_order));
    }
    HR_CHECK(hr_svm_open_duals(ctx, arrays, &signature, &e->model));
    e->model->machine.vectors.kernel = course->kernel;
    e->model->machine.vectors.wide = e->solver->request.wide;
    e->support = hr_arrays_find(arrays, "learner/support")->values;
    return HR_OK;
}

hr_status hr_course_answer(const hr_svm_solver *solver, const hr_shelf *shelf,
                           const hr_campus *campus, const hr_course *course, hr_trial *trial) {
    hr_context *ctx = solver->worker.ctx;
    const hr_syllabus *syllabus = &campus->syllabus;
    exam e = {.solver = solver,
              .shelf = shelf,
              .campus = campus,
              .split = &syllabus->trials->splits[course->split]};
    hr_status status = HR_OK;
    hr_arrays *arrays = NULL;
    HR_TRY(hr_arrays_new(ctx, &arrays));
    HR_TRY(conclude(ctx, syllabus, course, arrays));
    HR_TRY(open_model(ctx, course, arrays, &e));
    HR_TRY(list_rows(ctx, &e));
    HR_TRY(ask_all(ctx, &e, hr_syllabus_at(syllabus, course->rungs.first), trial));
done:
    if (e.model) hr_svm_close(e.model);
    hr_data_free(e.rows);
    hr_data_free(e.vectors);
    hr_free(ctx, e.row_numbers);
    hr_free(ctx, e.vector_numbers);
    hr_arrays_free(arrays);
    return status;
}
