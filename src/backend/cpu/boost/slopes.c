/* The rows' slopes, a chunk of one member's at a time. */
#include "backend/cpu/boost/grower.h"

typedef struct chunk {
    int32_t member;
    int64_t first, n_rows;
} chunk;

HR_SPECIALISED void slope_rows(hr_loss_kind loss, float parameter, const float *y,
                               const float *scores, int64_t n, float *restrict g,
                               float *restrict h) {
    for (int64_t i = 0; i < n; i++) {
        const hr_slopes slopes = hr_row_slopes(loss, parameter, y[i], scores[i]);
        g[i] = slopes.g;
        h[i] = slopes.h;
    }
}

HR_VECTORISED static void slope_score(hr_loss_kind loss, float parameter, const float *y,
                                      const float *scores, int64_t n, float *g, float *h) {
    if (loss == HR_LOSS_LOG) slope_rows(HR_LOSS_LOG, parameter, y, scores, n, g, h);
    else if (loss == HR_LOSS_SQUARED) slope_rows(HR_LOSS_SQUARED, parameter, y, scores, n, g, h);
    else slope_rows(loss, parameter, y, scores, n, g, h);
}

/* As hr_softmax_of() and hr_softmax_slopes(), but a class at a time. Those lie `stride` apart. */
HR_VECTORISED static void slope_softmax(int32_t n_classes, int64_t stride, const float *y,
                                        const float *scores, int64_t n, float *restrict tops,
                                        float *restrict g, float *restrict h) {
    float *restrict sums = tops + HR_CHUNK_ROWS;
    memcpy(tops, scores, n * sizeof *tops);
    memset(sums, 0, n * sizeof *sums);
    for (int64_t c = 1; c < n_classes; c++)
        for (int64_t i = 0; i < n; i++) tops[i] = hr_greater(tops[i], scores[c * stride + i]);
    for (int64_t c = 0; c < n_classes; c++)
        for (int64_t i = 0; i < n; i++)
            sums[i] += g[c * stride + i] = hr_expf(scores[c * stride + i] - tops[i]);
    for (int64_t c = 0; c < n_classes; c++, g += stride, h += stride) {
        for (int64_t i = 0; i < n; i++) {
            const hr_slopes slopes = hr_class_slopes(g[i], sums[i] - g[i], y[i] == (float)c);
            g[i] = slopes.g;
            h[i] = slopes.h;
        }
    }
}

HR_VECTORISED static void weigh(const float *weights, int64_t n, float *restrict g,
                                float *restrict h) {
    for (int64_t i = 0; i < n; i++) {
        g[i] *= weights[i];
        h[i] *= weights[i];
    }
}

/* The rows are listed first, so that the long sums of several can overlap. */
static hr_total sum_held_losses(const hr_boost_plan *plan, chunk c, hr_output output,
                                const float *y, const float *scores, int32_t *held) {
    const uint8_t *holders = plan->holders + c.first;
    int64_t n_held = 0;
    for (const uint8_t *at = holders; (at = memchr(at, c.member, holders + c.n_rows - at)); at++)
        held[n_held++] = (int32_t)(at - holders);
    hr_total total = {0};
    for (const int32_t *i = held; i < held + n_held; i++) {
        const double weight = plan->weights ? plan->weights[c.first + *i] : 1.0;
        hr_total_add(&total, weight * hr_row_loss(plan, output, y[*i], scores + *i));
    }
    return total;
}

static void slope_output(hr_boost_grower *g, const hr_desk *desk, chunk c, int64_t o) {
    const hr_boost_plan *plan = g->plan;
    const hr_output output = plan->outputs[o];
    const int32_t lane = c.member * plan->n_scores + output.first_score;
    const int64_t at = lane * plan->n_rows + c.first;
    const float *y = plan->targets + o * plan->n_rows + c.first;
    if (hr_output_is_softmax(output))
        slope_softmax(output.n_classes, plan->n_rows, y, g->scores + at, c.n_rows, desk->floats,
                      g->g + at, g->h + at);
    else
        slope_score(plan->loss, hr_loss_parameter(plan, output), y, g->scores + at, c.n_rows,
                    g->g + at, g->h + at);
    for (int64_t k = 0; plan->weights && k < hr_count_scores(output.n_classes); k++)
        weigh(plan->weights + c.first, c.n_rows, g->g + at + k * plan->n_rows,
              g->h + at + k * plan->n_rows);
    const hr_total held = sum_held_losses(plan, c, output, y, g->scores + at, desk->integers);
    pthread_mutex_lock(&g->lock);
    hr_total_join(&g->lanes[lane].held_loss, held);
    pthread_mutex_unlock(&g->lock);
}

HR_VECTORISED static hr_slope_tally tally_rows(const uint8_t *holders, int32_t member,
                                               hr_slopes scale, const float *g, const float *h,
                                               int64_t n) {
    hr_slope_tally tally = {0};
    for (int64_t i = 0; i < n; i++)
        hr_tally_row(&tally, scale, (hr_slopes){g[i], h[i]}, holders[i] != member);
    return tally;
}

static void tally_lane(hr_boost_grower *g, chunk c, int32_t lane) {
    const hr_boost_plan *plan = g->plan;
    const int64_t at = lane * plan->n_rows + c.first;
    const hr_slope_tally part =
        tally_rows(plan->holders + c.first, c.member, g->lanes[lane].tally_scale, g->g + at,
                   g->h + at, hr_min(c.n_rows, plan->n_training_rows - c.first));
    hr_slope_tally *whole = &g->lanes[lane].tally;
    pthread_mutex_lock(&g->lock);
    whole->most_g = (int32_t)hr_max(whole->most_g, part.most_g);
    whole->most_h = (int32_t)hr_max(whole->most_h, part.most_h);
    whole->sum_g += part.sum_g;
    whole->sum_h += part.sum_h;
    pthread_mutex_unlock(&g->lock);
}

static void measure_chunk(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    const hr_boost_plan *plan = g->plan;
    const int64_t n_chunks = hr_ceil_div(plan->n_rows, HR_CHUNK_ROWS);
    const int64_t first = index % n_chunks * HR_CHUNK_ROWS;
    const chunk c = {(int32_t)(index / n_chunks), first,
                     hr_min(HR_CHUNK_ROWS, plan->n_rows - first)};
    for (int64_t o = 0; o < plan->n_outputs && !hr_loss_is_given(plan->loss); o++)
        slope_output(g, hr_desk_of(g, self), c, o);
    for (int32_t k = 0; k < plan->n_scores; k++) tally_lane(g, c, c.member * plan->n_scores + k);
}

hr_status hr_cpu_boost_measure(hr_boost_grower *grower, const float *given, hr_boost_lane *lanes) {
    const hr_boost_plan *plan = grower->plan;
    grower->lanes = lanes;
    if (given) memcpy(grower->g, given, 2 * plan->n_rows * grower->n_lanes * sizeof *given);
    return hr_grower_pass(grower, plan->n_members * hr_ceil_div(plan->n_rows, HR_CHUNK_ROWS),
                          measure_chunk);
}
