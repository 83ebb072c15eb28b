/* How a fit went: its stop reason, and its warnings. */
#include "core/context.h"
#include "svm/solution.h"

static int64_t find_worst_pair(const hr_solution *solution) {
    const int32_t *stop = solution->stop;
    const double *gap = solution->gap;
    int64_t worst = 0;
    for (int64_t p = 0; p < solution->n_pairs; p++)
        if (stop[p] > stop[worst] || (stop[p] == stop[worst] && gap[p] > gap[worst])) worst = p;
    return worst;
}

static void warn_unconverged(hr_context *ctx, const hr_solution *solution, int64_t pair,
                             double tol) {
    static const char *const causes[] = {
        [HR_DUAL_STALLED] = "rounding errors stopped its progress; scale the data or lower C",
        [HR_DUAL_MAX_ITER] = "it reached max_iter; scale the data, lower C or raise max_iter",
        [HR_DUAL_TIME_LIMIT] = "it reached time_limit",
    };
    if (solution->n_cut_pairs > 0)
        hr_warn(ctx, HR_WARN_CONVERGENCE,
                "the solver did not converge: it reached time_limit, so %" PRId64 " of %" PRId64
                " pairs of classes were fitted to only %d rows a class; the largest gap is %.3g",
                solution->n_cut_pairs, solution->n_pairs, HR_LATE_ROWS, solution->gap[pair]);
    else
        hr_warn(ctx, HR_WARN_CONVERGENCE,
                "the solver did not converge: after %" PRId64
                " iterations the gap is %.3g, with tol = %g, and %s",
                solution->n_iter[pair], solution->gap[pair], tol, causes[solution->stop[pair]]);
}

static void warn_of_small_classes(hr_context *ctx, const hr_form *form) {
    int64_t n_small = 0;
    int64_t smallest = 0;
    int64_t fewest = HR_N_FOLDS;
    for (int64_t c = 0; c < form->members.n_classes; c++) {
        const int64_t size = hr_class_size(&form->members, c);
        if (size == 0 || size >= HR_N_FOLDS) continue;
        n_small++;
        if (size < fewest) fewest = size, smallest = c;
    }
    if (n_small == 0) return;
    hr_warn(ctx, HR_WARN_DATA,
            "class %s has %" PRId64 " row%s, fewer than the %d folds that probabilities are fitted "
            "on, so its probabilities%s say little",
            hr_strings_at(&form->classes->names, smallest), fewest, fewest == 1 ? "" : "s",
            HR_N_FOLDS, n_small > 1 ? ", and those of other small classes," : "");
}

static void warn_of_mistakes(hr_context *ctx, const hr_solution *solution, hr_kernel kernel,
                             double tol) {
    const bool can_vanish = kernel.kind == HR_RBF || kernel.kind == HR_EXP_CHI2;
    if (can_vanish && solution->n_linked_pairs == 0 && solution->coef_starts[solution->n_pairs] > 1)
        hr_warn(ctx, HR_WARN_DATA,
                "the kernel is nearly zero between all distinct rows, so the model only remembers "
                "them: scale the data or lower gamma (%g)",
                kernel.gamma);
    if (solution->form->type == HR_NU_SVC && solution->least_margin < tol)
        hr_warn(ctx, HR_WARN_DATA,
                "nu = %g leaves a margin of %.3g, below tol = %g, so the model may be mostly "
                "noise: raise nu or lower tol",
                solution->form->nu, solution->least_margin, tol);
    if (solution->platt_a) warn_of_small_classes(ctx, solution->form);
}

hr_status hr_solution_report(hr_context *ctx, const hr_solution *solution, hr_kernel kernel,
                             double tol) {
    static const char *const reasons[] = {[HR_DUAL_CONVERGED] = "converged",
                                          [HR_DUAL_STALLED] = "stalled",
                                          [HR_DUAL_MAX_ITER] = "max_iter",
                                          [HR_DUAL_TIME_LIMIT] = "time_limit"};
    const hr_form *form = solution->form;
    const int64_t worst = find_worst_pair(solution);
    HR_CHECK(hr_arrays_put_text(ctx, solution->arrays, "report/stop_reason",
                                reasons[solution->stop[worst]]));
    HR_CHECK(hr_arrays_put(ctx, solution->arrays, "report/class_weight", HR_F64,
                           HR_VECTOR(form->classes ? form->members.n_classes : 1),
                           form->members.class_weight));
    if (solution->stop[worst] != HR_DUAL_CONVERGED) warn_unconverged(ctx, solution, worst, tol);
    warn_of_mistakes(ctx, solution, kernel, tol);
    return HR_OK;
}
