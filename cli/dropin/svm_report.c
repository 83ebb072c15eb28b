/* What svm-train and thundersvm-train say about a fit: a few lines for each problem solved, in the
 * order and with the signs of the model's file. */
#include "svm_report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "results.h"

typedef struct fit {
    const svm_flags *flags;
    const training *training;
    const hr_model *model;
    int64_t *starts; /* Each class's first support vector, and then their count. */
    int64_t n_vectors;
} fit;

/* The rows of one class in one problem; without classes, all rows. */
typedef struct side {
    const double *coef;
    int64_t n_vectors, n_rows;
    double bound; /* On the size of a coefficient. */
} side;

/* A coefficient at its bound may have been rounded on the way into the model. */
static bool is_bounded(double coef, double bound) { return fabs(coef) >= bound * (1.0 - 1e-6); }

static double mass_of(side s) {
    double mass = 0.0;
    for (int64_t v = 0; v < s.n_vectors; v++) mass += fabs(s.coef[v]);
    return mass;
}

static int64_t count_from(side s, double bound) {
    int64_t n = 0;
    for (int64_t v = 0; v < s.n_vectors; v++) n += s.coef[v] != 0.0 && is_bounded(s.coef[v], bound);
    return n;
}

/* The tube that nu-SVR settled on. Free vectors lie on its edge, and bounded ones outside. */
static double tube_width(const fit *f, side all) {
    const int64_t *support = model_values(f->model, "learner/support");
    if (all.n_vectors == 0) return 0.0;
    hr_data *vectors = NULL;
    double *predicted = need(calloc(all.n_vectors, sizeof *predicted));
    must(hr_data_view(tool_context(), f->training->data, support, all.n_vectors, &vectors));
    must(hr_model_predict(tool_context(), f->model, vectors, predicted));
    double nearest = INFINITY, sum = 0.0;
    int64_t n_free = 0;
    for (int64_t v = 0; v < all.n_vectors; v++) {
        const double error = fabs(f->training->rows.labels[support[v]] - predicted[v]);
        nearest = fmin(nearest, error);
        if (is_bounded(all.coef[v], all.bound)) continue;
        sum += error;
        n_free++;
    }
    hr_data_free(vectors);
    free(predicted);
    return n_free ? sum / (double)n_free : nearest;
}

static void say_problem(const fit *f, int64_t problem, double rho, side a, side b) {
    const int type = f->flags->type;
    const int64_t n_iter = ((const int64_t *)model_values(f->model, "report/n_iter"))[problem];
    const double objective = ((const double *)model_values(f->model, "report/objective"))[problem];
    const double mean_coef = (mass_of(a) + mass_of(b)) / (double)(a.n_rows + b.n_rows);
    const int64_t n_vectors = count_from(a, 0.0) + count_from(b, 0.0);
    if (f->flags->thunder) {
        log_info("obj = %g", objective);
        log_info("rho = %g", rho);
        log_info("#sv = %" PRId64, n_vectors);
        return;
    }
    say("*\noptimization finished, #iter = %" PRId64 "\n", n_iter);
    if (type == EPSILON_SVR || (type == C_SVC && a.bound == b.bound))
        say("nu = %f\n", mean_coef / a.bound);
    if (type == NU_SVC) say("C = %f\n", a.bound = b.bound = mean_coef / f->flags->nu);
    if (type == NU_SVR) say("epsilon = %f\n", tube_width(f, a));
    say("obj = %f, rho = %f\n", objective, rho);
    say("nSV = %" PRId64 ", nBSV = %" PRId64 "\n", n_vectors,
        count_from(a, a.bound) + count_from(b, b.bound));
}

/* The side of class `own`, which is at `place` in the file, in its pair with class `other`. */
static side side_of(const fit *f, int64_t place, int64_t own, int64_t other) {
    const double *coef = model_values(f->model, "learner/dual_coef");
    const double *weights = model_values(f->model, "report/class_weight");
    return (side){.coef = coef + (other - (other > own)) * f->n_vectors + f->starts[own],
                  .n_vectors = f->starts[own + 1] - f->starts[own],
                  .n_rows = f->training->classes.sizes[place],
                  .bound = f->flags->cost * weights[own]};
}

static void say_pairs(const fit *f) {
    const int64_t k = hr_model_n_classes(f->model);
    const int64_t *order = model_class_order(f->model);
    const double *intercepts = model_values(f->model, "learner/intercept");
    for (int64_t p = 0; p < k; p++) {
        for (int64_t q = p + 1; q < k; q++) {
            const int64_t i = order[p], j = order[q];
            const int64_t low = i < j ? i : j, high = i + j - low;
            const int64_t pair = low * (2 * k - low - 1) / 2 + high - low - 1;
            const bool favours_first = (i < j) == (k > 2);
            say_problem(f, pair, favours_first ? -intercepts[pair] : intercepts[pair],
                        side_of(f, p, i, j), side_of(f, q, j, i));
        }
    }
    if (f->flags->thunder) log_info("#total unique sv = %" PRId64, f->n_vectors);
    else say("Total nSV = %" PRId64 "\n", f->n_vectors);
}

static void say_only_problem(const fit *f) {
    const side all = {.coef = model_values(f->model, "learner/dual_coef"),
                      .n_vectors = f->n_vectors,
                      .n_rows = f->training->rows.n_rows,
                      .bound = f->flags->type == ONE_CLASS ? 1.0 : f->flags->cost};
    if (!f->flags->thunder) say_noise_scale(f->model, " ");
    say_problem(f, 0, -*(const double *)model_values(f->model, "learner/intercept"), all,
                (side){0});
}

void svm_report(const svm_flags *f, const training *t, const hr_model *model) {
    const hr_array *counts = hr_arrays_find(hr_model_arrays(model), "learner/n_support");
    int64_t *starts = need(calloc(counts->n_values + 1, sizeof *starts));
    for (int64_t c = 0; c < counts->n_values; c++)
        starts[c + 1] = starts[c] + ((const int64_t *)counts->values)[c];
    const fit done = {f, t, model, starts, starts[counts->n_values]};
    if (t->classes.n) say_pairs(&done);
    else say_only_problem(&done);
    free(starts);
}
