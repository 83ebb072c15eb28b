/* Solving the batches of one fit. Float runs in stages, after each of which the problems that
 * stalled or were misled carry on in double; otherwise they could spend every step on noise. */
#include "svm/solver.h"

#include <string.h>

#include "core/context.h"
#include "core/memory.h"

/* LIBSVM's limit on steps, where the user sets none. A stage in float is a tenth of it. */
enum { MIN_STEP_LIMIT = 10000000, STEP_LIMIT_PER_VARIABLE = 100, N_STAGES = 10 };

static const double TOLERABLE_ERROR = 10.0; /* In f, as a multiple of tol. */
static const double FIRST_STAGE_PROGRESS = 0.9;

static double setting(const hr_svm_solver *self, int option) {
    return self->options->values[option].number;
}

static int64_t default_limit(int64_t n_variables) {
    return hr_max(MIN_STEP_LIMIT, STEP_LIMIT_PER_VARIABLE * n_variables);
}

static int64_t step_limit(const hr_svm_solver *self, int64_t n_variables) {
    const int64_t max_iter = (int64_t)setting(self, HR_SVM_MAX_ITER);
    return max_iter < 0 ? default_limit(n_variables) : max_iter;
}

static hr_dual_state stage_state(const hr_svm_solver *self, int64_t n_variables,
                                 int64_t steps_taken) {
    const int64_t left = hr_max(0, step_limit(self, n_variables) - steps_taken);
    const int64_t stage = self->request.wide ? left : default_limit(n_variables) / N_STAGES;
    return (hr_dual_state){.tol = setting(self, HR_SVM_TOL), .max_steps = hr_min(left, stage)};
}

/* Products of rows are about 1 / gamma, and near the ends of float's range they lose their bits. */
hr_encoding_request hr_svm_first_request(const hr_options *options, hr_kernel kernel) {
    const double gamma = kernel.wide_gamma;
    const bool extreme = gamma > 1e24 || (gamma > 0.0 && gamma < 1e-24);
    return (hr_encoding_request){.kernel = kernel,
                                 .wide = extreme || options->values[HR_SVM_PRECISION].word ==
                                                        HR_PRECISION_DOUBLE,
                                 .layout = (hr_svm_layout)options->values[HR_SVM_LAYOUT].word};
}

static hr_status encode(hr_svm_solver *self) {
    hr_encoding_free(self->worker.ctx, self->encoding);
    self->encoding = NULL;
    return hr_encoding_new(self->worker.ctx, self->matrix, self->request, &self->encoding);
}

hr_status hr_svm_solver_start(hr_svm_solver *solver) {
    solver->request.rule = solver->worker.backend->svm->layout_rule;
    HR_CHECK(encode(solver));
    solver->audit = (hr_audit){solver->matrix, solver->form, solver->request.kernel, NULL};
    return hr_audit_start(solver->worker.ctx, &solver->audit);
}

void hr_svm_solver_stop(hr_context *ctx, hr_svm_solver *solver) {
    hr_encoding_free(ctx, solver->encoding);
    hr_free(ctx, solver->audit.norms);
    solver->encoding = NULL;
    solver->audit.norms = NULL;
}

static hr_status run_stage(const hr_svm_solver *self, hr_dual_batch *batch) {
    batch->by_sign = hr_form_is_by_sign(self->form);
    const bool has_norms = !self->request.wide && self->request.kernel.kind != HR_PRECOMPUTED;
    batch->norms = has_norms ? self->audit.norms : NULL;
    batch->scale = self->scale;
    batch->deadline = hr_deadline(self->worker.ctx);
    batch->shrinking = setting(self, HR_SVM_SHRINKING) != 0.0;
    batch->cache_bytes = (int64_t)ldexp(setting(self, HR_SVM_CACHE_SIZE), 20);
    HR_CHECK(self->worker.backend->svm->solve(&self->worker, batch));
    for (int64_t p = 0; p < batch->n_problems; p++)
        if (batch->states[p].stop == HR_DUAL_NOT_FINITE) return HR_ERR_NUMERIC;
    return HR_OK;
}

static hr_status solve(const hr_svm_solver *self, hr_dual_batch *batch) {
    batch->sources = hr_encoding_source(self->encoding);
    batch->n_sources = 1;
    return run_stage(self, batch);
}

static void start_states(const hr_svm_solver *self, hr_dual_batch *batch) {
    for (int64_t p = 0; p < batch->n_problems; p++)
        batch->states[p] = stage_state(self, batch->problems[p].n, 0);
}

static double tolerable_error(const hr_svm_solver *self) {
    return TOLERABLE_ERROR * setting(self, HR_SVM_TOL);
}

hr_status hr_svm_solver_try(const hr_svm_solver *solver, hr_dual_batch *batch) {
    start_states(solver, batch);
    return run_stage(solver, batch);
}

hr_status hr_svm_solver_vouch(const hr_svm_solver *solver, const hr_form *form, hr_kernel kernel,
                              const hr_dual_batch *batch, bool *is_solved) {
    hr_context *ctx = solver->worker.ctx;
    *is_solved = true;
    for (int64_t p = 0; p < batch->n_problems; p++)
        *is_solved = *is_solved && batch->states[p].stop == HR_DUAL_CONVERGED;
    if (!*is_solved || solver->request.wide) return HR_OK;

    const hr_audit audit = {solver->matrix, form, kernel, solver->audit.norms};
    const double tolerable = tolerable_error(solver);
    double *errors = NULL;
    HR_CHECK(HR_ALLOC(ctx, &errors, batch->n_problems));
    const hr_status status = hr_audit_batch(ctx, &audit, batch, tolerable, errors);
    for (int64_t p = 0; p < batch->n_problems; p++)
        *is_solved = *is_solved && errors[p] <= tolerable;
    hr_free(ctx, errors);
    return status;
}

/* The problems that need another stage. */
typedef struct remainder_list {
    int64_t n_problems, n_variables;
    int64_t *problems;
    bool wide;
} remainder_list;

static hr_status list_remainder(const hr_svm_solver *self, hr_dual_batch *batch, double *errors,
                                remainder_list *rest) {
    const double tolerable = tolerable_error(self);
    HR_CHECK(hr_audit_batch(self->worker.ctx, &self->audit, batch, tolerable, errors));
    const bool late = hr_now() > batch->deadline;
    *rest = (remainder_list){.problems = rest->problems};
    for (int64_t p = 0; p < batch->n_problems; p++) {
        hr_dual_state *state = &batch->states[p];
        const bool failed = state->stop == HR_DUAL_STALLED || errors[p] > tolerable;
        const bool paused = state->stop == HR_DUAL_MAX_ITER &&
                            state->n_steps < step_limit(self, batch->problems[p].n);
        if (!failed && !paused) continue;
        if (late) {
            state->stop = HR_DUAL_RUNNING;
            continue;
        }
        rest->problems[rest->n_problems++] = p;
        rest->n_variables += batch->problems[p].n;
        rest->wide = rest->wide || failed;
    }
    return HR_OK;
}

static void copy_variables(hr_variables from, hr_variables to) {
    memcpy(to.row, from.row, from.n * sizeof *from.row);
    memcpy(to.bound, from.bound, from.n * sizeof *from.bound);
    memcpy(to.beta, from.beta, from.n * sizeof *from.beta);
    memcpy(to.f, from.f, from.n * sizeof *from.f);
}

/* Gives the listed problems another stage, from their betas, as a batch of their own. */
static hr_status carry_on(hr_svm_solver *self, hr_dual_batch *batch, const remainder_list *rest) {
    hr_status status = HR_OK;
    hr_dual_batch part = {0};
    self->request.wide = rest->wide;
    if (rest->wide) HR_TRY(encode(self));
    HR_TRY(hr_dual_batch_new(self->worker.ctx, rest->n_problems, rest->n_variables, &part));
    for (int64_t i = 0; i < rest->n_problems; i++) {
        const int64_t p = rest->problems[i];
        hr_dual_batch_add(&part, batch->problems[p].n, 0);
        const hr_variables variables = hr_dual_batch_variables(&part, i);
        copy_variables(hr_dual_batch_variables(batch, p), variables);
        for (int64_t v = 0; v < variables.n; v++)
            variables.f[v] = hr_form_linear(self->form, variables, v);
        part.states[i] = stage_state(self, variables.n, batch->states[p].n_steps);
    }
    HR_TRY(solve(self, &part));
    for (int64_t i = 0; i < rest->n_problems; i++) {
        const int64_t p = rest->problems[i];
        copy_variables(hr_dual_batch_variables(&part, i), hr_dual_batch_variables(batch, p));
        part.states[i].n_steps += batch->states[p].n_steps;
        batch->states[p] = part.states[i];
    }
done:
    hr_dual_batch_clear(self->worker.ctx, &part);
    return status;
}

/* Stages cannot be counted ahead, so each takes a share of the progress that is left. */
static double begin_stage(hr_context *ctx, double from, double to, double share) {
    const double end = from + share * (to - from);
    hr_set_progress_part(ctx, from, end);
    hr_set_progress(ctx, "training", 0.0);
    return end;
}

hr_status hr_svm_solver_run(hr_svm_solver *solver, hr_dual_batch *batch, double from, double to) {
    hr_context *ctx = solver->worker.ctx;
    hr_status status = HR_OK;
    double *errors = NULL;
    remainder_list rest = {0};
    HR_TRY(HR_ALLOC(ctx, &errors, batch->n_problems));
    HR_TRY(HR_ALLOC(ctx, &rest.problems, batch->n_problems));
    start_states(solver, batch);
    from = begin_stage(ctx, from, to, FIRST_STAGE_PROGRESS);
    HR_TRY(solve(solver, batch));
    while (!solver->request.wide) {
        HR_TRY(list_remainder(solver, batch, errors, &rest));
        if (rest.n_problems == 0) break;
        from = begin_stage(ctx, from, to, 0.5);
        HR_TRY(carry_on(solver, batch, &rest));
    }
done:
    hr_free(ctx, rest.problems);
    hr_free(ctx, errors);
    return status;
}
