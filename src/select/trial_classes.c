/* The scores of a trial that predicts classes, by scikit-learn's definitions. Of two classes the
 * second is the positive one; of more, each is in turn, and the mean is taken. */
#include "select/trial_classes.h"

#include <float.h>
#include <math.h>

#include "core/context.h"
#include "core/memory.h"
#include "select/curves.h"

/* One output of the test rows, with classes from 0. */
typedef struct test {
    const hr_problem *problem;
    const hr_row_split *split;
    const hr_trial *trial;
    int64_t output, first_class, n_classes;
} test;

/* A value for each row and class. */
typedef struct columns {
    const double *values;
    int64_t width;
} columns;

typedef struct tally {
    double right, actual, claimed;
} tally;

static double weight_of(const test *t, int64_t i) {
    return hr_row_weight(t->problem->data, t->split->test[i]);
}

static int64_t true_class(const test *t, int64_t i) {
    const hr_problem *p = t->problem;
    return p->labels.row_class[t->split->test[i] * p->n_outputs + t->output] - t->first_class;
}

static int64_t claimed_class(const test *t, int64_t i) {
    const double prediction = t->trial->predictions[i * t->problem->n_outputs + t->output];
    if (t->problem->task == HR_TASK_DETECT) return prediction > 0.0;
    return (int64_t)prediction - t->first_class;
}

static double f1_of(tally t) {
    return t.right > 0.0 ? t.right / (t.actual / 2 + t.claimed / 2) : 0;
}

static void score_tallies(const tally *tallies, int64_t n_classes, double *scores) {
    tally all = {0};
    double recalls = 0.0;
    double f1s = 0.0;
    int64_t n_actual = 0;
    int64_t n_seen = 0;
    for (int64_t c = 0; c < n_classes; c++) {
        const tally t = tallies[c];
        all.right += t.right;
        all.actual += t.actual;
        recalls += t.actual > 0.0 ? t.right / t.actual : 0.0;
        f1s += f1_of(t);
        n_actual += t.actual > 0.0;
        n_seen += t.actual > 0.0 || t.claimed > 0.0;
    }
    scores[HR_ACCURACY] = all.right / all.actual;
    scores[HR_BALANCED_ACCURACY] = recalls / (double)n_actual;
    scores[HR_F1] = n_classes == 2 ? f1_of(tallies[1]) : f1s / (double)n_seen;
}

static hr_status score_predictions(hr_context *ctx, const test *t, double *scores) {
    tally *tallies = NULL;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &tallies, t->n_classes));
    for (int64_t i = 0; i < t->split->n_test; i++) {
        const double weight = weight_of(t, i);
        const int64_t actual = true_class(t, i);
        const int64_t claimed = claimed_class(t, i);
        tallies[actual].actual += weight;
        tallies[actual].right += actual == claimed ? weight : 0.0;
        tallies[claimed].claimed += weight;
    }
    score_tallies(tallies, t->n_classes, scores);
    hr_free(ctx, tallies);
    return HR_OK;
}

static columns probabilities_of(const test *t) {
    return (columns){t->trial->probabilities + t->first_class, t->problem->labels.classes.names.n};
}

static double log_loss(const test *t) {
    const columns p = probabilities_of(t);
    double loss = 0.0;
    double total = 0.0;
    for (int64_t i = 0; i < t->split->n_test; i++) {
        const double probability = p.values[i * p.width + true_class(t, i)];
        loss -= weight_of(t, i) * log(fmax(probability, DBL_EPSILON));
        total += weight_of(t, i);
    }
    return loss / total;
}

/* What orders the rows, from the column of the first positive class on. As in scikit-learn's
 * scorers, two classes prefer decision values, and more prefer probabilities. */
static columns orders_of(const test *t) {
    if (t->trial->probabilities && (t->n_classes != 2 || !t->trial->decisions)) {
        const columns p = probabilities_of(t);
        return (columns){p.values + (t->n_classes == 2), p.width};
    }
    const int64_t *starts = t->problem->labels.class_starts;
    columns decisions = {t->trial->decisions, 0};
    for (int64_t o = 0; o < t->problem->n_outputs; o++) {
        if (o == t->output) decisions.values += decisions.width;
        decisions.width += hr_decision_width(starts[o + 1] - starts[o]);
    }
    return decisions;
}

static hr_areas areas_of_class(const test *t, columns order, int64_t positive,
                               hr_curve_point *points) {
    int64_t n = 0;
    for (int64_t i = 0; i < t->split->n_test; i++) {
        const double weight = true_class(t, i) == positive ? weight_of(t, i) : -weight_of(t, i);
        if (weight != 0.0) points[n++] = (hr_curve_point){order.values[i * order.width], weight};
    }
    return hr_curve_areas(points, n);
}

/* The means are over the classes that have an area. */
static hr_status score_curves(hr_context *ctx, const test *t, double *scores) {
    hr_status status = HR_OK;
    hr_curve_point *points = NULL;
    hr_areas sums = {0.0, 0.0};
    hr_areas counts = {0.0, 0.0};
    columns order = orders_of(t);
    HR_TRY(HR_ALLOC(ctx, &points, 2 * t->split->n_test));
    for (int64_t c = t->n_classes == 2; c < t->n_classes; c++, order.values++) {
        HR_TRY(hr_poll(ctx));
        const hr_areas areas = areas_of_class(t, order, c, points);
        sums.roc += isnan(areas.roc) ? 0.0 : areas.roc;
        counts.roc += !isnan(areas.roc);
        sums.precision_recall += isnan(areas.precision_recall) ? 0.0 : areas.precision_recall;
        counts.precision_recall += !isnan(areas.precision_recall);
    }
    if (counts.roc > 0) scores[HR_ROC_AUC] = sums.roc / counts.roc;
    if (counts.precision_recall > 0)
        scores[HR_PR_AUC] = sums.precision_recall / counts.precision_recall;
done:
    hr_free(ctx, points);
    return status;
}

hr_status hr_trial_score_classes(hr_context *ctx, const hr_problem *problem,
                                 const hr_scoring *scoring, const hr_row_split *split,
                                 const hr_trial *trial, int64_t output, double *scores) {
    const int64_t *starts = problem->labels.class_starts + output;
    const test t = {problem, split, trial, output, starts[0], starts[1] - starts[0]};
    HR_CHECK(score_predictions(ctx, &t, scores));
    if (hr_scoring_has_curve(scoring) && (trial->decisions || trial->probabilities))
        HR_CHECK(score_curves(ctx, &t, scores));
    if (hr_scoring_has(scoring, HR_LOG_LOSS) && trial->probabilities)
        scores[HR_LOG_LOSS] = log_loss(&t);
    return HR_OK;
}
