/* The objectives of linear models by their definitions, and a search for lower ones. */
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"
#include "support/linear_case.h"
#include "support/random.h"
#include "support/scratch.h"

/* A class against the rest, a pair, or all there is. Its weights are `span` vectors, each of which
 * ends with its intercept. */
typedef struct problem {
    const hr_model *model;
    const sample *s;
    const char *loss;
    int64_t span;
    double *costs, *signs; /* Of the rows. */
    double *means, *deviations;
    double total; /* Of the costs. */
    double c, l1, l2, epsilon, width;
    double intercept_unit; /* 0 if the intercept is not penalised. */
} problem;

static bool is_set(const hr_model *model, const char *name, const char *value) {
    return strcmp(hr_options_get(hr_model_options(model), name), value) == 0;
}

static double number(const hr_model *model, const char *name) {
    return strtod(hr_options_get(hr_model_options(model), name), NULL);
}

static bool has_loss(const problem *p, const char *loss) { return strcmp(p->loss, loss) == 0; }

static double loss_of_classes(const problem *p, const double *z, int64_t truth) {
    double worst = 0, sum = 0;
    for (int64_t c = 0; c < p->span; c++) {
        worst = fmax(worst, (c != truth) + z[c] - z[truth]);
        sum += exp(z[c] - z[truth]);
    }
    return has_loss(p, "hinge") ? worst : log(sum);
}

static double loss_of_row(const problem *p, const double *z, int64_t row) {
    if (p->span > 1) return loss_of_classes(p, z, (int64_t)p->s->y[row]);
    if (has_loss(p, "one-class")) return fmax(0, -*z);
    const double m = p->signs[row] * *z, h = p->width;
    if (has_loss(p, "hinge")) return fmax(0, 1 - m);
    if (has_loss(p, "squared-hinge")) return pow(fmax(0, 1 - m), 2);
    if (has_loss(p, "logistic")) return log1p(exp(-m));
    if (has_loss(p, "huber-hinge")) return m < 1 - h ? 1 - m : pow(fmax(0, 1 + h - m), 2) / (4 * h);
    const double error = fmax(0, fabs(p->s->y[row] - *z) - p->epsilon);
    return has_loss(p, "epsilon-insensitive") ? error : error * error;
}

static double penalty_of(const problem *p, double w) { return p->l1 * fabs(w) + p->l2 * w * w / 2; }

static double objective_of(const problem *p, const double *weights, double *z) {
    const int64_t d = p->s->n_cols;
    double sum = has_loss(p, "one-class") ? number(p->model, "nu") * p->total * weights[d] : 0;
    for (const double *w = weights; w < weights + p->span * (d + 1); w += d + 1) {
        double at_mean = w[d];
        for (int64_t j = 0; j < d; j++) {
            sum += penalty_of(p, w[j] * p->deviations[j]);
            at_mean += w[j] * p->means[j];
        }
        sum += penalty_of(p, at_mean * p->intercept_unit);
    }
    for (int64_t i = 0; i < p->s->n_rows; i++) {
        for (int64_t v = 0; v < p->span; v++) {
            const double *w = weights + v * (d + 1);
            z[v] = w[d];
            for (int64_t j = 0; j < d; j++) z[v] += w[j] * sample_row(p->s, i)[j];
        }
        if (p->costs[i] > 0) sum += p->c * p->costs[i] * loss_of_row(p, z, i);
    }
    return sum;
}

/* 1 or -1 for the side of a class in a task, and 0 if the task leaves it out. */
static double side_of(const hr_model *model, int64_t task, int64_t class) {
    const int64_t k = hr_model_n_classes(model);
    if (k == 2) return class == 1 ? 1 : -1;
    if (!is_set(model, "multi_class", "ovo")) return class == task ? 1 : -1;
    int64_t first = 0;
    for (; task >= k - 1 - first; first++) task -= k - 1 - first;
    return (class == first) - (class == first + 1 + task);
}

static double weight_of(const problem *p, int64_t row) {
    return fabs(p->signs[row]) * (p->s->weights ? p->s->weights[row] : 1);
}

static void deal_rows(problem *p, int64_t task, const double *class_weights) {
    const int64_t k = hr_model_n_classes(p->model);
    const bool has_rest = k > 2 && is_set(p->model, "multi_class", "ovr");
    for (int64_t i = 0; i < p->s->n_rows; i++) {
        const int64_t class = k > 0 ? (int64_t)p->s->y[i] : 0;
        p->signs[i] = k > 0 ? side_of(p->model, task, class) : 1;
        const bool is_weighted = class_weights && !(has_rest && p->signs[i] < 0);
        p->total += p->costs[i] = weight_of(p, i) * (is_weighted ? class_weights[class] : 1);
    }
}

static void find_moments(const problem *p, int64_t j) {
    double total = 0, sum = 0, squares = 0;
    for (int64_t i = 0; i < p->s->n_rows; i++) {
        total += weight_of(p, i);
        sum += weight_of(p, i) * sample_row(p->s, i)[j];
    }
    for (int64_t i = 0; i < p->s->n_rows; i++)
        squares += weight_of(p, i) * pow(sample_row(p->s, i)[j] - sum / total, 2);
    p->means[j] = sum / total;
    p->deviations[j] = sqrt(squares / total);
}

static void read_penalty(problem *p) {
    const hr_model *model = p->model;
    const bool is_covered = is_set(model, "penalize_intercept", "true") ||
                            (is_set(model, "penalize_intercept", "auto") &&
                             !is_set(model, "multi_class", "multinomial"));
    p->l1 = is_set(model, "penalty", "elasticnet") ? number(model, "l1_ratio")
                                                   : is_set(model, "penalty", "l1");
    p->l2 = is_set(model, "penalty", "none") ? 0 : 1 - p->l1;
    if (is_covered && !has_loss(p, "one-class"))
        p->intercept_unit = 1 / number(model, "intercept_scaling");
}

static problem problem_of(const hr_model *model, const sample *s, const double *class_weights,
                          int64_t task) {
    const int64_t k = hr_model_n_classes(model);
    const bool is_joint = is_set(model, "multi_class", "crammer-singer") ||
                          (is_set(model, "multi_class", "multinomial") && k > 2);
    problem p = {.model = model,
                 .s = s,
                 .loss = model_text(model, "learner/loss"),
                 .span = is_joint ? k : 1,
                 .costs = SCRATCH(double, s->n_rows),
                 .signs = SCRATCH(double, s->n_rows),
                 .means = SCRATCH(double, s->n_cols),
                 .deviations = SCRATCH(double, s->n_cols),
                 .c = number(model, "C"),
                 .epsilon = number(model, "epsilon"),
                 .width = number(model, "huber_width")};
    deal_rows(&p, task, class_weights);
    read_penalty(&p);
    for (int64_t j = 0; j < s->n_cols; j++)
        if (is_set(model, "standardize", "true")) find_moments(&p, j);
        else p.deviations[j] = 1;
    if (has_loss(&p, "one-class")) p.c = 1;
    if (!is_set(model, "alphas", "none"))
        p.c = 1 / (2 * ((const double *)model_values(model, "report/alpha"))[task] * p.total);
    return p;
}

/* Two vectors are stored as their difference, and are opposite. */
static double *weights_of(const problem *p, int64_t task) {
    const double *coef = model_values(p->model, "learner/coef");
    const hr_array *intercepts = model_array(p->model, "learner/intercept");
    const int64_t d = p->s->n_cols;
    double *weights = scratch(p->span * (d + 1), sizeof *weights);
    for (int64_t v = 0; v < p->span; v++) {
        for (int64_t j = 0; j <= d; j++) {
            const double *line = j < d ? coef + j * intercepts->n_values : intercepts->values;
            weights[v * (d + 1) + j] = p->span == 2 ? *line * ((double)v - 0.5) : line[task + v];
        }
    }
    return weights;
}

/* Along each weight and, since kinks can block those, as many random directions. */
static double least_nearby(const problem *p, const double *weights, double *z) {
    static const double steps[] = {3e-2, -3e-2, 1e-3, -1e-3, 3e-5, -3e-5};
    const int64_t d = p->s->n_cols, n = p->span * (d + 1);
    const bool has_intercept = is_set(p->model, "fit_intercept", "true");
    double *moved = SCRATCH(double, n);
    double least = INFINITY;
    for (int64_t move = 0; move < 2 * n * HR_COUNT_OF(steps); move++) {
        const int64_t direction = move / HR_COUNT_OF(steps);
        uint64_t seed = direction;
        for (int64_t j = 0; j < n; j++) {
            const double along = direction < n ? j == direction : random_between(&seed, -1, 1);
            const bool is_free = has_intercept || j % (d + 1) < d;
            moved[j] = weights[j] + is_free * along * steps[move % HR_COUNT_OF(steps)];
        }
        least = fmin(least, objective_of(p, moved, z));
    }
    return least;
}

static const char *name_of(const hr_model *model, int64_t task) {
    const char *name = scratch_text("task %" PRId64 " of", task);
    const hr_option_info *info = NULL;
    for (int64_t i = 0; (info = hr_option_describe("linear", i)); i++)
        if (!is_set(model, info->name, info->default_text))
            name = scratch_text("%s %s=%s", name, info->name,
                                hr_options_get(hr_model_options(model), info->name));
    return scratch_text("%s, %" PRId64 " classes", name, hr_model_n_classes(model));
}

void assert_least(const hr_model *model, const sample *s, const double *class_weights,
                  double rounding) {
    const hr_array *reported = model_array(model, "report/objective");
    const char *ending = model_text(model, "report/stop_reason");
    if (strcmp(ending, "converged") != 0) fail_msg("%s: ended by %s", name_of(model, 0), ending);
    for (int64_t task = 0; task < reported->n_values; task++) {
        const problem p = problem_of(model, s, class_weights, task);
        const double *weights = weights_of(&p, task);
        double *z = SCRATCH(double, p.span);
        const double got = hr_real_at(reported->values, HR_F64, task);
        const double want = objective_of(&p, weights, z), least = least_nearby(&p, weights, z);
        if (!near(got, want, rounding * (1 + fabs(want))))
            fail_msg("%s: the objective is %.12g, not %.12g", name_of(model, task), want, got);
        if (!(want - least <= number(model, "tol") * fabs(want) + 1e-12))
            fail_msg("%s: a move lowers %.12g to %.12g", name_of(model, task), want, least);
    }
}
