/* The five formulations. */
#include "svm/forms.h"

#include "core/context.h"
#include "core/number.h"
#include "data/limits.h"

static double class_cost(const hr_members *members, int64_t c) {
    double sum = 0.0;
    for (int64_t m = members->class_starts[c]; m < members->class_starts[c + 1]; m++)
        sum += members->cost[m];
    return sum;
}

/* Each side must hold half of nu times the pair's weight, which is hardest for the lightest class
 * against the heaviest. */
static hr_status check_nu(hr_context *ctx, const hr_form *form) {
    double least = INFINITY;
    double most = 0.0;
    int64_t lightest = 0;
    int64_t heaviest = 0;
    for (int64_t c = 0; c < form->members.n_classes; c++) {
        const double weight = class_cost(&form->members, c);
        if (weight > 0.0 && weight < least) least = weight, lightest = c;
        if (weight >= most) most = weight, heaviest = c;
    }
    const double largest_nu = 2.0 * least / (least + most);
    if (form->nu <= largest_nu) return HR_OK;
    const hr_strings *names = &form->classes->names;
    return hr_fail(ctx, HR_ERR_OPTION,
                   "nu = %s is infeasible: for the classes %s and %s, of size %g and %g, nu can be "
                   "at most %s",
                   hr_format_real(form->nu).text, hr_strings_at(names, lightest),
                   hr_strings_at(names, heaviest), least, most, hr_format_real(largest_nu).text);
}

/* Before any row is read. Of sparse rows, the encoding counts the columns in use. */
static hr_status check_size(hr_context *ctx, const hr_training *training) {
    const hr_matrix *m = &training->data->matrix;
    const char *noun = hr_svm_learner.noun;
    if (m->layout != HR_CSR)
        HR_CHECK(hr_check_count(ctx, noun, "columns in use", m->n_cols, INT32_MAX - 1));
    if (!training->classes) return HR_OK;
    return hr_check_count(ctx, noun, "classes", training->classes->names.n, HR_MOST_PAIRED_CLASSES);
}

hr_status hr_form_new(hr_context *ctx, const hr_training *training, const hr_row_split *split,
                      hr_form *form) {
    const hr_option_value *values = training->options->values;
    const hr_svm_type type = hr_svm_type_of(training->options);
    *form = (hr_form){.type = type,
                      .nu = values[HR_SVM_NU].number,
                      .epsilon = type == HR_EPSILON_SVR ? values[HR_SVM_EPSILON].number : 0.0,
                      .targets = training->targets,
                      .classes = training->classes};
    HR_CHECK(check_size(ctx, training));
    HR_CHECK(hr_members_new(ctx, training, split, &form->members));
    return type == HR_NU_SVC ? check_nu(ctx, form) : HR_OK;
}

hr_pair hr_form_pair(const hr_form *form, int64_t i, int64_t j, int64_t most_rows) {
    hr_pair pair = {.classes = {(int32_t)i, (int32_t)j}};
    for (int side = 0; side < 2; side++) {
        const int64_t c = form->targets ? i : pair.classes[side];
        pair.first[side] = (int32_t)form->members.class_starts[c];
        pair.size[side] = (int32_t)hr_min(hr_class_size(&form->members, c), most_rows);
    }
    return pair;
}

/* The sum of a on each side at the start. A fold may be too uneven for nu, and gets what fits. */
static double start_sum(const hr_form *form, const double cost[2]) {
    switch (form->type) {
    case HR_NU_SVC: return fmin(form->nu * (cost[0] + cost[1]) / 2.0, fmin(cost[0], cost[1]));
    case HR_ONE_CLASS: return form->nu * cost[0];
    case HR_NU_SVR: return form->nu * cost[0] / 2.0;
    default: return 0.0;
    }
}

/* Takes variables to their bounds, in order, until their magnitudes add up to `sum`. */
static void fill(hr_variables variables, int64_t first, int64_t last, double sum) {
    for (int64_t v = first; v < last && sum > 0.0; v++) {
        const double share = fmin(fabs(variables.bound[v]), sum);
        variables.beta[v] = copysign(share, variables.bound[v]);
        sum -= share;
    }
}

void hr_form_set_up(const hr_form *form, const hr_pair *pair, int fold, hr_variables variables) {
    const hr_members *members = &form->members;
    double cost[2] = {0.0, 0.0};
    for (int64_t side = 0, v = 0; side < 2; side++) {
        const double y = side == 0 ? 1.0 : -1.0;
        double sum = 0.0;
        for (int64_t m = pair->first[side]; m < pair->first[side] + pair->size[side]; m++, v++) {
            const bool held_out = fold != HR_NO_FOLD && members->fold[m] == fold;
            variables.row[v] = members->row[m];
            variables.bound[v] = held_out ? 0.0 : y * members->cost[m];
            variables.beta[v] = 0.0;
            variables.f[v] = hr_form_linear(form, variables, v);
            sum += fabs(variables.bound[v]);
        }
        cost[side] = sum;
    }
    fill(variables, 0, pair->size[0], start_sum(form, cost));
    fill(variables, pair->size[0], variables.n, start_sum(form, cost));
}

/* The solution is still feasible, except in the nu form, whose sums grow with C. */
void hr_form_raise(const hr_form *form, double ratio, hr_variables variables) {
    const double stretch = hr_form_is_by_sign(form) ? ratio : 1.0;
    for (int64_t v = 0; v < variables.n; v++) {
        const double linear = hr_form_linear(form, variables, v);
        variables.bound[v] *= ratio;
        variables.beta[v] *= stretch;
        variables.f[v] = linear + stretch * (variables.f[v] - linear);
    }
}

/* The f that the free ones among some variables share at the optimum; with none free, the middle
 * of the range that the others leave, or its one end. NaN if none of them takes part. */
static double find_level(hr_variables variables, int64_t first, int64_t last) {
    double free_sum = 0.0;
    int64_t n_free = 0;
    double above = INFINITY;
    double below = -INFINITY;
    for (int64_t v = first; v < last; v++) {
        const bool can_rise = hr_dual_can_rise(variables.beta[v], variables.bound[v]);
        const bool can_fall = hr_dual_can_fall(variables.beta[v], variables.bound[v]);
        const double f = variables.f[v];
        if (can_rise && can_fall) free_sum += f, n_free++;
        else if (can_rise) above = f < above ? f : above;
        else if (can_fall) below = f > below ? f : below;
    }
    if (n_free > 0) return free_sum / (double)n_free;
    if (isfinite(above) == isfinite(below)) return 0.5 * (above + below);
    return isfinite(above) ? above : below;
}

/* beta' K beta / 2 + linear' beta, in which K beta is f - linear. */
static double find_objective(const hr_form *form, hr_variables variables) {
    double sum = 0.0;
    for (int64_t v = 0; v < variables.n; v++)
        sum += variables.beta[v] * (variables.f[v] + hr_form_linear(form, variables, v));
    return 0.5 * sum;
}

hr_outcome hr_form_conclude(const hr_form *form, const hr_pair *pair, hr_variables variables) {
    const bool by_sign = hr_form_is_by_sign(form);
    const double upper = find_level(variables, 0, by_sign ? pair->size[0] : variables.n);
    const double lower = by_sign ? find_level(variables, pair->size[0], variables.n) : upper;
    const double objective = find_objective(form, variables);
    /* A problem with an empty side always favours the other. */
    if (isnan(upper) || isnan(lower))
        return (hr_outcome){1.0, (double)(!isnan(upper) - !isnan(lower)), objective};
    const double margin = form->type == HR_NU_SVC ? 0.5 * (upper - lower) : 1.0;
    return (hr_outcome){margin, -0.5 * (upper + lower) / margin, objective / margin / margin};
}
