/* ListNet, the loss of ranking. */
#include "boost/listnet.h"

#include <math.h>
#include <stdlib.h>

#include "core/context.h"
#include "tree/exact.h"

static int by_group(const void *left, const void *right) {
    const hr_ranked_row *a = left;
    const hr_ranked_row *b = right;
    if (a->group != b->group) return a->group < b->group ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

hr_status hr_listnet_sort(hr_context *ctx, const hr_boost_setup *setup, hr_ranked_row **by_query) {
    const int64_t n = setup->plan.n_training_rows;
    HR_CHECK(HR_ALLOC(ctx, by_query, setup->plan.n_rows));
    hr_ranked_row *sorted = *by_query;
    for (int64_t row = 0; row < setup->plan.n_rows; row++) {
        int64_t own = row;
        const hr_data *data = hr_boost_source(setup, &own)->data;
        sorted[row] = (hr_ranked_row){data->groups[own], row};
    }
    qsort(sorted, n, sizeof *sorted, by_group);
    qsort(sorted + n, setup->plan.n_rows - n, sizeof *sorted, by_group);
    return HR_OK;
}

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
                       const hr_ranked_row *last, const hr_loss_rows *rows) {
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

void hr_listnet_measure(hr_context *ctx, const hr_boost_setup *setup, const hr_ranked_row *by_query,
                        const hr_loss_rows *rows) {
    const hr_boost_plan *plan = &setup->plan;
#pragma omp parallel for num_threads(hr_threads_for(ctx, 32 * plan->n_rows))
    for (int64_t first = 0; first < plan->n_rows; first++) {
        if (!starts_query(plan, by_query, first)) continue;
        int64_t last = first + 1;
        while (!starts_query(plan, by_query, last)) last++;
        rank_query(setup, by_query + first, by_query + last, rows);
    }
}
