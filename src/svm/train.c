/* Training a kernel SVM: settle the kernel, solve the pairs a group at a time, keep the result. */
#include "core/joint.h"
#include "core/ranks.h"
#include "core/tasks.h"
#include "svm/cost.h"
#include "svm/solution.h"
#include "svm/solver.h"

/* By each rank: pairs that are solved together share kernel values. */
enum { MOST_TAKINGS = 4 };

static hr_status store_kernel(hr_context *ctx, hr_kernel kernel, hr_arrays *arrays) {
    const int64_t degree = kernel.degree;
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "learner/kernel", hr_kernel_name(kernel.kind)));
    HR_CHECK(hr_arrays_put(ctx, arrays, "learner/gamma", HR_F64, HR_SCALAR, &kernel.wide_gamma));
    HR_CHECK(hr_arrays_put(ctx, arrays, "learner/coef0", HR_F64, HR_SCALAR, &kernel.wide_coef0));
    return hr_arrays_put(ctx, arrays, "learner/degree", HR_I64, HR_SCALAR, &degree);
}

/* The first group stands for them all in the choice of a device. */
static hr_status start_solver(hr_context *ctx, hr_svm_solver *solver, const hr_group *first,
                              int64_t n_pairs) {
    const double n_groups = (double)n_pairs / (double)first->n_pairs;
    const hr_cost cost =
        hr_svm_solve_cost(solver->matrix, &solver->request, first, n_groups, n_groups);
    HR_CHECK(hr_worker_choose(ctx, solver->matrix->gpu, cost, &solver->worker));
    return hr_svm_solver_start(solver);
}

static hr_status store_encoding(hr_context *ctx, const hr_svm_solver *solver, hr_arrays *arrays) {
    const int64_t bytes = hr_encoding_bytes(solver->encoding);
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "report/layout", hr_encoding_name(solver->encoding)));
    return hr_arrays_put(ctx, arrays, "report/layout_bytes", HR_I64, HR_SCALAR, &bytes);
}

static hr_status solve_group(hr_context *ctx, hr_svm_solver *solver, int64_t n_pairs,
                             hr_group *group) {
    if (!solver->encoding) HR_CHECK(start_solver(ctx, solver, group, n_pairs));
    return hr_svm_solver_run(solver, &group->batch, (double)group->first_pair / (double)n_pairs,
                             (double)(group->first_pair + group->n_pairs) / (double)n_pairs);
}

static hr_status solve_group_again_wide(hr_context *ctx, hr_svm_solver *solver, int64_t n_pairs,
                                        hr_group *group) {
    hr_svm_solver_stop(ctx, solver);
    solver->request.wide = true;
    hr_group_reset(ctx, solver->form, group);
    return solve_group(ctx, solver, n_pairs, group);
}

static hr_status solve_span(hr_context *ctx, const hr_data *data, hr_span pairs,
                            hr_svm_solver *solver, hr_solution *solution) {
    hr_status status = HR_OK;
    hr_group group = {0};
    /* A rank may take a slower one's span too, which must then fare as it would have there. */
    for (const int64_t first = pairs.first; pairs.first < pairs.last;
         pairs.first += group.n_pairs) {
        HR_TRY(hr_group_next(ctx, solution->form, pairs, pairs.first == first, &group));
        status = solve_group(ctx, solver, solution->n_pairs, &group);
        if (!solver->request.wide &&
            hr_svm_overflowed(ctx, data, solver->request.kernel.kind, status))
            status = solve_group_again_wide(ctx, solver, solution->n_pairs, &group);
        HR_TRY(status);
        HR_TRY(hr_solution_add(ctx, solution, &group));
    }
done:
    hr_group_clear(ctx, &group);
    return status;
}

static hr_status unite(hr_context *ctx, const hr_svm_solver *solver, int64_t first_array,
                       hr_solution *solution) {
    hr_status status = HR_OK;
    bool wide = solver->request.wide;
    const hr_sharing former = hr_confer(ctx);
    if (solution->is_own[0]) HR_TRY(store_encoding(ctx, solver, solution->arrays));
    HR_TRY(hr_solution_unite(ctx, solution, first_array));
    HR_TRY(hr_ranks_any(ctx, &wide));
    status =
        hr_arrays_put_text(ctx, solution->arrays, "learner/precision", wide ? "double" : "float");
done:
    hr_share(ctx, former);
    return status;
}

static hr_status solve_pairs(hr_context *ctx, const hr_training *training, const hr_matrix *matrix,
                             hr_kernel kernel, hr_solution *solution) {
    const hr_options *options = training->options;
    hr_svm_solver solver = {
        .options = options,
        .form = solution->form,
        .matrix = matrix,
        .scale = hr_group_scale(solution->form),
        .request = hr_svm_first_request(options, kernel),
    };
    hr_status status = HR_OK;
    int64_t n_arrays = 0;
    while (hr_arrays_at(solution->arrays, n_arrays)) n_arrays++;
    hr_tasks tasks;
    hr_span pairs = {0};
    HR_TRY(hr_tasks_open(ctx, solution->n_pairs, &tasks));
    /* Under a time limit all pairs must advance together, so there is just one. */
    const int64_t n_takings = isfinite(hr_deadline(ctx)) ? 1 : MOST_TAKINGS;
    const int64_t least = hr_ceil_div(tasks.n_tasks, n_takings * tasks.n_takers);
    while (pairs.last < tasks.n_tasks) {
        HR_TRY(hr_tasks_take(ctx, &tasks, least, tasks.n_tasks, &pairs));
        HR_TRY(solve_span(ctx, training->data, pairs, &solver, solution));
    }
    status = unite(ctx, &solver, n_arrays, solution);
done:
    hr_set_progress_part(ctx, 0.0, 1.0);
    hr_svm_solver_stop(ctx, &solver);
    return status;
}

hr_status hr_svm_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays) {
    const hr_options *options = training->options;
    const hr_kernel_kind kind = hr_svm_kernel_of(options);
    const bool calibrated = options->values[HR_SVM_PROBABILITY].number != 0.0;

    hr_status status = HR_OK;
    hr_precomputed input = {.matrix = training->data->matrix};
    hr_form form = {0};
    hr_solution solution = {0};
    hr_kernel kernel;
    HR_TRY(hr_form_new(ctx, training, NULL, &form));
    if (calibrated && form.type != HR_ONE_CLASS)
        HR_TRY(hr_members_deal(ctx, &form.members, (uint64_t)options->values[HR_SVM_SEED].number));
    if (kind == HR_PRECOMPUTED) HR_TRY(hr_precomputed_for_training(ctx, training->data, &input));
    HR_TRY(hr_svm_settle_kernel(ctx, options, &input.matrix, &kernel));
    HR_TRY(store_kernel(ctx, kernel, arrays));
    HR_TRY(hr_solution_new(ctx, &form, calibrated, arrays, &solution));
    HR_TRY(solve_pairs(ctx, training, &input.matrix, kernel, &solution));
    HR_TRY(
        hr_solution_store(ctx, &solution, &input.matrix, kind == HR_PRECOMPUTED ? &input : NULL));
    HR_TRY(hr_solution_report(ctx, &solution, kernel, options->values[HR_SVM_TOL].number));
done:
    hr_solution_clear(ctx, &solution);
    hr_members_clear(ctx, &form.members);
    hr_precomputed_clear(ctx, &input);
    return hr_svm_find_cause(ctx, training->data, kind, status);
}
