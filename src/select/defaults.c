/* The search that each learner gets if none is asked for. An axis starts at its smoothest model
 * where it can, since ties go to the first candidate. */
#include "select/defaults.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/number.h"
#include "data/survey.h"
#include "forest/forest.h"
#include "linear/linear.h"
#include "model/purpose.h"
#include "svm/svm.h"

enum { MOST_VALUES = 8, DIGITS = 3 };

#define ADD_WORDS(ctx, axes, name, ...)                                                            \
    hr_axes_add(ctx, axes, name, (const char *[]){__VA_ARGS__},                                    \
                HR_COUNT_OF(((const char *[]){__VA_ARGS__})))
#define ADD_MULTIPLES(ctx, axes, name, unit, ...)                                                  \
    add_multiples(ctx, axes, name, unit, (const double[]){__VA_ARGS__},                            \
                  HR_COUNT_OF(((const double[]){__VA_ARGS__})))

/* A value that is short to read and to type again. */
static hr_numeral shorten(double value) {
    if (value == 0.0) return hr_format_real(value);
    const int exponent = (int)floor(log10(value)) - (DIGITS - 1);
    hr_numeral spelt;
    (void)snprintf(spelt.text, sizeof spelt.text, "%llde%d", llround(value / pow(10, exponent)),
                   exponent);
    return spelt;
}

/* A unit that the data does not give, being constant or not finite, is 1. */
static hr_status add_multiples(hr_context *ctx, hr_axes *axes, const char *name, double unit,
                               const double *factors, int64_t n) {
    hr_numeral numerals[MOST_VALUES];
    const char *values[MOST_VALUES];
    for (int64_t i = 0; i < n; i++) {
        numerals[i] = shorten(factors[i] * (unit > 1e-290 && unit < 1e290 ? unit : 1.0));
        values[i] = numerals[i].text;
    }
    return hr_axes_add(ctx, axes, name, values, n);
}

/* The standard deviation of the target of a regression, and else 1. */
static double target_spread(const hr_problem *problem) {
    if (problem->task != HR_TASK_REGRESS) return 1.0;
    double total = 0.0;
    double mean = 0.0;
    double squares = 0.0;
    for (int64_t row = 0; row < problem->n_rows; row++) {
        const double weight = hr_row_weight(problem->data, row);
        const double offset = problem->data->target.numbers[row] - mean;
        if (weight == 0.0) continue;
        mean += offset * weight / (total + weight);
        squares += offset * offset * weight * total / (total + weight);
        total += weight;
    }
    return sqrt(squares / total);
}

static hr_status add_nu(hr_context *ctx, hr_axes *axes) {
    return ADD_WORDS(ctx, axes, "nu", "0.5", "0.25", "0.1", "0.05", "0.02");
}

static hr_status add_kernel_axes(hr_context *ctx, hr_kernel_kind kernel, double scale,
                                 hr_axes *axes) {
    if (kernel == HR_RBF || kernel == HR_EXP_CHI2)
        return ADD_MULTIPLES(ctx, axes, "gamma", scale, 1.0 / 16, 0.25, 1, 4, 16);
    if (kernel == HR_SIGMOID)
        return ADD_MULTIPLES(ctx, axes, "gamma", scale, 1.0 / 64, 1.0 / 16, 0.25, 1);
    if (kernel != HR_POLY) return HR_OK;
    /* Where coef0 is 0, another gamma is only another C. */
    HR_CHECK(ADD_WORDS(ctx, axes, "degree", "2", "3"));
    return ADD_WORDS(ctx, axes, "coef0", "0", "1");
}

static hr_status add_svm_axes(hr_context *ctx, const hr_problem *problem, const hr_options *options,
                              hr_axes *axes) {
    const hr_svm_type type = hr_svm_type_of(options);
    const hr_kernel_kind kernel = hr_svm_kernel_of(options);
    const hr_matrix *matrix = &problem->data->matrix;
    const double spread = target_spread(problem);
    double variance = 0.0;
    if (matrix->n_cols > 0) HR_CHECK(hr_matrix_variance(ctx, matrix, &variance));
    const double scale = 1.0 / ((double)matrix->n_cols * variance);

    /* A linear kernel has no gamma to bring its values near 1, so C makes up for their size. */
    const double cost = spread * (kernel == HR_LINEAR ? scale : 1.0);
    if (type == HR_NU_SVC || type == HR_ONE_CLASS) HR_CHECK(add_nu(ctx, axes));
    else HR_CHECK(ADD_MULTIPLES(ctx, axes, "C", cost, 0.25, 1, 4, 16, 64));
    if (type == HR_EPSILON_SVR) HR_CHECK(ADD_MULTIPLES(ctx, axes, "epsilon", spread, 0.2, 0.02));
    return add_kernel_axes(ctx, kernel, scale, axes);
}

static hr_status add_linear_axes(hr_context *ctx, const hr_problem *problem,
                                 const hr_options *options, hr_axes *axes) {
    const char *penalty = options->values[HR_LINEAR_PENALTY].text;
    const bool has_alphas = strcmp(options->values[HR_LINEAR_ALPHAS].text, "none") != 0;
    const double spread = target_spread(problem);
    /* Of the losses, only this one grows otherwise than the penalty with the target's scale. */
    const double cost = hr_linear_kind_of(options) == HR_INSENSITIVE ? spread : 1.0;
    if (problem->task == HR_TASK_DETECT) return add_nu(ctx, axes);
    if (!has_alphas && strcmp(penalty, "none") != 0)
        HR_CHECK(ADD_MULTIPLES(ctx, axes, "C", cost, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 100));
    if (strcmp(penalty, "elasticnet") == 0)
        HR_CHECK(ADD_WORDS(ctx, axes, "l1_ratio", "0.9", "0.5", "0.1"));
    if (problem->task != HR_TASK_REGRESS) return HR_OK;
    return ADD_MULTIPLES(ctx, axes, "epsilon", spread, 0, 0.1, 0.5);
}

static hr_status add_forest_axes(hr_context *ctx, const hr_problem *problem, hr_axes *axes) {
    if (problem->task == HR_TASK_CLASSIFY)
        HR_CHECK(ADD_WORDS(ctx, axes, "max_features", "log2", "sqrt", "0.4"));
    else HR_CHECK(ADD_WORDS(ctx, axes, "max_features", "0.3", "0.6", "1.0"));
    return ADD_WORDS(ctx, axes, "min_samples_leaf", "10", "3", "1");
}

/* C, gamma and epsilon are in the units that the learner sees. */
static hr_status add_margin_axes(hr_context *ctx, hr_problem problem, const hr_options *options,
                                 hr_axes *axes) {
    const hr_purpose purpose = hr_purpose_settle(problem.learner, options, problem.data, NULL);
    const hr_recipe recipe = hr_recipe_for(problem.learner, &purpose, problem.data);
    hr_status status = HR_OK;
    hr_options *settled = NULL;
    hr_arrays *arrays = NULL;
    hr_transform transform = {0};
    hr_plain plain = {0};
    HR_TRY(hr_options_settle(ctx, problem.learner, options, purpose.task, &settled));
    HR_TRY(hr_arrays_new(ctx, &arrays));
    if (problem.data->matrix.n_cols > 0) {
        HR_TRY(hr_transform_fit(ctx, &recipe, problem.data, arrays, &transform));
        HR_TRY(hr_transform_apply_with_target(ctx, &transform, problem.data, &plain));
        problem.data = &plain.data;
    }
    status = problem.learner == &hr_svm_learner ? add_svm_axes(ctx, &problem, settled, axes)
                                                : add_linear_axes(ctx, &problem, settled, axes);
done:
    hr_plain_clear(ctx, &plain);
    hr_transform_clear(&transform);
    hr_arrays_free(arrays);
    hr_options_free(settled);
    return status;
}

hr_status hr_default_axes(hr_context *ctx, const hr_problem *problem, const hr_options *options,
                          hr_axes *axes) {
    if (problem->learner == &hr_svm_learner || problem->learner == &hr_linear_learner)
        return add_margin_axes(ctx, *problem, options, axes);
    if (problem->learner == &hr_forest_learner) return add_forest_axes(ctx, problem, axes);
    return ADD_WORDS(ctx, axes, "budget", "0.5", "1", "1.5");
}
