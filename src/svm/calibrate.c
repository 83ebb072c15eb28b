/* From decision values to what gives probabilities. The sigmoid is fitted as in Lin, Lin and Weng,
 * "A note on Platt's probabilistic outputs for support vector machines" (2007). */
#include "svm/calibrate.h"

#include <stdlib.h>

#include "core/order.h"
#include "svm/probability.h"

enum { MAX_NEWTON_STEPS = 100 };
static const double RIDGE = 1e-12;
static const double FLAT_SLOPE = 1e-5;
static const double SHORTEST_STEP = 1e-10;
static const double ENOUGH_DECREASE = 1e-4;
static const double CERTAIN = 20.0; /* Log odds past HR_LEAST_PROBABILITY. */

typedef struct sample {
    const double *values;
    int64_t n_positive, n;
    double targets[2]; /* For a positive and a negative row: short of 1 and 0, as a prior. */
} sample;

/* The cross-entropy of a sigmoid, with its first and second derivatives by a and b. */
typedef struct point {
    hr_sigmoid at;
    double loss, by_a, by_b, by_aa, by_ab, by_bb;
} point;

static point evaluate(const sample *s, hr_sigmoid at) {
    point sum = {.at = at, .by_aa = RIDGE, .by_bb = RIDGE};
    for (int64_t i = 0; i < s->n; i++) {
        const double value = s->values[i];
        const double target = s->targets[i >= s->n_positive];
        const double z = at.a * value + at.b;
        const double odds = exp(-fabs(z)); /* Of the less likely side, so that none overflows. */
        const double likely = 1.0 / (1.0 + odds);
        const double slope = target - (z > 0.0 ? odds * likely : likely);
        const double curvature = odds * likely * likely;
        sum.loss += (z > 0.0 ? target : target - 1.0) * z - log(likely);
        sum.by_a += slope * value;
        sum.by_b += slope;
        sum.by_aa += curvature * value * value;
        sum.by_ab += curvature * value;
        sum.by_bb += curvature;
    }
    return sum;
}

/* Moves by Newton's step, halved until it lowers the loss enough. False if no step does. */
static bool descend(const sample *s, point *p) {
    const double determinant = p->by_aa * p->by_bb - p->by_ab * p->by_ab;
    const double da = (p->by_ab * p->by_b - p->by_bb * p->by_a) / determinant;
    const double db = (p->by_ab * p->by_a - p->by_aa * p->by_b) / determinant;
    const double promised = ENOUGH_DECREASE * (p->by_a * da + p->by_b * db);
    double step = 1.0;
    while (step >= SHORTEST_STEP) {
        const point next = evaluate(s, (hr_sigmoid){p->at.a + step * da, p->at.b + step * db});
        if (next.loss < p->loss + step * promised) {
            *p = next;
            return true;
        }
        step /= 2.0;
    }
    return false;
}

hr_sigmoid hr_fit_sigmoid(const double *values, int64_t n_positive, int64_t n_negative) {
    if (n_positive == 0 || n_negative == 0)
        return (hr_sigmoid){0.0, CERTAIN * ((n_negative > 0) - (n_positive > 0))};
    const double positives = (double)n_positive;
    const double negatives = (double)n_negative;
    const sample s = {values,
                      n_positive,
                      n_positive + n_negative,
                      {(positives + 1.0) / (positives + 2.0), 1.0 / (negatives + 2.0)}};
    const hr_sigmoid prior = {0.0, log((negatives + 1.0) / (positives + 1.0))};
    point p = evaluate(&s, prior);
    for (int i = 0; i < MAX_NEWTON_STEPS; i++)
        if (fmax(fabs(p.by_a), fabs(p.by_b)) < FLAT_SLOPE || !descend(&s, &p)) break;
    /* Folds that lack a class's few rows vote against them. Values that seem to point the wrong way
     * tell nothing, and a probability must not fall as its decision value rises. */
    return p.at.a <= 0.0 ? p.at : prior;
}

static double mean_magnitude(const double *values, int64_t n, double limit) {
    double sum = 0.0;
    int64_t n_within = 0;
    for (int64_t i = 0; i < n; i++)
        if (fabs(values[i]) <= limit) sum += fabs(values[i]), n_within++;
    return sum / (double)n_within;
}

double hr_fit_noise_scale(const double *residuals, int64_t n) {
    const double deviation = sqrt(2.0) * mean_magnitude(residuals, n, INFINITY);
    return mean_magnitude(residuals, n, 5.0 * deviation);
}

bool hr_fit_marks(double *values, int64_t n, double *marks) {
    enum { HALF = HR_N_MARKS / 2 };
    qsort(values, n, sizeof *values, hr_by_double);
    int64_t n_below = 0;
    while (n_below < n && values[n_below] < 0.0) n_below++;
    if (n_below < HALF || n - n_below < HALF) return false;

    /* The marks lie between quantiles, of which each side of 0 has as many. */
    double quantiles[HR_N_MARKS + 1] = {0};
    for (int64_t i = 0; i < HALF; i++) {
        quantiles[i] = values[i * n_below / HALF];
        quantiles[HALF + 1 + i] = values[n_below - 1 + (i + 1) * (n - n_below) / HALF];
    }
    for (int64_t i = 0; i < HR_N_MARKS; i++) marks[i] = 0.5 * (quantiles[i] + quantiles[i + 1]);
    return true;
}
