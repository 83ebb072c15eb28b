/* What is kept of solved groups: a few numbers for each pair, and the non-zero coefficients. */
#include "svm/solution.h"

#include "core/context.h"
#include "core/memory.h"
#include "svm/calibrate.h"

hr_status hr_solution_new(hr_context *ctx, const hr_form *form, bool calibrated, hr_arrays *arrays,
                          hr_solution *solution) {
    *solution = (hr_solution){.form = form,
                              .arrays = arrays,
                              .calibrated = calibrated,
                              .n_pairs = hr_pair_count(form->members.n_classes),
                              .least_margin = INFINITY};
    const hr_shape pairs = HR_VECTOR(solution->n_pairs);
    HR_CHECK(hr_arrays_add(ctx, arrays, "learner/intercept", HR_F64, pairs, &solution->intercept));
    HR_CHECK(hr_arrays_add(ctx, arrays, "report/objective", HR_F64, pairs, &solution->objective));
    HR_CHECK(hr_arrays_add(ctx, arrays, "report/gap", HR_F64, pairs, &solution->gap));
    HR_CHECK(hr_arrays_add(ctx, arrays, "report/n_iter", HR_I64, pairs, &solution->n_iter));
    HR_CHECK(hr_arrays_add(ctx, arrays, "report/stop", HR_I32, pairs, &solution->stop));
    if (calibrated && form->classes) {
        HR_CHECK(hr_arrays_add(ctx, arrays, "calibration/a", HR_F64, pairs, &solution->platt_a));
        HR_CHECK(hr_arrays_add(ctx, arrays, "calibration/b", HR_F64, pairs, &solution->platt_b));
    }
    HR_CHECK(HR_ALLOC_ZERO(ctx, &solution->is_own, solution->n_pairs));
    return HR_ALLOC_ZERO(ctx, &solution->coef_starts, solution->n_pairs + 1);
}

void hr_solution_clear(hr_context *ctx, hr_solution *solution) {
    hr_free(ctx, solution->coef);
    hr_free(ctx, solution->coef_member);
    hr_free(ctx, solution->coef_starts);
    hr_free(ctx, solution->is_own);
    *solution = (hr_solution){0};
}

/* A model of two classes is stored negated. */
static double model_sign(const hr_form *form) {
    return form->classes && form->members.n_classes == 2 ? -1.0 : 1.0;
}

/* A pair's whole problem, at a glance. */
typedef struct summary {
    hr_outcome outcome;
    int64_t n_coefs;
    bool linked;
} summary;

/* If the kernel vanishes between rows, K is the identity and K beta is beta itself. A few repeated
 * rows do not make such a model any better, so they do not count as links. */
static summary summarise(const hr_form *form, const hr_pair *pair, hr_variables variables) {
    const int64_t n = hr_pair_n_rows(form, pair);
    int64_t n_coefs = 0;
    int64_t n_near = 0;
    for (int64_t v = 0; v < n; v++) {
        const double beta = hr_form_beta(form, pair, variables, v);
        const double from_others = variables.f[v] - hr_form_linear(form, variables, v) - beta;
        n_coefs += beta != 0.0;
        n_near += fabs(from_others) > 1e-5 * fabs(beta);
    }
    return (summary){hr_form_conclude(form, pair, variables), n_coefs, n_near > n / 50};
}

static hr_status note_pair(hr_context *ctx, hr_solution *self, const hr_group *group, int64_t p,
                           const summary *found) {
    const hr_form *form = self->form;
    const hr_pair *pair = &group->pairs[p];
    const hr_outcome outcome = found->outcome;
    if (outcome.margin == 0.0)
        return hr_fail(ctx, HR_ERR_DATA,
                       "nu = %g leaves no margin between the classes %s and %s: raise nu, or "
                       "change the kernel",
                       form->nu, hr_strings_at(&form->classes->names, pair->classes[0]),
                       hr_strings_at(&form->classes->names, pair->classes[1]));
    if (!isfinite(outcome.objective) || !isfinite(outcome.intercept)) return HR_ERR_NUMERIC;

    const hr_dual_state *state = &group->batch.states[p * group->n_runs];
    const hr_pair whole = hr_form_pair(form, pair->classes[0], pair->classes[1], INT32_MAX);
    const bool cut = hr_pair_n_variables(pair) < hr_pair_n_variables(&whole);
    const int64_t at = group->first_pair + p;
    self->is_own[at] = true;
    self->intercept[at] = model_sign(form) * outcome.intercept;
    self->objective[at] = outcome.objective;
    self->gap[at] = fmax(state->gap, 0.0);
    self->n_iter[at] = state->n_steps;
    self->stop[at] = cut || state->stop == HR_DUAL_RUNNING ? HR_DUAL_TIME_LIMIT : state->stop;
    self->coef_starts[at + 1] = self->coef_starts[at] + found->n_coefs;
    self->n_cut_pairs += cut;
    self->n_linked_pairs += found->linked;
    self->least_margin = fmin(self->least_margin, outcome.margin);
    return HR_OK;
}

static void keep_coefficients(const hr_solution *self, const hr_group *group, int64_t p,
                              double margin) {
    const hr_pair *pair = &group->pairs[p];
    const hr_variables variables = hr_group_variables(group, p, HR_NO_FOLD);
    int64_t at = self->coef_starts[group->first_pair + p];
    for (int64_t v = 0; v < hr_pair_n_rows(self->form, pair); v++) {
        const double beta = hr_form_beta(self->form, pair, variables, v);
        if (beta == 0.0) continue;
        self->coef_member[at] = (int32_t)hr_pair_member(pair, v);
        self->coef[at++] = model_sign(self->form) * beta / margin;
    }
}

/* Each row's decision value from the fold that held it out, written over the whole problem's f. */
static double *held_out_values(const hr_form *form, const hr_group *group, int64_t p) {
    const hr_pair *pair = &group->pairs[p];
    const double *sums[HR_N_FOLDS];
    hr_outcome outcomes[HR_N_FOLDS];
    for (int fold = 0; fold < HR_N_FOLDS; fold++) {
        const hr_variables variables = hr_group_variables(group, p, fold);
        sums[fold] = variables.f;
        outcomes[fold] = hr_form_conclude(form, pair, variables);
    }
    double *values = hr_group_variables(group, p, HR_NO_FOLD).f;
    for (int64_t v = 0; v < hr_pair_n_rows(form, pair); v++) {
        const int fold = (uint8_t)form->members.fold[hr_pair_member(pair, v)];
        const hr_outcome by = outcomes[fold];
        values[v] = by.margin == 0.0 ? 0.0 : sums[fold][v] / by.margin + by.intercept;
    }
    return values;
}

static void fit_sigmoid(const hr_solution *self, const hr_group *group, int64_t p) {
    const int32_t *size = group->pairs[p].size;
    const hr_sigmoid fit = hr_fit_sigmoid(held_out_values(self->form, group, p), size[0], size[1]);
    self->platt_a[group->first_pair + p] = fit.a;
    self->platt_b[group->first_pair + p] = fit.b;
}

static hr_status store_noise_scale(hr_context *ctx, const hr_solution *self,
                                   const hr_group *group) {
    const hr_form *form = self->form;
    const int64_t n = hr_pair_n_rows(form, group->pairs);
    double *residuals = held_out_values(form, group, 0);
    for (int64_t m = 0; m < n; m++) residuals[m] -= form->targets[form->members.row[m]];
    const double scale = hr_fit_noise_scale(residuals, n);
    return hr_arrays_put(ctx, self->arrays, "calibration/noise_scale", HR_F64, HR_SCALAR, &scale);
}

static hr_status store_marks(hr_context *ctx, const hr_solution *self, const hr_group *group) {
    const hr_variables variables = hr_group_variables(group, 0, HR_NO_FOLD);
    for (int64_t v = 0; v < variables.n; v++) variables.f[v] += *self->intercept;
    double marks[HR_N_MARKS];
    if (hr_fit_marks(variables.f, variables.n, marks))
        return hr_arrays_put(ctx, self->arrays, "calibration/marks", HR_F64, HR_VECTOR(HR_N_MARKS),
                             marks);
    hr_warn(ctx, HR_WARN_DATA,
            "the model has no probabilities: they need %d normal training rows and as many "
            "outliers, so add rows or move nu toward 0.5",
            HR_N_MARKS / 2);
    return HR_OK;
}

static hr_status add_pairs(hr_context *ctx, hr_solution *self, const hr_group *group,
                           summary *found) {
#pragma omp parallel for schedule(guided) num_threads(hr_threads_for(ctx, group->batch.n_variables))
    for (int64_t p = 0; p < group->n_pairs; p++)
        found[p] =
            summarise(self->form, &group->pairs[p], hr_group_variables(group, p, HR_NO_FOLD));
    for (int64_t p = 0; p < group->n_pairs; p++)
        HR_CHECK(note_pair(ctx, self, group, p, found + p));

    const int64_t n_coefs = self->coef_starts[group->first_pair + group->n_pairs];
    HR_CHECK(HR_RESIZE(ctx, &self->coef_member, n_coefs));
    HR_CHECK(HR_RESIZE(ctx, &self->coef, n_coefs));
#pragma omp parallel for schedule(guided) num_threads(hr_threads_for(ctx, group->batch.n_variables))
    for (int64_t p = 0; p < group->n_pairs; p++) {
        keep_coefficients(self, group, p, found[p].outcome.margin);
        if (self->platt_a) fit_sigmoid(self, group, p);
    }
    return HR_OK;
}

void hr_solution_skip_to(hr_solution *solution, int64_t pair) {
    for (int64_t p = solution->n_added; p < pair; p++)
        solution->coef_starts[p + 1] = solution->coef_starts[p];
    solution->n_added = pair;
}

hr_status hr_solution_add(hr_context *ctx, hr_solution *solution, const hr_group *group) {
    summary *found = NULL;
    hr_solution_skip_to(solution, group->first_pair);
    solution->n_added += group->n_pairs;
    HR_CHECK(HR_ALLOC(ctx, &found, group->n_pairs));
    const hr_status status = add_pairs(ctx, solution, group, found);
    hr_free(ctx, found);
    if (status != HR_OK || !solution->calibrated || solution->form->classes) return status;
    return solution->form->targets ? store_noise_scale(ctx, solution, group)
                                   : store_marks(ctx, solution, group);
}
