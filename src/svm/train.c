/* Training a kernel SVM: settle the kernel, solve the pairs a group at a time, keep the result. */
#include <float.h>

#include "core/context.h"
#include "data/limits.h"
#include "data/survey.h"
#include "svm/cost.h"
#include "svm/solution.h"
#include "svm/solver.h"

static hr_status find_gamma(hr_context *ctx, const hr_option_value *option, const hr_matrix *matrix,
                            double *gamma) {
    *gamma = option->word == HR_NO_WORD ? option->number : 1.0 / (double)matrix->n_cols;
    if (option->word == HR_GAMMA_SCALE) {
        double variance = 0.0;
        HR_CHECK(hr_matrix_variance(ctx, matrix, &variance));
        if (!isfinite(variance)) return HR_ERR_NUMERIC;
        *gamma = variance > 0.0 ? *gamma / variance : 1.0;
    }
    if (*gamma <= FLT_MAX) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION, "gamma is %g, and can be at most %g: scale the data", *gamma,
                   FLT_MAX);
}

/* Settles the kernel, and stores it in the model. A parameter that it lacks is stored as 0, so that
 * an option without effect leaves the fingerprint alone. */
static hr_status set_kernel(hr_context *ctx, const hr_options *options, const hr_matrix *matrix,
                            hr_kernel *kernel, hr_arrays *arrays) {
    const hr_option_value *values = options->values;
    const hr_kernel_kind kind = hr_svm_kernel_of(options);
    const int64_t degree = kind == HR_POLY ? (int64_t)values[HR_SVM_DEGREE].number : 0;
    const double coef0 = kind == HR_POLY || kind == HR_SIGMOID ? values[HR_SVM_COEF0].number : 0.0;
    double gamma = 0.0;
    if (kind == HR_POLY || kind == HR_RBF || kind == HR_SIGMOID || kind == HR_EXP_CHI2)
        HR_CHECK(find_gamma(ctx, &values[HR_SVM_GAMMA], matrix, &gamma));
    *kernel = hr_kernel_of(kind, gamma, coef0, (int32_t)degree);
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "learner/kernel", hr_kernel_name(kind)));
    HR_CHECK(hr_arrays_put(ctx, arrays, "learner/gamma", HR_F64, HR_SCALAR, &gamma));
    HR_CHECK(hr_arrays_put(ctx, arrays, "learner/coef0", HR_F64, HR_SCALAR, &coef0));
    return hr_arrays_put(ctx, arrays, "learner/degree", HR_I64, HR_SCALAR, &degree);
}

/* The first group stands for them all in the choice of a device. */
static hr_status start_solver(hr_context *ctx, hr_svm_solver *solver, const hr_group *first,
                              int64_t n_pairs) {
    const double n_groups = (double)n_pairs / (double)first->n_pairs;
    const hr_cost cost =
        hr_svm_solve_cost(solver->matrix, &solver->request, &first->batch, n_groups);
    HR_CHECK(hr_worker_choose(ctx, solver->matrix->gpu, cost, &solver->worker));
    return hr_svm_solver_start(solver);
}

static hr_status store_encoding(hr_context *ctx, const hr_svm_solver *solver, hr_arrays *arrays) {
    const int64_t bytes = hr_encoding_bytes(solver->encoding);
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "learner/precision",
                                solver->request.wide ? "double" : "float"));
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "report/layout", hr_encoding_name(solver->encoding)));
    return hr_arrays_put(ctx, arrays, "report/layout_bytes", HR_I64, HR_SCALAR, &bytes);
}

/* Products of rows are about 1 / gamma, and near the ends of float's range they lose their bits. */
static bool starts_wide(const hr_options *options, hr_kernel kernel) {
    const double gamma = kernel.wide_gamma;
    return options->values[HR_SVM_PRECISION].word == HR_PRECISION_DOUBLE || gamma > 1e24 ||
           (gamma > 0.0 && gamma < 1e-24);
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

static hr_status solve_pairs(hr_context *ctx, const hr_training *training, const hr_matrix *matrix,
                             hr_kernel kernel, hr_solution *solution) {
    const hr_options *options = training->options;
    hr_svm_solver solver = {
        .options = options,
        .form = solution->form,
        .matrix = matrix,
        .scale = hr_group_scale(solution->form),
        .request = {.kernel = kernel,
                    .wide = starts_wide(options, kernel),
                    .layout = (hr_svm_layout)options->values[HR_SVM_LAYOUT].word},
    };
    hr_status status = HR_OK;
    hr_group group = {0};
    while (group.first_pair + group.n_pairs < solution->n_pairs) {
        HR_TRY(hr_group_next(ctx, solution->form, &group));
        status = solve_group(ctx, &solver, solution->n_pairs, &group);
        if (!solver.request.wide && hr_svm_overflowed(ctx, training->data, kernel.kind, status))
            status = solve_group_again_wide(ctx, &solver, solution->n_pairs, &group);
        HR_TRY(status);
        HR_TRY(hr_solution_add(ctx, solution, &group));
    }
    HR_TRY(store_encoding(ctx, &solver, solution->arrays));
done:
    hr_set_progress_part(ctx, 0.0, 1.0);
    hr_group_clear(ctx, &group);
    hr_svm_solver_stop(ctx, &solver);
    return status;
}

hr_status hr_svm_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays) {
    HR_CHECK(hr_check_count(ctx, "a kernel SVM", "rows", training->data->matrix.n_rows, INT32_MAX));
    const hr_options *options = training->options;
    const hr_kernel_kind kind = hr_svm_kernel_of(options);
    const bool calibrated = options->values[HR_SVM_PROBABILITY].number != 0.0;

    hr_status status = HR_OK;
    hr_precomputed input = {.matrix = training->data->matrix};
    hr_form form = {0};
    hr_solution solution = {0};
    hr_kernel kernel;
    HR_TRY(hr_form_new(ctx, training, &form));
    if (calibrated && form.type != HR_ONE_CLASS)
        HR_TRY(hr_members_deal(ctx, &form.members, (uint64_t)options->values[HR_SVM_SEED].number));
    if (kind == HR_PRECOMPUTED) HR_TRY(hr_precomputed_for_training(ctx, training->data, &input));
    HR_TRY(set_kernel(ctx, options, &input.matrix, &kernel, arrays));
    HR_TRY(hr_solution_new(ctx, &form, calibrated, arrays, &solution));
    HR_TRY(solve_pairs(ctx, training, &input.matrix, kernel, &solution));
    HR_TRY(
        hr_solution_store(ctx, &solution, &input.matrix, kind == HR_PRECOMPUTED ? &input : NULL));
    HR_TRY(hr_solution_report(ctx, &solution, kernel, options->values[HR_SVM_TOL].number));
done:
    hr_solution_clear(ctx, &solution);
    hr_members_clear(ctx, &form.members);
    hr_precomputed_clear(ctx, &input);
    return hr_svm_explain(ctx, training->data, kind, status);
}
