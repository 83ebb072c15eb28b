/* The flags of liblinear-train. */
#include "linear_flags.h"

#include <math.h>
#include <stdlib.h>

static int settle_search(training *t, int type, bool type_given) {
    if (!t->n_folds) t->n_folds = 5;
    if (!type_given) {
        tell("Solver not specified. Using -s 2");
        return SQUARED_HINGE_TYPE;
    }
    if (type == LOGISTIC_TYPE || type == SQUARED_HINGE_TYPE || type == SQUARED_REGRESSION_TYPE)
        return type;
    tell("Warm-start parameter search only available for -s 0, -s 2 and -s 11");
    quit_with_usage();
}

linear_flags linear_flags_read(words *w, training *t) {
    linear_flags f = {.cost = 1.0, .epsilon = 0.1, .nu = 0.5, .eps = NAN, .bias = -1.0};
    int type = 1;
    bool type_given = false;
    for (const char *flag; (flag = words_flag(w));) {
        if (training_flag(t, w, flag)) continue;
        type_given |= *flag == 's';
        f.cost_given |= *flag == 'c';
        f.epsilon_given |= *flag == 'p';
        switch (*flag) {
        case 's': type = words_int(w); break;
        case 'c': f.cost = words_real(w); break;
        case 'p': f.epsilon = words_real(w); break;
        case 'n': f.nu = words_real(w); break;
        case 'e': f.eps = words_real(w); break;
        case 'B': f.bias = words_real(w); break;
        case 'R': f.free_bias = true; break;
        case 'C': f.searches = true; break;
        default: words_refuse("unknown option", flag);
        }
    }
    f.type = linear_type_find(f.searches ? settle_search(t, type, type_given) : type);
    return f;
}

static const char *first_fault(const linear_flags *f) {
    if (f->eps <= 0.0) return "eps <= 0";
    if (f->cost <= 0.0) return "C <= 0";
    if (!f->type) return "unknown solver type";
    if (f->type->task == HR_TASK_REGRESS && f->epsilon < 0.0) return "p < 0";
    if (f->type->task == HR_TASK_DETECT && f->bias >= 0.0)
        return "prob->bias >=0, but this is ignored in ONECLASS_SVM";
    if (f->free_bias && f->bias != 1.0)
        return "To not regularize bias, must specify -B 1 along with -R";
    if (f->free_bias && f->type->dual)
        return "-R option supported only for solver L2R_LR, L2R_L2LOSS_SVC, L1R_L2LOSS_SVC, "
               "L1R_LR, and L2R_L2LOSS_SVR";
    return NULL;
}

void linear_flags_check(const linear_flags *f) {
    const char *fault = first_fault(f);
    if (fault) quit("ERROR: %s", fault);
}

/* Each of LIBLINEAR's solvers has a test of its own, and the library has the duality gap. So -e
 * moves the default tolerance by the factor that it moves LIBLINEAR's, within what makes sense. */
static void scale_tolerance(const linear_flags *f, const training *t) {
    const double usual = strtod(hr_options_get(t->options, "tol"), NULL);
    training_set_real(t, "tol", fmin(fmax(usual * f->eps / f->type->default_eps, 1e-10), 1e-2));
}

void linear_flags_apply(const linear_flags *f, const training *t) {
    const linear_type *type = f->type;
    training_set(t, "loss", type->loss);
    if (type->l1) training_set(t, "penalty", "l1");
    if (type->all_classes_at_once) training_set(t, "multi_class", "crammer-singer");
    if (!isnan(f->eps)) scale_tolerance(f, t);
    if (type->task == HR_TASK_DETECT) {
        training_set_real(t, "nu", f->nu);
        return;
    }
    training_set_real(t, "C", f->cost);
    if (type->task == HR_TASK_REGRESS) training_set_real(t, "epsilon", f->epsilon);
    if (f->bias > 0.0) training_set_real(t, "intercept_scaling", f->bias);
    else training_set(t, "fit_intercept", "false");
    if (f->free_bias) training_set(t, "penalize_intercept", "false");
}
