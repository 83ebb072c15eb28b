/* Opening and closing a room, copying its sheets, and putting a pass together. */
#include "backend/cuda/linear/room.cuh"

#include "backend/cuda/linear/linear.cuh"

enum { BLOCKS_PER_MULTIPROCESSOR = 4, SLAB_VALUES = 1 << 21 };

static hr_status make_space(hr_job *job, int64_t n_groups, const int64_t *starts, int64_t width,
                            bool may_be_narrow, hr_space *space) {
    const int64_t stride = width == 1 && may_be_narrow ? 1 : hr_round_up(width, HR_QUAD);
    *space = {starts[n_groups], width, stride, n_groups, 0, nullptr};
    for (int64_t g = 0; g < n_groups; g++)
        space->longest = hr_max(space->longest, starts[g + 1] - starts[g]);
    return hr_upload(job, &space->starts, starts, n_groups + 1);
}

static hr_status alloc_zeros(hr_linear_room *room, void **reals, int64_t count) {
    return hr_job_alloc_zero(&room->job, (char **)reals,
                             hr_product(count, hr_dtype_size(room->dtype)));
}

static hr_status alloc_sheets(hr_linear_room *room) {
    const hr_linear_plan *plan = room->plan;
    for (int s = HR_COSTS; s < HR_OPERAND; s++) {
        const bool is_of_rows = hr_sheet_is_of_rows((hr_sheet)s);
        const int64_t n_cells = is_of_rows ? hr_product(room->rows.n_lines, room->rows.stride)
                                           : hr_product(room->pitch, room->features.stride);
        if (plan->sheets >> s & 1U) HR_CHECK(alloc_zeros(room, &room->sheets[s], n_cells));
        else room->sheets[s] = room->sheets[is_of_rows ? HR_COSTS : HR_WEIGHTS];
    }
    if (!plan->lanes) return HR_OK;
    HR_CHECK(hr_upload(&room->job, &room->places, plan->places, 2 * plan->n_lanes));
    return alloc_zeros(room, &room->spread, room->rows.n_groups * room->pitch * room->rows.stride);
}

template <hr_dtype DTYPE>
static hr_status open_room(const hr_worker *worker, const hr_linear_plan *plan,
                           hr_linear_room **opened) {
    const hr_gpu *gpu = (const hr_gpu *)worker->state;
    const hr_design *design = plan->design;
    HR_CHECK(gpu->host->alloc(worker->ctx, 1, sizeof **opened, true, opened));
    hr_linear_room *room = *opened;
    hr_job *job = &room->job;
    HR_CHECK(hr_job_begin(worker, job));
    hr_job_forget(job);
    room->plan = plan;
    room->dtype = DTYPE;
    room->n_blocks = BLOCKS_PER_MULTIPROCESSOR * gpu->n_multiprocessors;
    room->pitch = hr_round_up(design->n_features, design->entry_starts ? 1 : HR_QUAD);

    const bool may_be_narrow =
        plan->n_lanes == 1 && !plan->lanes &&
        (design->entry_starts || room->pitch * hr_dtype_size(DTYPE) <= HR_MOST_FUSED_BYTES);
    const int64_t feature_starts[] = {0, design->matrix.n_cols, design->n_features};
    HR_CHECK(make_space(job, design->n_groups, design->group_starts, plan->width, may_be_narrow,
                        &room->rows));
    HR_CHECK(make_space(job, 2, feature_starts, plan->n_lanes, may_be_narrow, &room->features));
    HR_CHECK(
        hr_job_alloc(job, &room->knobs, hr_max(2 * plan->n_lanes, design->n_groups * plan->width)));
    HR_CHECK(hr_job_alloc(job, &room->block_sums, hr_count_block_sums(room)));
    HR_CHECK(alloc_sheets(room));
    return design->entry_starts ? hr_sparse_load(room) : hr_dense_load(room);
}

/* Whoever reads a result waits for the work, so only a fit that has failed has any left to fail. */
static void close_room(hr_linear_room *room) {
    hr_job job = room->job;
    cudaSetDevice(job.gpu->index);
    hr_job_end(&job, HR_INTERRUPTED);
    job.host->free(job.ctx, room);
}

/* The kernels below are bound by memory. Threads stride over the values. */
template <class Each> static __global__ void each_kernel(int64_t n, Each each) {
    for (int64_t i = blockIdx.x * (int64_t)blockDim.x + threadIdx.x; i < n;
         i += (int64_t)gridDim.x * blockDim.x)
        each(i);
}

template <class Each> static hr_status for_each(hr_linear_room *room, int64_t n, Each each) {
    const unsigned n_blocks =
        (unsigned)hr_min(2 * room->n_blocks, hr_ceil_div(n, HR_LINEAR_THREADS));
    return hr_launch(&room->job, "each_kernel", each_kernel<Each>, {n_blocks, HR_LINEAR_THREADS}, n,
                     each);
}

/* Between some of a sheet's cells and plain doubles. */
struct converter {
    void *cells;
    hr_dtype dtype;
    int64_t first, width, stride;
    double *values;
    bool writes;

    __device__ void operator()(int64_t i) const {
        const int64_t at = (first + i) / width * stride + (first + i) % width;
        if (writes) hr_set_real(cells, dtype, at, values[i]);
        else values[i] = hr_real_at(cells, dtype, at);
    }
};

static hr_status copy_sheet(hr_linear_room *room, hr_sheet sheet, double *values, bool writes) {
    hr_job *job = &room->job;
    const hr_space &space = hr_sheet_is_of_rows(sheet) ? room->rows : room->features;
    const int64_t n_values = space.n_lines * space.width;
    const hr_block *mark = job->top;
    converter slab = {room->sheets[sheet], room->dtype, 0,     space.width,
                      space.stride,        nullptr,     writes};
    HR_CHECK(hr_job_alloc(job, &slab.values, hr_min(n_values, SLAB_VALUES)));
    for (; slab.first < n_values; slab.first += SLAB_VALUES) {
        const int64_t n = hr_min(SLAB_VALUES, n_values - slab.first);
        if (writes)
            HR_CHECK(hr_upload_bytes(job, slab.values, values + slab.first, n * sizeof *values));
        HR_CHECK(for_each(room, n, slab));
        if (!writes) HR_CHECK(hr_download(job, values + slab.first, slab.values, n));
    }
    hr_job_release(job, mark);
    return HR_OK;
}

static hr_status write_sheet(hr_linear_room *room, hr_sheet sheet, const double *values) {
    return copy_sheet(room, sheet, (double *)values, true);
}

static hr_status read_sheet(hr_linear_room *room, hr_sheet sheet, double *values) {
    return copy_sheet(room, sheet, values, false);
}

/* Between a sheet's cells and their two places in the copy where each group has its own lanes. */
struct lane_mover {
    void *cells, *spread;
    hr_dtype dtype;
    hr_space rows, features;
    int64_t pitch;
    const int64_t *places;
    bool collects;

    __device__ void operator()(int64_t i) const {
        const int64_t line = i / features.width;
        const int64_t lane = i % features.width;
        const int64_t cell = line * features.stride + lane;
        double sum = 0.0;
        for (const int64_t place : {places[2 * lane], places[2 * lane + 1]}) {
            const int64_t at =
                (place / rows.width * pitch + line) * rows.stride + place % rows.width;
            if (collects) sum += hr_real_at(spread, dtype, at);
            else hr_set_real(spread, dtype, at, hr_real_at(cells, dtype, cell));
        }
        if (collects) hr_set_real(cells, dtype, cell, sum);
    }
};

static hr_status move_lanes(hr_linear_room *room, hr_sheet sheet, bool collects) {
    if (!room->spread) return HR_OK;
    return for_each(room, room->features.n_lines * room->features.width,
                    lane_mover{room->sheets[sheet], room->spread, room->dtype, room->rows,
                               room->features, room->pitch, room->places, collects});
}

static hr_status run_in_parts(hr_linear_room *room, const hr_pass &pass, int *n_sharing) {
    const auto multiply = room->x ? hr_dense_multiply : hr_sparse_multiply;
    if (pass.from) {
        const void *weights = room->spread ? room->spread : room->sheets[pass.from];
        HR_CHECK(move_lanes(room, pass.from, false));
        HR_CHECK(multiply(room, {false, false, weights, room->sheets[pass.scores]}));
    }
    if (pass.step) HR_CHECK(hr_queue_step(room, pass, n_sharing));
    if (!pass.to) return HR_OK;
    void *sums = room->spread ? room->spread : room->sheets[pass.to];
    HR_CHECK(multiply(room, {true, pass.squares, room->sheets[HR_SHIFTS], sums}));
    return move_lanes(room, pass.to, true);
}

static hr_status send_knobs(hr_linear_room *room, hr_step step, const hr_knobs *knobs) {
    const hr_grid_shape shape = hr_shape_of_step(room->plan, step);
    const int64_t n = shape.n_groups * shape.n_slots;
    room->sent.many = n > hr_sent_knobs::MOST_FEW ? room->knobs : nullptr;
    if (room->sent.many) return hr_upload_bytes(&room->job, room->knobs, knobs, n * sizeof *knobs);
    memcpy(room->sent.few, knobs, n * sizeof *knobs);
    return HR_OK;
}

static hr_status run(hr_linear_room *room, const hr_pass *pass, const hr_knobs *knobs,
                     hr_lane_sums *sums) {
    const bool is_fused = room->x && room->rows.stride == 1 && (pass->from || pass->to);
    int n_sharing = 0;
    if (pass->step) HR_CHECK(send_knobs(room, pass->step, knobs));
    HR_CHECK(is_fused ? hr_fused_pass(room, *pass, &n_sharing)
                      : run_in_parts(room, *pass, &n_sharing));
    return hr_count_sums(pass->step) > 0 ? hr_fetch_sums(room, pass->step, n_sharing, sums) : HR_OK;
}

static const hr_room_backend in_float = {open_room<HR_F32>, close_room, write_sheet,
                                         read_sheet,        run,        nullptr};
static const hr_room_backend in_double = {open_room<HR_F64>, close_room, write_sheet,
                                          read_sheet,        run,        nullptr};

const hr_linear_backend hr_cuda_linear = {{&in_float, &in_double}, hr_cuda_linear_predict};
