/* Temperature scaling (Guo, Pleiss, Sun and Weinberger, 2017). An output's sharpness b = 1/T
 * minimises
 *
 *     sum_i w_i (log sum_c exp(b s_ic) - b s_iy) + PRIOR_ROWS (b - log b),
 *
 * where the weights are scaled to sum to the rows' effective number. Both terms are convex. The
 * second is least at 1, and holds b near there if the rows are few or separable. */
#include "boost/temperature.h"

#include <math.h>

#include "boost/mass.h"
#include "core/context.h"
#include "tree/exact.h"

#define TEMPERATURES "calibration/temperatures"

static const double PRIOR_ROWS = 10.0, MOST_TEMPERATURE = 4.0, TOLERANCE = 1e-4;

enum { N_PARTS = 64 /* Of a sum, whatever the threads. */, MOST_STEPS = 40 };

int64_t hr_scores_best(const double *scores, int64_t n_classes) {
    if (n_classes == 2) return scores[0] > 0.0;
    int64_t best = 0;
    for (int64_t c = 1; c < n_classes; c++)
        if (scores[c] > scores[best]) best = c;
    return best;
}

/* Of two classes the first has the score 0. */
static double score_of(const double *scores, int64_t n_classes, int64_t c) {
    if (n_classes != 2) return scores[c];
    return c == 1 ? scores[0] : 0.0;
}

static double top_score(const double *scores, int64_t n_classes) {
    return score_of(scores, n_classes, hr_scores_best(scores, n_classes));
}

/* exp(sharpness * (score - top)), also of scores that have overflowed. */
static double odds(double score, double top, double sharpness) {
    return score == top ? 1.0 : hr_exp(sharpness * (score - top));
}

void hr_scores_soften(const double *scores, int64_t n_classes, double temperature,
                      double *probabilities) {
    const double top = top_score(scores, n_classes);
    const double sharpness = 1.0 / temperature;
    double total = 0.0;
    for (int64_t c = 0; c < n_classes; c++)
        total += probabilities[c] = odds(score_of(scores, n_classes, c), top, sharpness);
    for (int64_t c = 0; c < n_classes; c++) probabilities[c] /= total;
}

/* One output of the held-out rows. */
typedef struct output {
    const hr_held_out *rows;
    const double *scores, *targets; /* Of its first row. */
    int64_t n_scores, n_classes;    /* Of all outputs, and of this one. */
    double weight_scale;
} output;

/* The first and second derivative by the sharpness. */
typedef struct slopes {
    double first, second;
} slopes;

/* They are the mean of the scores less the true class's, and their variance. */
static slopes row_slopes(const output *y, int64_t row, double sharpness) {
    const double *scores = y->scores + row * y->n_scores;
    const double top = top_score(scores, y->n_classes);
    double total = 0.0, sum = 0.0, squares = 0.0;
    for (int64_t c = 0; c < y->n_classes; c++) {
        const double score = score_of(scores, y->n_classes, c);
        const double share = odds(score, top, sharpness);
        total += share;
        sum += share * (score - top);
        squares += share * (score - top) * (score - top);
    }
    const int64_t truth = (int64_t)y->targets[row * y->rows->n_outputs];
    const double mean = sum / total;
    return (slopes){mean - (score_of(scores, y->n_classes, truth) - top),
                    squares / total - mean * mean};
}

static slopes objective_slopes(hr_context *ctx, const output *y, double sharpness) {
    const int64_t n_rows = y->rows->n_rows;
    slopes parts[N_PARTS];
#pragma omp parallel for num_threads(hr_threads_for(ctx, n_rows * y->n_classes))
    for (int64_t part = 0; part < N_PARTS; part++) {
        slopes sum = {0};
        for (int64_t row = part * n_rows / N_PARTS; row < (part + 1) * n_rows / N_PARTS; row++) {
            const double weight = y->rows->weights[row] * y->weight_scale;
            if (weight == 0.0) continue;
            const slopes own = row_slopes(y, row, sharpness);
            sum = (slopes){sum.first + weight * own.first, sum.second + weight * own.second};
        }
        parts[part] = sum;
    }
    slopes all = {PRIOR_ROWS * (1.0 - 1.0 / sharpness), PRIOR_ROWS / (sharpness * sharpness)};
    for (int64_t part = 0; part < N_PARTS; part++)
        all = (slopes){all.first + parts[part].first, all.second + parts[part].second};
    return all;
}

/* Newton's method, which bisects where a step would leave the range that holds the answer. */
static hr_status fit_output(hr_context *ctx, const output *y, double *temperature) {
    double low = 1.0 / MOST_TEMPERATURE;
    double high = MOST_TEMPERATURE;
    double sharpness = 1.0;
    double moved = INFINITY;
    for (int step = 0; step < MOST_STEPS && moved > TOLERANCE; step++) {
        HR_CHECK(hr_poll(ctx));
        const slopes at = objective_slopes(ctx, y, sharpness);
        if (at.first > 0.0) high = sharpness;
        if (at.first < 0.0) low = sharpness;
        double next = sharpness - at.first / at.second;
        if (!(next >= low && next <= high)) next = 0.5 * (low + high);
        moved = fabs(next - sharpness);
        sharpness = next;
    }
    *temperature = 1.0 / sharpness;
    return HR_OK;
}

hr_status hr_temperatures_fit(hr_context *ctx, const hr_booster *booster, const hr_held_out *rows,
                              hr_arrays *arrays) {
    double *temperatures = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, TEMPERATURES, HR_F64, HR_VECTOR(rows->n_outputs),
                           &temperatures));
    hr_mass mass = {0};
    for (int64_t row = 0; row < rows->n_rows; row++) hr_mass_add(&mass, rows->weights[row]);
    output y = {.rows = rows,
                .scores = rows->scores,
                .n_scores = booster->trees.n_outputs,
                .weight_scale = 1.0 / hr_mass_typical(mass)};
    for (int64_t o = 0; o < rows->n_outputs; o++) {
        y.targets = rows->targets + o;
        y.n_classes = hr_booster_n_classes(booster, o);
        HR_CHECK(fit_output(ctx, &y, &temperatures[o]));
        y.scores += hr_count_scores(y.n_classes);
    }
    return HR_OK;
}

hr_status hr_temperatures_open(hr_context *ctx, const hr_arrays *arrays, int64_t n_outputs,
                               const double **temperatures) {
    *temperatures = NULL;
    if (!hr_arrays_find(arrays, TEMPERATURES)) return HR_OK;
    HR_CHECK(hr_arrays_need(ctx, arrays, TEMPERATURES, HR_F64, HR_VECTOR(n_outputs), temperatures));
    for (int64_t o = 0; o < n_outputs; o++)
        if (!isnormal((*temperatures)[o]) || (*temperatures)[o] < 0.0)
            return hr_arrays_refuse(ctx, TEMPERATURES, "is out of range");
    return HR_OK;
}
