/* Adaptive Huber, ListNet and the user's own loss. */
#include "boost/given.h"

#include <stdlib.h>

#include "boost/boost.h"
#include "boost/loss.h"
#include "boost/quantile.h"
#include "core/context.h"
#include "core/memory.h"
#include "core/unit.h"

enum { N_ROW_ARRAYS = 5, MAX_NEWTON_CALLS = 100 };

static hr_status alloc_rows(hr_context *ctx, int64_t n, hr_given *given) {
    HR_CHECK(HR_ALLOC(ctx, &given->y, N_ROW_ARRAYS * n));
    given->score = given->y + n;
    given->loss = given->score + n;
    given->g = given->loss + n;
    given->h = given->g + n;
    return HR_OK;
}

static int by_group(const void *left, const void *right) {
    const hr_ranked_row *a = left;
    const hr_ranked_row *b = right;
    if (a->group != b->group) return a->group < b->group ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static hr_status sort_by_query(hr_context *ctx, const hr_boost_setup *setup, hr_given *given) {
    const int64_t n = setup->plan.n_training_rows;
    HR_CHECK(HR_ALLOC(ctx, &given->by_query, setup->plan.n_rows));
    for (int64_t row = 0; row < setup->plan.n_rows; row++) {
        int64_t own = row;
        const hr_data *data = hr_boost_source(setup, &own)->data;
        given->by_query[row] = (hr_ranked_row){data->groups[own], row};
    }
    qsort(given->by_query, n, sizeof *given->by_query, by_group);
    qsort(given->by_query + n, setup->plan.n_rows - n, sizeof *given->by_query, by_group);
    return HR_OK;
}

hr_status hr_given_new(hr_context *ctx, const hr_boost_setup *setup, hr_given *given) {
    const hr_boost_plan *plan = &setup->plan;
    HR_CHECK(HR_ALLOC(ctx, &given->scores, hr_count_lanes(plan) * plan->n_rows));
    HR_CHECK(HR_ALLOC(ctx, &given->slopes, 2 * plan->n_rows * hr_count_lanes(plan)));
    HR_CHECK(HR_ALLOC(ctx, &given->weights, plan->n_rows));
    HR_CHECK(alloc_rows(ctx, plan->n_rows, given));
    return plan->loss == HR_LOSS_LISTNET ? sort_by_query(ctx, setup, given) : HR_OK;
}

void hr_given_clear(hr_context *ctx, hr_given *given) {
    void *arrays[] = {given->scores, given->slopes, given->weights, given->y, given->by_query};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(ctx, arrays[i]);
    *given = (hr_given){0};
}

/* ---- The user's ---- */

static hr_status call_user(hr_context *ctx, const hr_boost_setup *setup, int64_t n,
                           const hr_given *rows) {
    const hr_option_value *option = &setup->values[HR_BOOST_CUSTOM_LOSS];
    const hr_loss_fn function = (hr_loss_fn)option->callback;
    if (function(option->user, n, rows->y, rows->score, rows->loss, rows->g, rows->h) != 0)
        return HR_INTERRUPTED;
    return hr_poll(ctx);
}

static hr_status check_user(hr_context *ctx, const hr_boost_setup *setup, const hr_given *rows) {
    bool is_curved = false;
    for (int64_t row = 0; row < setup->plan.n_rows; row++) {
        const double g = rows->g[row];
        const double h = rows->h[row];
        is_curved |= h > 0.0;
        if (isfinite(rows->loss[row]) && isfinite(g) && isfinite(h) && h >= 0.0) continue;
        int64_t own = row;
        const hr_training *source = hr_boost_source(setup, &own);
        hr_explain(ctx,
                   "%s: at the score %g, custom_loss gives the loss %g, the gradient %g and the "
                   "hessian %g; all must be finite, and the hessian not negative",
                   hr_target_place(source->data, own).text, rows->score[row], rows->loss[row], g,
                   h);
        return hr_boost_blame(ctx, setup, source, HR_ERR_NUMERIC);
    }
    HR_CHECK(hr_ranks_any(ctx, &is_curved));
    if (is_curved) return HR_OK;
    return hr_fail(ctx, HR_ERR_NUMERIC,
                   "custom_loss gives the hessian 0 for every row; for a loss without curvature, "
                   "give a positive constant");
}

/* The scores come in working units, and the answers leave in them. There h starts at 1 or more on
 * average. Where a robust loss flattens, h is held up so that a Newton step cannot run away. */
static hr_status ask_user(hr_context *ctx, const hr_boost_setup *setup, int32_t output,
                          const hr_given *rows) {
    const hr_units units = setup->units[output];
    for (int64_t row = 0; row < setup->plan.n_rows; row++) {
        rows->y[row] = hr_boost_target(setup, row, output);
        rows->score[row] = setup->base[output] + rows->score[row] * units.score;
    }
    HR_CHECK(call_user(ctx, setup, setup->plan.n_rows, rows));
    HR_CHECK(check_user(ctx, setup, rows));
    for (int64_t row = 0; row < setup->plan.n_rows; row++) {
        rows->loss[row] /= units.loss;
        rows->g[row] *= units.score / units.loss;
        rows->h[row] *= units.score / units.loss * units.score;
        if (setup->training->task == HR_TASK_REGRESS)
            rows->h[row] = fmax(rows->h[row], fmin(fabs(rows->g[row]), 1.0));
    }
    return HR_OK;
}

/* Weighted means over the training rows, which all have one score. */
typedef struct means {
    double loss, g, h, g_size;
} means;

static hr_status try_constant(hr_context *ctx, const hr_boost_setup *setup, const double *y,
                              double score, means *found) {
    const int64_t n = setup->plan.n_training_rows;
    hr_given rows = {0};
    hr_status status = HR_OK;
    HR_TRY(alloc_rows(ctx, n, &rows));
    memcpy(rows.y, y, n * sizeof *y);
    for (int64_t row = 0; row < n; row++) rows.score[row] = score;
    HR_TRY(call_user(ctx, setup, n, &rows));
    HR_TRY(hr_boost_mean(ctx, setup, rows.loss, &found->loss));
    HR_TRY(hr_boost_mean(ctx, setup, rows.g, &found->g));
    HR_TRY(hr_boost_mean(ctx, setup, rows.h, &found->h));
    for (int64_t row = 0; row < n; row++) rows.g[row] = fabs(rows.g[row]);
    HR_TRY(hr_boost_mean(ctx, setup, rows.g, &found->g_size));
done:
    hr_given_clear(ctx, &rows);
    return status;
}

/* Newton's method from `start`, which halves a step that does not lower the loss. It moves `base`
 * only to where the loss is below `least`. */
static hr_status descend(hr_context *ctx, const hr_boost_setup *setup, const double *y,
                         double start, double *base, double *least) {
    double step = 0.0;
    for (int call = 0; call < MAX_NEWTON_CALLS; call++) {
        means at;
        HR_CHECK(try_constant(ctx, setup, y, start + step, &at));
        const bool is_better = at.loss < *least;
        if (is_better) *base = start += step;
        step = is_better ? -at.g / at.h : 0.5 * step;
        *least = fmin(*least, at.loss);
        if (!isfinite(step) || fabs(step) <= 1e-9 * fabs(start)) break;
    }
    return HR_OK;
}

/* 0 suits a score that is a logarithm, but a robust loss has curvature only near the targets. */
hr_status hr_custom_base(hr_context *ctx, const hr_boost_setup *setup, const double *y,
                         double *base) {
    double least = INFINITY;
    HR_CHECK(descend(ctx, setup, y, 0.0, base, &least));
    if (setup->training->task != HR_TASK_REGRESS) return HR_OK;
    double median = 0.0;
    HR_CHECK(hr_quantile(ctx, y, setup->plan.weights, setup->plan.n_training_rows, 0.5, &median));
    return descend(ctx, setup, y, median, base, &least);
}

hr_status hr_custom_units(hr_context *ctx, const hr_boost_setup *setup, const double *y,
                          double base, hr_units *units) {
    means at;
    HR_CHECK(try_constant(ctx, setup, y, base, &at));
    const double step = setup->training->task == HR_TASK_REGRESS ? at.g_size / at.h : 1.0;
    if (!isnormal(step * at.h * step)) return HR_OK; /* The first round names any fault. */
    units->score = hr_unit_for(step);
    units->loss = units->score * hr_unit_for(at.h) * units->score;
    return HR_OK;
}

/* ---- Adaptive Huber ---- */

/* As delta moves, the Huber losses of two rounds cannot be compared, so rows are judged by their
 * absolute errors. */
static hr_status adapt_huber(hr_context *ctx, const hr_boost_setup *setup, int32_t member,
                             const hr_given *rows) {
    const hr_boost_plan *plan = &setup->plan;
    for (int64_t row = 0; row < plan->n_rows; row++)
        rows->loss[row] = fabs(rows->score[row] - rows->y[row]);
    for (int64_t row = 0; row < plan->n_training_rows; row++)
        rows->weights[row] =
            plan->holders[row] == member ? 0.0F : (float)hr_boost_weight(setup, row);
    double quantile = 0.0;
    HR_CHECK(hr_quantile(ctx, rows->loss, rows->weights, plan->n_training_rows, plan->quantile,
                         &quantile));
    const float delta = (float)fmax(quantile, 1e-3);
    for (int64_t row = 0; row < plan->n_rows; row++) {
        const hr_slopes slopes =
            hr_row_slopes(HR_LOSS_HUBER, delta, (float)rows->y[row], (float)rows->score[row]);
        rows->g[row] = slopes.g;
        rows->h[row] = slopes.h;
        rows->loss[row] = fmin(rows->loss[row], 0x1p24); /* As in hr_total, lest it drown a sum. */
    }
    return HR_OK;
}

/* ---- ListNet ---- */

/* The logarithm of the sum of a query's exponentials. Rows of weight 0 are not there. */
static double log_sum(const hr_boost_setup *setup, const hr_ranked_row *first,
                      const hr_ranked_row *last, const double *values) {
    double top = -INFINITY;
    double sum = 0.0;
    for (const hr_ranked_row *at = first; at < last; at++)
        if (hr_boost_weight(setup, at->row) > 0.0) top = fmax(top, values[at->row]);
    for (const hr_ranked_row *at = first; at < last; at++)
        if (hr_boost_weight(setup, at->row) > 0.0) sum += hr_exp(values[at->row] - top);
    return sum > 0.0 ? top + hr_log(sum) : 0.0;
}

/* A row's loss is its term of the divergence from softmax(y) to softmax(score). */
static void rank_query(const hr_boost_setup *setup, const hr_ranked_row *first,
                       const hr_ranked_row *last, const hr_given *rows) {
    const double of_targets = log_sum(setup, first, last, rows->y);
    const double of_scores = log_sum(setup, first, last, rows->score);
    for (const hr_ranked_row *at = first; at < last; at++) {
        const double log_wanted = fmin(rows->y[at->row] - of_targets, 0.0);
        const double log_p = fmin(rows->score[at->row] - of_scores, 0.0);
        const double wanted = hr_exp(log_wanted);
        const double p = hr_exp(log_p);
        rows->loss[at->row] = wanted * (log_wanted - log_p) + p - wanted;
        rows->g[at->row] = p - wanted;
        rows->h[at->row] = fmax(p * (1.0 - p), 1e-12);
    }
}

static bool starts_query(const hr_boost_plan *plan, const hr_ranked_row *sorted, int64_t i) {
    return i == 0 || i == plan->n_training_rows || i == plan->n_rows ||
           sorted[i].group != sorted[i - 1].group;
}

static void rank_queries(hr_context *ctx, const hr_boost_setup *setup, const hr_given *rows) {
    const hr_boost_plan *plan = &setup->plan;
#pragma omp parallel for num_threads(hr_threads_for(ctx, 32 * plan->n_rows))
    for (int64_t first = 0; first < plan->n_rows; first++) {
        if (!starts_query(plan, rows->by_query, first)) continue;
        int64_t last = first + 1;
        while (!starts_query(plan, rows->by_query, last)) last++;
        rank_query(setup, rows->by_query + first, rows->by_query + last, rows);
    }
}

/* ---- All three ---- */

static hr_status measure_lane(hr_context *ctx, const hr_boost_setup *setup, const hr_given *given,
                              int32_t lane) {
    const hr_boost_plan *plan = &setup->plan;
    const int32_t output = lane % plan->n_scores;
    for (int64_t row = 0; row < plan->n_rows; row++) {
        given->y[row] = plan->targets[output * plan->n_rows + row];
        given->score[row] = given->scores[lane * plan->n_rows + row];
    }
    if (plan->loss == HR_LOSS_CUSTOM) return ask_user(ctx, setup, output, given);
    if (plan->loss != HR_LOSS_LISTNET) return adapt_huber(ctx, setup, lane / plan->n_scores, given);
    rank_queries(ctx, setup, given);
    return HR_OK;
}

hr_status hr_given_measure(hr_context *ctx, const hr_boost_setup *setup, const hr_given *given,
                           double *held_losses) {
    const hr_boost_plan *plan = &setup->plan;
    for (int32_t lane = 0; lane < hr_count_lanes(plan); lane++) {
        HR_CHECK(measure_lane(ctx, setup, given, lane));
        float *g = given->slopes + lane * plan->n_rows;
        float *h = g + hr_count_lanes(plan) * plan->n_rows;
        for (int64_t row = 0; row < plan->n_rows; row++) {
            const double weight = hr_boost_weight(setup, row);
            g[row] = (float)(weight * given->g[row]);
            h[row] = (float)(weight * given->h[row]);
            given->weights[row] =
                plan->holders[row] == lane / plan->n_scores ? (float)weight : 0.0F;
        }
        double held = 0.0;
        HR_CHECK(hr_ranks_mean(ctx, given->loss, given->weights, plan->n_rows, 1.0, &held));
        held_losses[lane % plan->n_scores] += held;
    }
    return HR_OK;
}
