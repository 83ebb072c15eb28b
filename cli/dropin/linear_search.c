/* liblinear-train -C: C doubles from a value at which the model is all but 0, and in regression
 * does so for each of 20 values of epsilon. Each run of C is one batch; the first best wins. */
#include "linear_search.h"

#include <math.h>
#include <stdlib.h>

#include "core/number.h"
#include "validation.h"

enum { N_EPSILON_STEPS = 20 };

typedef struct point {
    double cost, epsilon;
    double loss; /* Summed over the rows: errors, or their squares. */
} point;

typedef struct seeker {
    const linear_flags *flags;
    const training *training;
    bool regresses;
    double longest; /* The largest squared length of a row, with its bias. */
    folds folds;
    hr_options *settings;
    point best;
} seeker;

static double longest_row(const rows *r, double bias) {
    double longest = 0.0;
    for (int64_t row = 0; row < r->n_rows; row++) {
        double sum = bias > 0.0 ? bias * bias : 0.0;
        for (int64_t e = r->starts[row]; e < r->starts[row + 1]; e++)
            sum += r->values[e] * r->values[e];
        longest = fmax(longest, sum);
    }
    return longest;
}

/* Below this C the weights are too small to matter. */
static double least_useful_cost(const seeker *s, double epsilon) {
    const rows *r = &s->training->rows;
    if (!s->regresses)
        return (s->flags->type->number == LOGISTIC_TYPE ? 1.0 : 0.5) /
               ((double)r->n_rows * s->longest);
    double size = 0.0, loss = 0.0;
    for (int64_t row = 0; row < r->n_rows; row++) {
        size += fabs(r->labels[row]);
        loss += pow(fmax(fabs(r->labels[row]) - epsilon, 0.0), 2);
    }
    return loss > 0.0 ? 0.01 * loss / (8.0 * s->longest * size * size) : INFINITY;
}

static void add_costs(hr_search *search, double first, int n_costs) {
    hr_numeral *numerals = need(calloc(n_costs, sizeof *numerals));
    const char **values = need(calloc(n_costs, sizeof *values));
    for (int i = 0; i < n_costs; i++) {
        numerals[i] = hr_format_real(ldexp(first, i));
        values[i] = numerals[i].text;
    }
    must(hr_search_vary(tool_context(), search, "C", values, n_costs));
    free(values);
    free(numerals);
}

/* The library scores each fold, and LIBLINEAR all rows at once. */
static double pooled_loss(const seeker *s, const double *fold_scores) {
    double loss = 0.0;
    for (int64_t fold = 0; fold < s->folds.n; fold++) {
        const double score = fold_scores[fold], size = (double)fold_size(&s->folds, fold);
        loss += s->regresses ? score * score * size : round((1.0 - score) * size);
    }
    return loss;
}

static double score_of(const seeker *s, point p) {
    const double mean = p.loss / (double)s->folds.n_rows;
    return s->regresses ? mean : 100.0 * (1.0 - mean);
}

static void consider(seeker *s, point p) {
    if (s->regresses)
        say("log2c=%7.2f\tp=%7.2f\tMean squared error=%g\n", log2(p.cost), p.epsilon,
            score_of(s, p));
    else say("log2c=%7.2f\trate=%g\n", log2(p.cost), score_of(s, p));
    if (p.loss < s->best.loss) s->best = p;
}

static void try_costs(seeker *s, double epsilon) {
    const training *t = s->training;
    const double last = s->regresses ? 0x1p20 : 0x1p10;
    const double first = fmin(
        s->flags->cost_given ? s->flags->cost : exp2(floor(log2(least_useful_cost(s, epsilon)))),
        last);
    if (!(first > 0.0)) quit("ERROR: the values are too large to find a first C; scale them");
    if (t->classes.n == 1) { /* Every C predicts it. */
        consider(s, (point){.cost = first});
        return;
    }
    int n_costs = 1;
    while (ldexp(first, n_costs) <= last) n_costs++;
    if (s->regresses) training_set_real(t, "epsilon", epsilon);
    training_set_real(t, "C", first);

    hr_search *search = search_over(&s->folds, 0, s->folds.n, s->settings);
    hr_arrays *results = NULL;
    if (n_costs > 1) {
        add_costs(search, first, n_costs);
        must(hr_tune(tool_context(), search, t->options, t->data, &results, NULL));
    } else { /* hr_tune() would add axes of its own. */
        must(hr_cross_validate(tool_context(), search, t->options, t->data, &results));
    }
    const double *fold_scores = hr_arrays_find(results, "scores")->values;
    for (int i = 0; i < n_costs; i++)
        consider(s,
                 (point){ldexp(first, i), epsilon, pooled_loss(s, fold_scores + i * s->folds.n)});
    hr_arrays_free(results);
    hr_search_free(search);
}

/* -p caps epsilon, unless it is 0. */
static void try_epsilons(seeker *s) {
    const rows *r = &s->training->rows;
    double largest = 0.0;
    for (int64_t row = 0; row < r->n_rows; row++) largest = fmax(largest, fabs(r->labels[row]));
    const double step = largest / N_EPSILON_STEPS;
    const double cap =
        s->flags->epsilon_given && s->flags->epsilon > 0.0 ? s->flags->epsilon / step : INFINITY;
    for (int i = (int)fmin(cap, N_EPSILON_STEPS - 1); i >= 0; i--)
        try_costs(s, i * largest / N_EPSILON_STEPS);
}

void linear_search(const linear_flags *f, training *t) {
    printf("Doing parameter search with %d-fold cross validation.\n", t->n_folds);
    seeker s = {.flags = f,
                .training = t,
                .regresses = f->type->task == HR_TASK_REGRESS,
                .longest = longest_row(&t->rows, f->bias),
                .folds = folds_shuffled(t->rows.n_rows, NULL, t->n_folds),
                .best.loss = INFINITY};
    training_make_data(t);
    hr_context *ctx = tool_context();
    must(hr_options_new(ctx, "search", &s.settings));
    must(hr_options_set(ctx, s.settings, "narrow", "false"));
    must(hr_options_set(ctx, s.settings, "scoring", s.regresses ? "rmse" : "accuracy"));
    if (s.regresses) {
        try_epsilons(&s);
        printf("Best C = %g Best p = %g  CV MSE = %g\n", s.best.cost, s.best.epsilon,
               score_of(&s, s.best));
    } else {
        try_costs(&s, 0.0);
        printf("Best C = %g  CV accuracy = %g%%\n", s.best.cost, score_of(&s, s.best));
    }
    hr_options_free(s.settings);
}
