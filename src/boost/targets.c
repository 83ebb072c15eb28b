/* The base scores, and the targets in working units. */
#include <float.h>

#include "boost/boost.h"
#include "boost/custom_loss.h"
#include "boost/loss.h"
#include "boost/purpose.h"
#include "boost/quantile.h"
#include "boost/setup.h"
#include "core/memory.h"
#include "core/number.h"
#include "core/ranks.h"
#include "core/unit.h"

/* Of the weight, for a class that has none. */
static const double LEAST_CLASS_SHARE = 1e-12;

static hr_status check_target(hr_context *ctx, const hr_boost_setup *setup, int64_t row, double y) {
    const hr_loss_kind loss = setup->plan.loss;
    const char *fault = NULL;
    if (hr_loss_is_exponential(loss) && y < 0.0) fault = "is negative";
    if (loss == HR_LOSS_GAMMA && y <= 0.0) fault = "is not positive";
    if (fabs(y) > DBL_MAX / INT32_MAX) fault = "is so large that sums overflow";
    if (!fault) return HR_OK;
    const hr_training *source = hr_boost_source(setup, &row);
    hr_explain(ctx, "%s: the target %s %s, which the loss %s does not allow",
               hr_target_place(source->data, row).text, hr_format_real(y).text, fault,
               hr_loss_name(loss));
    return hr_boost_blame(ctx, setup, source, HR_ERR_DATA);
}

/* The weights are counted in steps of 2^-30, and their sum is below 2^31. */
static hr_status find_class_bases(hr_context *ctx, const hr_boost_setup *setup, int64_t n_classes,
                                  const double *y, double *base) {
    int64_t *weights = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &weights, n_classes));
    for (int64_t row = 0; row < setup->plan.n_training_rows; row++)
        weights[(int64_t)y[row]] += (int64_t)(hr_boost_weight(setup, row) * 0x1p30);
    const hr_status status = hr_ranks_add(ctx, weights, n_classes);
    const double all = setup->total_weight * 0x1p30;
    const double first = hr_log(fmax((double)weights[0] / all, LEAST_CLASS_SHARE));
    for (int64_t c = n_classes == 2; c < n_classes; c++, base++)
        *base = hr_log(fmax((double)weights[c] / all, LEAST_CLASS_SHARE)) -
                (n_classes == 2 ? first : 0.0);
    hr_free(ctx, weights);
    return status;
}

/* The constant of the least loss, or near it. `base` starts as zeros. */
static hr_status find_base(hr_context *ctx, const hr_boost_setup *setup, hr_output output,
                           const double *y, double *base) {
    const hr_boost_plan *plan = &setup->plan;
    if (plan->loss == HR_LOSS_LISTNET) return HR_OK;
    if (plan->loss == HR_LOSS_CUSTOM) return hr_custom_base(ctx, setup, y, base);
    if (plan->loss == HR_LOSS_LOG) return find_class_bases(ctx, setup, output.n_classes, y, base);
    if (plan->loss == HR_LOSS_SQUARED) return hr_boost_mean(ctx, setup, y, base);
    if (!hr_loss_is_exponential(plan->loss))
        return hr_quantile(ctx, y, plan->weights, plan->n_training_rows,
                           plan->loss == HR_LOSS_QUANTILE ? plan->quantile : 0.5, base);
    HR_CHECK(hr_boost_mean(ctx, setup, y, base));
    if (*base < DBL_MIN)
        return hr_fail(ctx, HR_ERR_DATA, "every target is 0, and the loss %s needs a positive one",
                       hr_loss_name(plan->loss));
    *base = hr_log(*base);
    return HR_OK;
}

/* A typical size of the errors of the base: their root mean square for the squared loss, and else
 * one that outliers do not move. Overwrites `errors`. */
static hr_status find_typical_size(hr_context *ctx, const hr_boost_setup *setup, double *errors,
                                   double *size) {
    const hr_boost_plan *plan = &setup->plan;
    const int64_t n = plan->n_training_rows;
    for (int64_t row = 0; row < n; row++)
        errors[row] = hr_boost_weight(setup, row) > 0.0 ? fabs(errors[row]) : 0.0;
    if (plan->loss != HR_LOSS_SQUARED) {
        HR_CHECK(hr_quantile(ctx, errors, plan->weights, n, 0.5, size));
        return *size > 0.0 ? HR_OK : hr_boost_mean(ctx, setup, errors, size);
    }
    HR_CHECK(hr_ranks_largest(ctx, errors, NULL, n, size));
    const double unit = hr_unit_for(*size);
    for (int64_t row = 0; row < n; row++) errors[row] = errors[row] / unit * (errors[row] / unit);
    HR_CHECK(hr_boost_mean(ctx, setup, errors, size));
    *size = sqrt(*size) * unit;
    return HR_OK;
}

static bool is_of_errors(hr_loss_kind loss) {
    return loss >= HR_LOSS_SQUARED && loss <= HR_LOSS_ADAPTIVE_HUBER;
}

/* Sets an output's units and delta. Its targets `y` are overwritten. */
static hr_status choose_units(hr_context *ctx, hr_boost_setup *setup, int64_t o, double base,
                              double *y) {
    const hr_boost_plan *plan = &setup->plan;
    hr_units *units = &setup->units[o];
    *units = (hr_units){1.0, 1.0};
    if (hr_loss_is_exponential(plan->loss)) units->loss = hr_exp((2.0 - plan->power) * base);
    if (!is_of_errors(plan->loss)) return HR_OK;
    for (int64_t row = 0; row < plan->n_training_rows; row++) y[row] -= base;
    double size = 0.0;
    HR_CHECK(find_typical_size(ctx, setup, y, &size));
    const double unit = units->score = units->loss = hr_unit_for(size);
    const double delta = fmin(fmax(setup->values[HR_BOOST_DELTA].number / unit, 0x1p-30), 0x1p30);
    setup->outputs[o].delta = (float)delta;
    if (plan->loss == HR_LOSS_SQUARED) units->loss *= unit;
    if (plan->loss == HR_LOSS_HUBER) units->loss *= unit * fmin(delta, 1.0);
    if (plan->loss == HR_LOSS_ABSOLUTE) units->loss *= 2.0;
    return HR_OK;
}

static void store_targets(hr_context *ctx, hr_boost_setup *setup, int64_t o, double base) {
    const hr_boost_plan *plan = &setup->plan;
    const double centre = is_of_errors(plan->loss) ? base : 0.0;
    const double unit = hr_loss_is_exponential(plan->loss) ? hr_exp(base) : setup->units[o].score;
    const double least = plan->loss == HR_LOSS_GAMMA ? FLT_MIN : -0x1p60;
#pragma omp parallel for num_threads(hr_threads_for(ctx, plan->n_rows))
    for (int64_t row = 0; row < plan->n_rows; row++) {
        const double y = (hr_boost_target(setup, row, o) - centre) / unit;
        setup->targets[o * plan->n_rows + row] = (float)fmin(fmax(y, least), 0x1p60);
    }
}

static hr_status fix_output(hr_context *ctx, hr_boost_setup *setup, int64_t o, double *y) {
    const hr_output output = setup->outputs[o];
    double *base = setup->base + output.first_score;
    for (int64_t row = 0; row < setup->plan.n_rows; row++) {
        y[row] = hr_boost_target(setup, row, o);
        HR_CHECK(check_target(ctx, setup, row, y[row]));
    }
    const int64_t n_scores = hr_count_scores(output.n_classes);
    if (setup->booster.base)
        memcpy(base, setup->booster.base + output.first_score, n_scores * sizeof *base);
    else HR_CHECK(find_base(ctx, setup, output, y, base));
    HR_CHECK(choose_units(ctx, setup, o, *base, y));
    if (setup->plan.loss == HR_LOSS_CUSTOM)
        HR_CHECK(hr_custom_units(ctx, setup, y, *base, &setup->units[o]));
    store_targets(ctx, setup, o, *base);
    for (int64_t k = 0; k < n_scores && setup->plan.loss == HR_LOSS_LOG; k++)
        setup->bases[output.first_score + k] = (float)base[k];
    return HR_OK;
}

hr_status hr_boost_fix_targets(hr_context *ctx, hr_boost_setup *setup) {
    hr_boost_plan *plan = &setup->plan;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &setup->outputs, plan->n_outputs));
    HR_CHECK(HR_ALLOC(ctx, &setup->units, plan->n_outputs));
    HR_CHECK(HR_ALLOC(ctx, &setup->targets, plan->n_outputs * plan->n_rows));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &setup->base, plan->n_scores));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &setup->bases, plan->n_scores));
    plan->outputs = setup->outputs;
    plan->targets = setup->targets;
    plan->bases = setup->bases;

    double *y = NULL;
    hr_status status = HR_ALLOC(ctx, &y, plan->n_rows);
    for (int64_t o = 0, n_before = 0; status == HR_OK && o < plan->n_outputs; o++) {
        const int64_t n_classes = hr_booster_n_classes(&setup->booster, o);
        setup->outputs[o] = (hr_output){(int32_t)n_before, (int32_t)n_classes, 0.0F};
        n_before += hr_count_scores(n_classes);
        status = fix_output(ctx, setup, o, y);
    }
    setup->booster.base = setup->base;
    hr_free(ctx, y);
    return status;
}
