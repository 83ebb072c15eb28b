/* Drawing each lane's rows, a chunk at a time. Their order is of no account. */
#include "backend/cpu/boost/grower.h"

/* Sets the chance of each row that is drawn, and 0 for the others. */
HR_VECTORISED static void cast_lots(hr_draw draw, uint32_t first_number, const uint8_t *holders,
                                    int32_t member, const float *g, const float *h, int32_t n,
                                    float *restrict chances) {
    for (int32_t i = 0; i < n; i++) {
        const float chance = hr_draw_chance(draw, (hr_slopes){g[i], h[i]});
        const int drawn = (holders[i] != member) & hr_is_drawn(draw, first_number + i, chance);
        chances[i] = drawn ? chance : 0.0F;
    }
}

static void draw_chunk(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    const hr_boost_plan *plan = g->plan;
    const int64_t n_chunks = hr_ceil_div(plan->n_training_rows, HR_CHUNK_ROWS);
    const int32_t lane = (int32_t)(index / n_chunks);
    const int32_t first = (int32_t)(index % n_chunks * HR_CHUNK_ROWS);
    const int32_t n = (int32_t)hr_min(HR_CHUNK_ROWS, plan->n_training_rows - first);
    const hr_draw draw = g->lanes[lane].draw;
    const hr_desk *desk = hr_desk_of(g, self);
    const float *gs = g->g + lane * plan->n_rows + first;
    const float *hs = g->h + lane * plan->n_rows + first;
    cast_lots(draw, (uint32_t)(plan->first_row + first), plan->holders + first,
              lane / plan->n_scores, gs, hs, n, desk->floats);
    hr_drawn_sums part = {0};
    for (int32_t i = 0; i < n; i++) {
        desk->walkers[part.n_rows] = (uint16_t)i;
        part.n_rows += hr_float_bits(desk->floats[i]) != 0;
    }
    for (int64_t j = 0; j < part.n_rows; j++) {
        const int32_t i = desk->walkers[j];
        const hr_drawn drawn = hr_draw_row(draw, first + i, plan->folds[first + i],
                                           (hr_slopes){gs[i], hs[i]}, desk->floats[i]);
        hr_drawn_add(&part, desk->rows[j] = drawn);
    }

    hr_drawn_sums *whole = &g->lanes[lane].drawn;
    pthread_mutex_lock(&g->lock);
    hr_drawn *place = g->rows[0] + lane * plan->n_training_rows + whole->n_rows;
    *whole = (hr_drawn_sums){whole->n_rows + part.n_rows, whole->g + part.g, whole->h + part.h,
                             whole->squares + part.squares};
    pthread_mutex_unlock(&g->lock);
    memcpy(place, desk->rows, part.n_rows * sizeof *place);
}

hr_status hr_cpu_boost_draw(hr_boost_grower *grower, hr_boost_lane *lanes) {
    const int64_t n_chunks = hr_ceil_div(grower->plan->n_training_rows, HR_CHUNK_ROWS);
    grower->lanes = lanes;
    return hr_grower_run(grower, grower->n_lanes * n_chunks, draw_chunk);
}
