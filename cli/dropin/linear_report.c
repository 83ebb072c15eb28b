/* What liblinear-train says about a fit: a few lines for each problem solved, in the file's order.
 * The library keeps no dual variables, so support vectors are counted by their scores. */
#include "linear_report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "results.h"

/* A score this near to a kink of the loss is taken to lie on it. */
static const double KINK_WIDTH = 1e-3;

typedef struct fit {
    const linear_flags *flags;
    const training *training;
    const hr_model *model;
    const int64_t *order;
    int64_t n_vectors;
    double *scores; /* Rows x vectors, if support vectors are to be counted. */
} fit;

/* How far a row is into the part of the loss that is not flat; negative if it is outside. */
static double shortfall(const fit *f, int64_t row, int64_t vector) {
    const double score = f->scores[row * f->n_vectors + vector];
    if (f->flags->type->task == HR_TASK_DETECT) return -score;
    if (f->flags->type->task == HR_TASK_REGRESS)
        return fabs(f->training->rows.labels[row] - score) - f->flags->epsilon;
    const int64_t positive = f->n_vectors == 1 ? 1 : vector;
    return f->order[f->training->classes.of_row[row]] == positive ? 1.0 - score : 1.0 + score;
}

/* Crammer and Singer's variables that are not 0: of the worst rivals, and of the row's class. */
static int64_t count_with_rivals(const fit *f, int64_t row) {
    const int64_t k = f->n_vectors;
    if (k == 1) return shortfall(f, row, 0) > -KINK_WIDTH ? 2 : 0;
    const int64_t own = f->order[f->training->classes.of_row[row]];
    const double *scores = f->scores + row * k;
    double worst = scores[own] - 1.0;
    for (int64_t c = 0; c < k; c++)
        if (c != own) worst = fmax(worst, scores[c]);
    int64_t n = 0;
    for (int64_t c = 0; c < k; c++) n += c != own && scores[c] > worst - KINK_WIDTH;
    return n + (n > 0);
}

static int64_t count_support(const fit *f, int64_t vector) {
    const linear_type *type = f->flags->type;
    const double edge = type->support == SUPPORT_TO_KINK ? -KINK_WIDTH : 0.0;
    int64_t n = 0;
    for (int64_t row = 0; row < f->training->rows.n_rows; row++)
        n += type->all_classes_at_once ? count_with_rivals(f, row)
                                       : shortfall(f, row, vector) > edge;
    return n;
}

static void say_nonzeros(const fit *f, int64_t vector, double intercept) {
    const double *coef = model_values(f->model, "learner/coef");
    const int64_t n_cols = hr_model_n_cols(f->model);
    int64_t n = intercept != 0.0;
    for (int64_t c = 0; c < n_cols; c++) n += coef[c * f->n_vectors + vector] != 0.0;
    say("#nonzeros/#features = %" PRId64 "/%" PRId64 "\n", n, n_cols + (f->flags->bias >= 0.0));
}

static void say_problem(const fit *f, int64_t vector) {
    const linear_type *type = f->flags->type;
    const double objective = ((const double *)model_values(f->model, "report/objective"))[vector];
    const double intercept = ((const double *)model_values(f->model, "learner/intercept"))[vector];
    say("*\noptimization finished, #iter = %" PRId64 "\n",
        *(const int64_t *)model_values(f->model, "report/n_iter"));
    say("Objective value = %f\n", type->dual ? -objective : objective);
    if (f->scores) say("nSV = %" PRId64 "\n", count_support(f, vector));
    if (type->task == HR_TASK_DETECT) say("rho = %f\n", -intercept);
    if (type->l1) say_nonzeros(f, vector, intercept);
}

void linear_report(const linear_flags *f, const training *t, const hr_model *model) {
    fit done = {f, t, model, model_class_order(model), t->classes.n > 2 ? t->classes.n : 1, NULL};
    if (f->type->support != SUPPORT_UNSAID) {
        done.scores = need(calloc(t->rows.n_rows, done.n_vectors * sizeof *done.scores));
        must(hr_model_decide(tool_context(), model, t->data, done.scores));
    }
    if (done.n_vectors == 1 || f->type->all_classes_at_once) say_problem(&done, 0);
    else
        for (int64_t place = 0; place < done.n_vectors; place++)
            say_problem(&done, done.order[place]);
    free(done.scores);
}
