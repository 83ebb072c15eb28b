/* Steps on their own, and the adding up of what blocks leave. */
#include "backend/cuda/linear/room.cuh"

enum { WARPS = HR_LINEAR_THREADS / WARP, BLOCKS = 4 };

/* A kernel for each, so that few registers serve. */
enum part { FEATURES, ROWS, CLASSES };

struct stepping {
    hr_step step;
    hr_cell cell;
    hr_penalty penalties[2];
    hr_space space;
    hr_grid_shape shape;
    int tile;
    hr_sent_knobs knobs;
    hr_lane_sums *block_sums;
};

/* A block owns a tile of slots (x) in a group (z), and shares their lines with others (y). A thread
 * keeps one slot, so its knobs and sums stay in registers. Bound by memory. */
template <class Real, part PART>
static __global__ void __launch_bounds__(HR_LINEAR_THREADS, BLOCKS)
    step_kernel(const __grid_constant__ stepping s) {
    const int64_t slot = (int64_t)blockIdx.x * s.tile + hr_thread() % s.tile;
    const int64_t place = blockIdx.z * s.shape.n_slots + slot;
    const int n_abreast = HR_LINEAR_THREADS / s.tile;
    const int64_t last = slot < s.shape.n_slots ? s.space.starts[blockIdx.z + 1] : 0;
    hr_cell cell = s.cell;
    cell.dtype = hr_dtype_of<Real>;
    cell.penalty = blockIdx.z == 0 ? s.penalties[0] : s.penalties[1];
    if (slot < s.shape.n_slots) cell.knobs = s.knobs[place];
    hr_lane_sums sums = {};
    for (int64_t line = s.space.starts[blockIdx.z] + blockIdx.y * n_abreast + hr_thread() / s.tile;
         line < last; line += gridDim.y * n_abreast) {
        cell.at = line * s.space.stride + slot * s.shape.span;
        const hr_lane_sums more = PART == FEATURES ? hr_apply_to_feature(s.step, &cell)
                                  : PART == ROWS
                                      ? hr_apply_to_row(s.step, cell.loss.family, &cell)
                                      : hr_apply_to_classes(s.step, cell.loss.family, &cell);
        for (int i = 0; i < HR_N_SUMS; i++) sums.of[i] += more.of[i];
    }
    for (int i = 0; i < HR_N_SUMS; i++)
        if (i < hr_count_sums(s.step)) sums.of[i] = hr_sum_by_tile(sums.of[i], s.tile);
    if (hr_thread() < s.tile && slot < s.shape.n_slots)
        s.block_sums[place * gridDim.y + blockIdx.y] = sums;
}

hr_cell hr_cell_for(const hr_linear_room *room, const hr_pass &pass) {
    hr_cell cell = {};
    for (int s = HR_COSTS; s < HR_OPERAND; s++) cell.sheets[s] = room->sheets[s];
    cell.sheets[HR_OPERAND] = room->sheets[pass.operand];
    cell.loss = room->plan->loss;
    return cell;
}

static const hr_space &space_of(const hr_linear_room *room, hr_step step) {
    return hr_step_is_on_rows(step) ? room->rows : room->features;
}

static dim3 blocks_for(const hr_linear_room *room, hr_step step) {
    const hr_space &space = space_of(room, step);
    const int64_t n_slots = hr_shape_of_step(room->plan, step).n_slots;
    const int tile = hr_tile_for(n_slots);
    const int64_t n_tiles = hr_ceil_div(n_slots, tile);
    const int64_t n_busy =
        hr_ceil_div(room->n_blocks * space.longest, hr_max(1, space.n_lines) * n_tiles);
    const int64_t n_sharing = hr_min(n_busy, hr_ceil_div(space.longest, HR_LINEAR_THREADS / tile));
    return {(unsigned)n_tiles, (unsigned)hr_max(1, n_sharing), (unsigned)space.n_groups};
}

int64_t hr_count_block_sums(const hr_linear_room *room) {
    int64_t most = room->n_blocks;
    for (const hr_step step : {HR_SLOPES, HR_MEASURE}) {
        const hr_grid_shape shape = hr_shape_of_step(room->plan, step);
        most = hr_max(most, shape.n_groups * shape.n_slots * blocks_for(room, step).y);
    }
    return most;
}

hr_lane_sums *hr_block_sums_for(const hr_linear_room *room, hr_step step, int n_sharing) {
    const hr_grid_shape shape = hr_shape_of_step(room->plan, step);
    const int64_t n_bytes = shape.n_groups * shape.n_slots * n_sharing * sizeof(hr_lane_sums);
    const bool are_few =
        hr_count_sums(step) > 0 && n_bytes <= (int64_t)(HR_MAX_WATCHED * sizeof(float));
    return are_few ? (hr_lane_sums *)room->job.gpu->watched : room->block_sums;
}

hr_status hr_queue_step(hr_linear_room *room, const hr_pass &pass, int *n_sharing) {
    const hr_linear_plan *plan = room->plan;
    const hr_grid_shape shape = hr_shape_of_step(plan, pass.step);
    const hr_grid grid = {blocks_for(room, pass.step), HR_LINEAR_THREADS};
    const stepping s = {pass.step,
                        hr_cell_for(room, pass),
                        {plan->penalties[0], plan->penalties[1]},
                        space_of(room, pass.step),
                        shape,
                        hr_tile_for(shape.n_slots),
                        room->sent,
                        hr_block_sums_for(room, pass.step, (int)grid.blocks.y)};
    *n_sharing = (int)grid.blocks.y;
    return hr_in_precision(room, [&](auto real) {
        using Real = decltype(real);
        const auto on_rows = hr_family_has_span(plan->loss.family) ? step_kernel<Real, CLASSES>
                                                                   : step_kernel<Real, ROWS>;
        return hr_launch(&room->job, "step_kernel",
                         hr_step_is_on_rows(pass.step) ? on_rows : step_kernel<Real, FEATURES>,
                         grid, s);
    });
}

/* A warp owns a slot, and writes to host memory. Bound by latency. */
static __global__ void total_kernel(const hr_lane_sums *block_sums, int64_t n_places, int n_sharing,
                                    hr_lane_sums *out) {
    const int64_t place = (int64_t)blockIdx.x * WARPS + hr_warp();
    if (place >= n_places) return;
    hr_lane_sums sums = {};
#pragma unroll 4
    for (int block = hr_lane(); block < n_sharing; block += WARP)
        for (int i = 0; i < HR_N_SUMS; i++)
            sums.of[i] += block_sums[place * n_sharing + block].of[i];
    for (double &sum : sums.of) sum = hr_warp_reduce(sum, [](double a, double b) { return a + b; });
    if (hr_lane() == 0) out[place] = sums;
}

static void total_on_host(const hr_lane_sums *block_sums, int64_t n_places, int n_sharing,
                          hr_lane_sums *out) {
    for (int64_t place = 0; place < n_places; place++) {
        hr_lane_sums sums = {};
        for (int block = 0; block < n_sharing; block++)
            for (int i = 0; i < HR_N_SUMS; i++)
                sums.of[i] += block_sums[place * n_sharing + block].of[i];
        out[place] = sums;
    }
}

hr_status hr_fetch_sums(hr_linear_room *room, hr_step step, int n_sharing, hr_lane_sums *sums) {
    hr_job *job = &room->job;
    const hr_grid_shape shape = hr_shape_of_step(room->plan, step);
    const int64_t n = shape.n_groups * shape.n_slots;
    const hr_lane_sums *block_sums = hr_block_sums_for(room, step, n_sharing);
    if (block_sums != room->block_sums) {
        HR_CUDA(job, cudaStreamSynchronize(job->stream));
        total_on_host(block_sums, n, n_sharing, sums);
        return job->host->poll(job->ctx);
    }
    hr_stage *stage = nullptr;
    HR_CHECK(hr_stage_take(job, n * sizeof *sums, &stage));
    HR_CHECK(hr_launch(job, "total_kernel", total_kernel,
                       {(unsigned)hr_ceil_div(n, WARPS), HR_LINEAR_THREADS}, room->block_sums, n,
                       n_sharing, (hr_lane_sums *)stage->memory));
    HR_CUDA(job, cudaStreamSynchronize(job->stream));
    memcpy(sums, stage->memory, n * sizeof *sums);
    return HR_OK;
}

/* A block owns a tile of one join's values, and its threads share the parts. Bound by memory. */
template <class Real>
static __global__ void join_kernel(const hr_join *joins, hr_join one, const Real *partials,
                                   int64_t stride, int tile, Real *out) {
    const unsigned n_tiles = (unsigned)((stride + tile - 1) / tile);
    const hr_join join = joins ? joins[blockIdx.x / n_tiles] : one;
    const int64_t at = (int64_t)(blockIdx.x % n_tiles) * tile + hr_thread() % tile;
    double sum = 0.0;
#pragma unroll 8
    for (int64_t part = hr_thread() / tile; at < stride && part < join.n;
         part += hr_n_threads() / tile)
        sum += partials[(join.first + part) * stride + at];
    sum = hr_sum_by_tile(sum, tile);
    if (hr_thread() < tile && at < stride) out[join.line * stride + at] = (Real)sum;
}

hr_status hr_queue_joins(hr_linear_room *room, const hr_join *joins, int64_t n_joins, hr_join one,
                         const void *partials, int64_t stride, void *out) {
    const int n_sectored = 8; /* The values that a narrow tile needs to read whole sectors. */
    const bool are_few = n_joins * stride < (int64_t)room->n_blocks * WARP;
    const int tile = hr_tile_for(hr_min(stride, are_few ? n_sectored : (int)WARP));
    const unsigned n_warps = (unsigned)hr_min(WARPS, hr_ceil_div(one.n * tile, 4 * WARP));
    const hr_grid grid = {(unsigned)(n_joins * hr_ceil_div(stride, tile)), n_warps * WARP};
    return hr_in_precision(room, [&](auto real) {
        using Real = decltype(real);
        return hr_launch(&room->job, "join_kernel", join_kernel<Real>, grid, joins, one,
                         (const Real *)partials, stride, tile, (Real *)out);
    });
}
