/* How the fit of each pair went. */
#include "core/context.h"
#include "svm/solution.h"

/* beta' K beta / 2 + linear' beta, in which K beta is f - linear. */
static double find_objective(const hr_dual_batch *batch, const hr_dual_problem *problem) {
    double sum = 0.0;
    for (int64_t v = problem->first; v < problem->first + problem->n; v++)
        sum += batch->beta[v] * (batch->f[v] + hr_pairs_linear(batch->bound[v]));
    return 0.5 * sum;
}

/* If the RBF kernel vanishes between rows, K is the identity and K beta is beta itself. A few
 * repeated rows do not make such a model any better, so they are let pass. */
static bool rows_are_isolated(const hr_dual_batch *batch) {
    int64_t n_near = 0;
    for (int64_t v = 0; v < batch->n_variables; v++) {
        const double from_others = batch->f[v] - hr_pairs_linear(batch->bound[v]) - batch->beta[v];
        n_near += !(fabs(from_others) < 1e-5 * fabs(batch->beta[v]));
        if (n_near > batch->n_variables / 50) return false;
    }
    return true;
}

static void warn_unconverged(hr_context *ctx, const hr_dual_state *state, hr_dual_stop stop) {
    static const char *const causes[] = {
        [HR_DUAL_STALLED] = "rounding errors stopped its progress; scale the data or lower C",
        [HR_DUAL_MAX_ITER] = "it reached max_iter; scale the data, lower C or raise max_iter",
        [HR_DUAL_TIME_LIMIT] = "it reached time_limit",
    };
    hr_warn(ctx, HR_WARN_CONVERGENCE,
            "the solver did not converge: after %" PRId64
            " iterations the gap is %.3g, above tol = %g, and %s",
            state->n_steps, state->gap, state->tol, causes[stop]);
}

hr_status hr_svm_report(hr_context *ctx, const hr_pairs *pairs, hr_arrays *arrays) {
    static const char *const reasons[] = {[HR_DUAL_CONVERGED] = "converged",
                                          [HR_DUAL_STALLED] = "stalled",
                                          [HR_DUAL_MAX_ITER] = "max_iter",
                                          [HR_DUAL_TIME_LIMIT] = "time_limit"};
    const hr_dual_batch *batch = &pairs->batch;
    const hr_shape per_pair = HR_VECTOR(batch->n_problems);
    double *objective = NULL;
    double *gap = NULL;
    int64_t *n_iter = NULL;
    int32_t *stop = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, "report/objective", HR_F64, per_pair, &objective));
    HR_CHECK(hr_arrays_add(ctx, arrays, "report/gap", HR_F64, per_pair, &gap));
    HR_CHECK(hr_arrays_add(ctx, arrays, "report/n_iter", HR_I64, per_pair, &n_iter));
    HR_CHECK(hr_arrays_add(ctx, arrays, "report/stop", HR_I32, per_pair, &stop));

    int64_t worst = 0;
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const hr_dual_state *state = &batch->states[p];
        objective[p] = find_objective(batch, &batch->problems[p]);
        if (state->stop == HR_DUAL_NOT_FINITE || !isfinite(objective[p])) return HR_ERR_NUMERIC;
        gap[p] = fmax(state->gap, 0.0);
        n_iter[p] = state->n_steps;
        stop[p] = state->stop == HR_DUAL_RUNNING ? HR_DUAL_TIME_LIMIT : (int32_t)state->stop;
        if (stop[p] > stop[worst] || (stop[p] == stop[worst] && gap[p] > gap[worst])) worst = p;
    }
    HR_CHECK(hr_arrays_put_text(ctx, arrays, "report/stop_reason", reasons[stop[worst]]));
    HR_CHECK(hr_arrays_put(ctx, arrays, "report/class_weight", HR_F64, HR_VECTOR(pairs->n_classes),
                           pairs->class_weight));

    if (stop[worst] != HR_DUAL_CONVERGED)
        warn_unconverged(ctx, &batch->states[worst], (hr_dual_stop)stop[worst]);
    if (batch->sources->kernel.kind == HR_RBF && rows_are_isolated(batch))
        hr_warn(ctx, HR_WARN_DATA,
                "the kernel is nearly zero between all distinct rows, so the model only remembers "
                "them: scale the data or lower gamma (%g)",
                batch->sources->kernel.gamma);
    return HR_OK;
}
