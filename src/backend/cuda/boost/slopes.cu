/* The rows' slopes, their tally, and the draw. All three kernels are bound by memory. */
#include "backend/cuda/boost/fit.cuh"

/* A thread owns a row of one member. */
static __global__ void slope_kernel(hr_device_fit fit) {
    const hr_boost_plan &plan = fit.plan;
    const hr_row_stride mine = hr_stride_among(plan.n_members);
    for (int64_t row = mine.first; row < plan.n_rows; row += mine.step) {
        const float weight = plan.weights ? plan.weights[row] : 1.0F;
        for (int32_t o = 0; o < plan.n_outputs; o++) {
            const hr_output output = plan.outputs[o];
            const float y = plan.targets[o * plan.n_rows + row];
            const bool is_softmax = hr_output_is_softmax(output);
            int64_t at = (mine.owner * plan.n_scores + output.first_score) * plan.n_rows + row;
            hr_softmax all = {};
            if (is_softmax) all = hr_softmax_of(fit.scores + at, plan.n_rows, output.n_classes);
            for (int32_t k = 0; k < hr_count_scores(output.n_classes); k++, at += plan.n_rows) {
                const hr_slopes slopes =
                    is_softmax ? hr_softmax_slopes(all, fit.scores[at], y == (float)k)
                               : hr_row_slopes(plan.loss, hr_loss_parameter(&plan, output), y,
                                               fit.scores[at]);
                fit.g[at] = slopes.g * weight;
                fit.h[at] = slopes.h * weight;
            }
        }
    }
}

static __device__ void block_raise(int32_t *most, int32_t value) {
    value = hr_block_reduce(value, 0, [](int32_t a, int32_t b) { return max(a, b); });
    if (hr_thread() == 0) atomicMax(most, value);
}

/* A thread strides over the rows of one lane. */
static __global__ void tally_kernel(hr_device_fit fit) {
    const hr_boost_plan &plan = fit.plan;
    const hr_row_stride mine = hr_stride_among(fit.n_lanes);
    hr_boost_lane *lane = &fit.lanes[mine.owner];
    const hr_slopes scale = lane->tally_scale;
    const int32_t o = hr_output_of(&plan, mine.owner % plan.n_scores);
    const hr_output output = plan.outputs[o];
    const bool has_loss =
        output.first_score == mine.owner % plan.n_scores && !hr_loss_is_given(plan.loss);
    hr_slope_tally tally = {};
    hr_total loss = {};
    for (int64_t row = mine.first; row < plan.n_rows; row += mine.step) {
        const int64_t at = mine.owner * plan.n_rows + row;
        const bool is_held = plan.holders[row] == mine.owner / plan.n_scores;
        if (row < plan.n_training_rows)
            hr_tally_row(&tally, scale, {fit.g[at], fit.h[at]}, !is_held);
        if (is_held && has_loss)
            hr_total_add(&loss, (plan.weights ? plan.weights[row] : 1.0) *
                                    hr_row_loss(&plan, output, plan.targets[o * plan.n_rows + row],
                                                fit.scores + at));
    }
    block_raise(&lane->tally.most_g, tally.most_g);
    block_raise(&lane->tally.most_h, tally.most_h);
    hr_block_add(&lane->tally.sum_g, tally.sum_g);
    hr_block_add(&lane->tally.sum_h, tally.sum_h);
    hr_block_add(&lane->held_loss, loss);
}

hr_status hr_cuda_boost_measure(hr_boost_grower *g, const float *given, hr_boost_lane *lanes) {
    hr_job *job = &g->job;
    const hr_device_fit &fit = g->fit;
    HR_CUDA(job, cudaSetDevice(job->gpu->index)); /* A custom loss may have chosen another. */
    HR_CHECK(hr_send_lanes(g, lanes));
    HR_CHECK(given ? hr_upload_bytes(job, fit.g, given, 2 * (fit.h - fit.g) * sizeof *given)
                   : hr_launch(job, "slope_kernel", slope_kernel,
                               hr_grid_by_rows(g, fit.plan.n_members, 1), fit));
    HR_CHECK(hr_launch(job, "tally_kernel", tally_kernel, hr_grid_by_rows(g, fit.n_lanes, 4), fit));
    return hr_fetch_lanes(g, lanes);
}

/* A warp takes a tile of one lane's rows at a time, and claims places for those that are drawn. */
static __global__ void draw_kernel(hr_device_fit fit) {
    const hr_boost_plan &plan = fit.plan;
    const hr_row_stride mine = hr_stride_among(fit.n_lanes);
    hr_boost_lane *lane = &fit.lanes[mine.owner];
    const hr_draw draw = lane->draw;
    const float *g = fit.g + mine.owner * plan.n_rows;
    const float *h = fit.h + mine.owner * plan.n_rows;
    hr_drawn *out = fit.lists[0].rows + mine.owner * plan.n_training_rows;
    hr_drawn_sums sums = {};
    for (int64_t first = (mine.first - hr_lane()) * HR_TILE_DEPTH; first < plan.n_training_rows;
         first += mine.step * HR_TILE_DEPTH) {
        hr_drawn rows[HR_TILE_DEPTH];
        unsigned chosen[HR_TILE_DEPTH];
        unsigned long long place = 0;
#pragma unroll
        for (int i = 0; i < HR_TILE_DEPTH; i++) {
            const int64_t wanted = first + i * WARP + hr_lane();
            const int32_t row = (int32_t)hr_min(wanted, plan.n_training_rows - 1);
            const hr_slopes slopes = {g[row], h[row]};
            const float chance = hr_draw_chance(draw, slopes);
            const bool drawn = (row == wanted) & (plan.holders[row] != mine.owner / plan.n_scores) &
                               hr_is_drawn(draw, (uint32_t)(plan.first_row + row), chance);
            rows[i] = hr_draw_row(draw, row, plan.folds[row], slopes, drawn ? chance : 1.0F);
            chosen[i] = __ballot_sync(ALL_LANES, drawn);
            place += __popc(chosen[i]);
        }
        if (hr_lane() == 0) place = atomicAdd((unsigned long long *)&lane->drawn.n_rows, place);
        place = __shfl_sync(ALL_LANES, place, 0);
#pragma unroll
        for (int i = 0; i < HR_TILE_DEPTH; i++) {
            if (chosen[i] >> hr_lane() & 1U)
                hr_drawn_add(&sums, out[place + __popc(hr_earlier(chosen[i]))] = rows[i]);
            place += __popc(chosen[i]);
        }
    }
    hr_block_add(&lane->drawn.g, sums.g);
    hr_block_add(&lane->drawn.h, sums.h);
    hr_block_add(&lane->drawn.squares, sums.squares);
}

hr_status hr_cuda_boost_draw(hr_boost_grower *g, hr_boost_lane *lanes) {
    HR_CHECK(hr_send_lanes(g, lanes));
    HR_CHECK(hr_launch(&g->job, "draw_kernel", draw_kernel,
                       hr_grid_by_rows(g, g->fit.n_lanes, HR_TILE_DEPTH), g->fit));
    return hr_fetch_lanes(g, lanes);
}
