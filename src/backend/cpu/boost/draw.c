/* Drawing each lane's rows, a chunk at a time. Their order is of no account. */
#include "backend/cpu/boost/grower.h"

/* Sets each row's g and h_and_fold as in hr_drawn, or to 0 if it is not drawn. */
HR_VECTORISED static hr_drawn_sums cast_lots(hr_draw draw, uint32_t first_number,
                                             const uint8_t *holders, const uint8_t *folds,
                                             int32_t member, const float *g, const float *h,
                                             int32_t n, int32_t *restrict gs,
                                             int32_t *restrict hs) {
    hr_drawn_sums sums = {0};
    for (int32_t i = 0; i < n; i++) {
        const hr_slopes slopes = {g[i], h[i]};
        const float chance = hr_draw_chance(draw, slopes);
        const int32_t is_drawn =
            (holders[i] != member) & hr_is_drawn(draw, first_number + i, chance);
        const hr_slopes counted = {is_drawn ? slopes.g : 0.0F, is_drawn ? slopes.h : 0.0F};
        hr_drawn drawn = hr_draw_row(draw, i, folds[i], counted, is_drawn ? chance : 1.0F);
        drawn.h_and_fold &= -is_drawn;
        gs[i] = drawn.g;
        hs[i] = (int32_t)drawn.h_and_fold;
        sums.n_rows += is_drawn;
        hr_drawn_add(&sums, drawn);
    }
    return sums;
}

static void draw_chunk(hr_member *self, void *job, int64_t index) {
    hr_boost_grower *g = job;
    const hr_boost_plan *plan = g->plan;
    const int64_t n_chunks = hr_ceil_div(plan->n_training_rows, HR_CHUNK_ROWS);
    const int32_t lane = (int32_t)(index / n_chunks);
    const int32_t first = (int32_t)(index % n_chunks * HR_CHUNK_ROWS);
    const int32_t n = (int32_t)hr_min(HR_CHUNK_ROWS, plan->n_training_rows - first);
    const int64_t at = lane * plan->n_rows + first;
    int32_t *gs = hr_desk_of(g, self)->integers;
    int32_t *hs = gs + HR_CHUNK_ROWS;
    const hr_drawn_sums part =
        cast_lots(g->lanes[lane].draw, (uint32_t)(plan->first_row + first), plan->holders + first,
                  plan->folds + first, lane / plan->n_scores, g->g + at, g->h + at, n, gs, hs);

    hr_drawn_sums *whole = &g->lanes[lane].drawn;
    pthread_mutex_lock(&g->lock);
    hr_drawn *place = g->rows[0] + lane * plan->n_training_rows + whole->n_rows;
    *whole = (hr_drawn_sums){whole->n_rows + part.n_rows, whole->g + part.g, whole->h + part.h,
                             whole->squares + part.squares};
    pthread_mutex_unlock(&g->lock);
    for (int64_t i = 0, n_placed = 0; n_placed < part.n_rows; i++) {
        const int32_t h_and_fold = hs[i];
        place[n_placed] = (hr_drawn){first + (int32_t)i, gs[i], h_and_fold};
        n_placed += h_and_fold != 0;
    }
}

hr_status hr_cpu_boost_draw(hr_boost_grower *grower, hr_boost_lane *lanes) {
    const int64_t n_chunks = hr_ceil_div(grower->plan->n_training_rows, HR_CHUNK_ROWS);
    grower->lanes = lanes;
    return hr_grower_pass(grower, grower->n_lanes * n_chunks, draw_chunk);
}
