/* What a climb's solved problems say of its test rows. No vector is copied into a model. */
#include "core/context.h"
#include "core/memory.h"
#include "svm/climb.h"
#include "svm/model.h"
#include "svm/solution.h"

typedef struct inquiry {
    const hr_svm_solver *solver;
    const hr_shelf *shelf;
    const hr_search_base *base;
    const hr_row_split *split;
    hr_svm_model *model;
    const int64_t *support;

    /* The vectors and the test rows: by number if the shelf can predict, and otherwise as views. */
    int32_t *vector_numbers, *row_numbers;
    hr_data *vectors, *rows;
} inquiry;

static hr_status list_rows(hr_context *ctx, inquiry *q) {
    const int64_t n_vectors = q->model->vectors.n_rows;
    const hr_row_split *split = q->split;
    if (!q->solver->worker.backend->svm->predict_shelved) {
        HR_CHECK(hr_data_view(ctx, q->base->rows, q->support, n_vectors, &q->vectors));
        q->model->vectors = q->vectors->matrix;
        return hr_data_view(ctx, q->base->training->data, split->test, split->n_test, &q->rows);
    }
    HR_CHECK(HR_ALLOC(ctx, &q->vector_numbers, n_vectors));
    HR_CHECK(HR_ALLOC(ctx, &q->row_numbers, split->n_test));
    for (int64_t v = 0; v < n_vectors; v++) q->vector_numbers[v] = (int32_t)q->support[v];
    for (int64_t i = 0; i < split->n_test; i++) q->row_numbers[i] = q->base->place[split->test[i]];
    return HR_OK;
}

static hr_status ask(const inquiry *q, hr_vote_output output, const double **answers) {
    const hr_worker *worker = &q->solver->worker;
    const int64_t n_rows = q->split->n_test;
    const int64_t width = hr_vote_width(output, q->model->machine.n_classes);
    double *out = NULL;
    HR_CHECK(HR_ALLOC(worker->ctx, &out, hr_product(n_rows, width)));
    *answers = out;
    if (!q->rows) {
        const hr_shelf_query query = {q->shelf, q->vector_numbers, q->row_numbers, n_rows, output,
                                      out};
        return worker->backend->svm->predict_shelved(worker, &q->model->machine, &query);
    }
    hr_encoding_request request = q->solver->request;
    request.kernel = q->model->machine.vectors.kernel;
    const hr_svm_prepared *prepared = NULL;
    HR_CHECK(hr_svm_prepare(worker->ctx, q->model, request, &prepared));
    return hr_encoding_predict(worker, prepared->encoding, &prepared->machine, &q->rows->matrix,
                               output, out);
}

static hr_status ask_all(hr_context *ctx, const inquiry *q, const hr_options *options,
                         hr_trial *trial) {
    const hr_trials *trials = q->base->schedule.trials;
    hr_vote_output output = HR_VOTE_WINNER;
    HR_CHECK(hr_svm_choose_output(ctx, q->model, options, HR_WANT_PREDICTIONS, &output));
    HR_CHECK(ask(q, output, &trial->predictions));
    if (trials->task == HR_TASK_REGRESS) return HR_OK;
    if (trials->wants_decisions) HR_CHECK(ask(q, HR_VOTE_SCORES, &trial->decisions));
    if (!q->model->calibration) return HR_OK;
    HR_CHECK(hr_svm_choose_output(ctx, q->model, options, HR_WANT_PROBABILITIES, &output));
    return ask(q, output, &trial->probabilities);
}

static hr_status conclude(hr_context *ctx, const hr_schedule *schedule, const hr_climb *climb,
                          hr_arrays *arrays) {
    const int64_t rung = climb->rungs.first;
    const double tol = hr_schedule_at(schedule, rung)->values[HR_SVM_TOL].number;
    hr_status status = HR_OK;
    hr_solution solution = {0};
    HR_TRY(hr_solution_new(ctx, &climb->form, hr_schedule_calibrates(schedule, rung), arrays,
                           &solution));
    HR_TRY(hr_solution_add(ctx, &solution, &climb->group));
    HR_TRY(hr_solution_store_duals(ctx, &solution));
    HR_TRY(hr_solution_report(ctx, &solution, climb->kernel, tol));
done:
    hr_solution_clear(ctx, &solution);
    return status;
}

static hr_status open_model(hr_context *ctx, const hr_climb *climb, hr_arrays *arrays, inquiry *q) {
    const hr_training *training = q->base->training;
    const hr_options *options = hr_schedule_at(&q->base->schedule, climb->rungs.first);
    hr_signature signature = {.purpose = hr_svm_learner.purpose(options),
                              .n_classes = climb->form.members.n_classes};
    if (training->classes) {
        HR_CHECK(hr_class_order_store(ctx, signature.purpose.class_order, training->data, q->split,
                                      training->classes, training->row_class, arrays));
        HR_CHECK(hr_class_order_open(ctx, arrays, signature.n_classes, &signature.class_order));
    }
    HR_CHECK(hr_svm_open_duals(ctx, arrays, &signature, &q->model));
    q->model->machine.vectors.kernel = climb->kernel;
    q->model->machine.vectors.wide = q->solver->request.wide;
    q->support = hr_arrays_find(arrays, "learner/support")->values;
    return HR_OK;
}

hr_status hr_climb_answer(const hr_svm_solver *solver, const hr_shelf *shelf,
                          const hr_search_base *base, const hr_climb *climb, hr_trial *trial) {
    hr_context *ctx = solver->worker.ctx;
    const hr_schedule *schedule = &base->schedule;
    inquiry q = {.solver = solver,
                 .shelf = shelf,
                 .base = base,
                 .split = &schedule->trials->splits[climb->split]};
    hr_status status = HR_OK;
    hr_arrays *arrays = NULL;
    HR_TRY(hr_arrays_new(ctx, &arrays));
    HR_TRY(conclude(ctx, schedule, climb, arrays));
    HR_TRY(open_model(ctx, climb, arrays, &q));
    HR_TRY(list_rows(ctx, &q));
    HR_TRY(ask_all(ctx, &q, hr_schedule_at(schedule, climb->rungs.first), trial));
done:
    if (q.model) hr_svm_close(q.model);
    hr_data_free(q.rows);
    hr_data_free(q.vectors);
    hr_free(ctx, q.row_numbers);
    hr_free(ctx, q.vector_numbers);
    hr_arrays_free(arrays);
    return status;
}
