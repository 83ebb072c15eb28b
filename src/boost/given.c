/* The losses that the learner works out on the host, a lane at a time. */
#include "boost/given.h"

#include "boost/custom_loss.h"
#include "boost/loss.h"
#include "boost/quantile.h"
#include "core/context.h"
#include "core/memory.h"

hr_status hr_given_new(hr_context *ctx, const hr_boost_setup *setup, hr_given *given) {
    const hr_boost_plan *plan = &setup->plan;
    HR_CHECK(HR_ALLOC(ctx, &given->scores, hr_count_lanes(plan) * plan->n_rows));
    HR_CHECK(HR_ALLOC(ctx, &given->slopes, 2 * plan->n_rows * hr_count_lanes(plan)));
    HR_CHECK(HR_ALLOC(ctx, &given->weights, plan->n_rows));
    HR_CHECK(hr_loss_rows_new(ctx, plan->n_rows, &given->rows));
    return plan->loss == HR_LOSS_LISTNET ? hr_listnet_sort(ctx, setup, &given->by_query) : HR_OK;
}

void hr_given_clear(hr_context *ctx, hr_given *given) {
    void *arrays[] = {given->scores, given->slopes, given->weights, given->rows.y, given->by_query};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(ctx, arrays[i]);
    *given = (hr_given){0};
}

/* As delta moves, the Huber losses of two rounds cannot be compared, so rows are judged by their
 * absolute errors. */
static hr_status adapt_huber(hr_context *ctx, const hr_boost_setup *setup, int32_t member,
                             const hr_given *given) {
    const hr_loss_rows *rows = &given->rows;
    const hr_boost_plan *plan = &setup->plan;
    for (int64_t row = 0; row < plan->n_rows; row++)
        rows->loss[row] = fabs(rows->score[row] - rows->y[row]);
    for (int64_t row = 0; row < plan->n_training_rows; row++)
        given->weights[row] =
            plan->holders[row] == member ? 0.0F : (float)hr_boost_weight(setup, row);
    double quantile = 0.0;
    HR_CHECK(hr_quantile(ctx, rows->loss, given->weights, plan->n_training_rows, plan->quantile,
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

static hr_status measure_lane(hr_context *ctx, const hr_boost_setup *setup, const hr_given *given,
                              int32_t lane) {
    const hr_boost_plan *plan = &setup->plan;
    const int32_t output = lane % plan->n_scores;
    for (int64_t row = 0; row < plan->n_rows; row++) {
        given->rows.y[row] = plan->targets[output * plan->n_rows + row];
        given->rows.score[row] = given->scores[lane * plan->n_rows + row];
    }
    if (plan->loss == HR_LOSS_CUSTOM) return hr_custom_measure(ctx, setup, output, &given->rows);
    if (plan->loss != HR_LOSS_LISTNET) return adapt_huber(ctx, setup, lane / plan->n_scores, given);
    hr_listnet_measure(ctx, setup, given->by_query, &given->rows);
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
            g[row] = (float)(weight * given->rows.g[row]);
            h[row] = (float)(weight * given->rows.h[row]);
            given->weights[row] =
                plan->holders[row] == lane / plan->n_scores ? (float)weight : 0.0F;
        }
        double held = 0.0;
        HR_CHECK(hr_ranks_mean(ctx, given->rows.loss, given->weights, plan->n_rows, 1.0, &held));
        held_losses[lane % plan->n_scores] += held;
    }
    return HR_OK;
}
