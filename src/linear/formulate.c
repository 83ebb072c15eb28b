/* From the options to the loss, the penalty and the solver. */
#include <string.h>

#include "core/context.h"
#include "linear/setup.h"

static hr_linear_loss loss_of(const hr_linear_setup *setup) {
    const double h = setup->values[HR_LINEAR_HUBER_WIDTH].number;
    const double epsilon = setup->values[HR_LINEAR_EPSILON].number;
    const int32_t k = (int32_t)setup->n_classes;
    if (setup->scheme == HR_ALL_MARGINS)
        return (hr_linear_loss){.family = HR_CRAMMER_SINGER, .span = k};
    if (setup->scheme == HR_MULTINOMIAL) return (hr_linear_loss){.family = HR_SOFTMAX, .span = k};
    const hr_linear_loss losses[] = {
        [HR_SQUARED_HINGE] = {.margin = 1.0, .kappa = 0.5, .high = INFINITY},
        [HR_HINGE] = {.margin = 1.0, .high = 1.0},
        [HR_HUBER_HINGE] = {.margin = 1.0 + h, .kappa = 2.0 * h, .high = 1.0},
        [HR_LOGISTIC_LOSS] = {.family = HR_LOGISTIC},
        [HR_INSENSITIVE] = {.regresses = 1.0, .epsilon = epsilon, .low = -1.0, .high = 1.0},
        [HR_SQUARED_INSENSITIVE] = {.regresses = 1.0,
                                    .epsilon = epsilon,
                                    .kappa = 0.5,
                                    .low = -INFINITY,
                                    .high = INFINITY},
        [HR_ONE_CLASS_LOSS] = {.high = 1.0}};
    hr_linear_loss loss = losses[setup->kind];
    loss.span = 1;
    return loss;
}

static hr_status choose_scheme(hr_linear_setup *setup) {
    const hr_scheme asked = (hr_scheme)setup->values[HR_LINEAR_MULTI_CLASS].word;
    const hr_linear_kind needed = asked == HR_ALL_MARGINS ? HR_HINGE : HR_LOGISTIC_LOSS;
    if (asked >= HR_ALL_MARGINS && setup->kind != needed)
        return hr_fail(setup->ctx, HR_ERR_OPTION, "multi_class %s needs the loss %s, not %s",
                       hr_scheme_name(asked), hr_linear_kind_name(needed),
                       hr_linear_kind_name(setup->kind));
    /* As in LIBLINEAR, Crammer and Singer's two classes have a vector each. */
    setup->scheme = setup->n_classes > 2 || asked == HR_ALL_MARGINS ? asked : HR_OVR;
    setup->n_tasks =
        setup->scheme >= HR_ALL_MARGINS ? 1 : hr_count_vectors(setup->scheme, setup->n_classes);
    return HR_OK;
}

static void choose_penalties(hr_linear_setup *setup) {
    const hr_option_value *values = setup->values;
    const double ratio = values[HR_LINEAR_L1_RATIO].number;
    const hr_penalty penalties[] = {[HR_L2] = {.l2 = 1.0},
                                    [HR_L1] = {.l1 = 1.0},
                                    [HR_ELASTIC_NET] = {.l1 = ratio, .l2 = 1.0 - ratio},
                                    [HR_NO_PENALTY] = {.l1 = 0.0}};
    const hr_option_value *covers = &values[HR_LINEAR_PENALIZE_INTERCEPT];
    const bool is_covered =
        setup->kind != HR_ONE_CLASS_LOSS &&
        (covers->word == HR_NO_WORD ? covers->number != 0.0
                                    : values[HR_LINEAR_MULTI_CLASS].word != HR_MULTINOMIAL);
    setup->penalties[0] = setup->penalties[1] = penalties[values[HR_LINEAR_PENALTY].word];
    if (values[HR_LINEAR_FIT_INTERCEPT].number == 0.0) return;
    setup->intercept_scaling = is_covered ? values[HR_LINEAR_INTERCEPT_SCALING].number : 1.0;
    if (!is_covered) setup->penalties[1] = penalties[HR_NO_PENALTY];
}

const char *hr_dual_obstacle(const hr_linear_setup *setup) {
    if (setup->loss.family != HR_QUADRATIC || setup->kind == HR_ONE_CLASS_LOSS)
        return "a hinge or an epsilon-insensitive loss, and multi_class ovr or ovo";
    return setup->penalties[1].l2 != 1.0 ? "the penalty l2, also on the intercept" : NULL;
}

static hr_status check_method(const hr_linear_setup *setup) {
    const char *obstacle = NULL;
    if (setup->method == HR_ACCELERATED && hr_loss_has_kinks(&setup->loss))
        obstacle =
            "a smooth loss: squared-hinge, huber-hinge, logistic or squared-epsilon-insensitive";
    if (setup->method == HR_BARZILAI) obstacle = hr_dual_obstacle(setup);
    if (!obstacle) return HR_OK;
    return hr_fail(setup->ctx, HR_ERR_OPTION, "the solver %s needs %s; auto solves everything",
                   setup->values[HR_LINEAR_SOLVER].text, obstacle);
}

static hr_status check_task(const hr_linear_setup *setup) {
    const hr_option_value *values = setup->values;
    const bool classifies = setup->training->task == HR_TASK_CLASSIFY;
    const bool has_alphas = values[HR_LINEAR_ALPHAS].word != HR_LINEAR_NONE;
    const char *fault = NULL;
    if (!classifies && values[HR_LINEAR_CLASS_WEIGHT].word != HR_LINEAR_NONE)
        fault = "class_weight is only for classes";
    if (has_alphas && (!classifies || setup->loss.span > 1))
        fault = "alphas is only for classes, with multi_class ovr or ovo";
    if (values[HR_LINEAR_ALPHAS].word == HR_NO_WORD && values[HR_LINEAR_ALPHAS].n_numbers == 0)
        fault = "alphas is empty";
    if (hr_loss_has_kinks(&setup->loss) && setup->penalties[0].l2 != 1.0)
        fault = setup->scheme == HR_ALL_MARGINS
                    ? "multi_class crammer-singer needs the penalty l2"
                    : "the losses hinge and epsilon-insensitive need the penalty "
                      "l2; their squares take any";
    if (setup->kind == HR_ONE_CLASS_LOSS &&
        (setup->penalties[0].l2 != 1.0 || setup->intercept_scaling == 0.0 || setup->standardises))
        fault = "the loss one-class needs the penalty l2 and an intercept, and cannot standardize";
    return fault ? hr_fail(setup->ctx, HR_ERR_OPTION, "%s", fault) : HR_OK;
}

/* Whoever sets it alone has most likely taken it for the `folds` of a search. */
static void warn_of_idle_folds(const hr_linear_setup *setup) {
    const char *n_folds = setup->values[HR_LINEAR_N_FOLDS].text;
    if (setup->values[HR_LINEAR_ALPHAS].word != HR_LINEAR_NONE ||
        strcmp(n_folds, hr_linear_options.rows[HR_LINEAR_N_FOLDS].info.default_text) == 0)
        return;
    hr_warn(setup->ctx, HR_WARN_DATA,
            "n_folds is %s, but only alphas uses it; cross-validation and search go by folds",
            n_folds);
}

hr_status hr_linear_formulate(hr_linear_setup *setup) {
    const hr_method asked = (hr_method)setup->values[HR_LINEAR_SOLVER].word;
    setup->kind = hr_linear_kind_of(setup->training->options);
    setup->method = asked == HR_AUTO_METHOD ? HR_NEWTON : asked;
    setup->standardises = setup->values[HR_LINEAR_STANDARDIZE].number != 0.0;
    HR_CHECK(choose_scheme(setup));
    setup->loss = loss_of(setup);
    choose_penalties(setup);
    HR_CHECK(check_task(setup));
    warn_of_idle_folds(setup);
    return check_method(setup);
}
