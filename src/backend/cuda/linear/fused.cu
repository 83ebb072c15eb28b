/* A whole pass over dense rows with one lane, which reads them once. */
#include "backend/cuda/linear/room.cuh"
#include "backend/cuda/quad.cuh"

enum { THREADS = HR_LINEAR_THREADS, TILE_BYTES = 32 << 10, UNIT_BYTES = 16, BLOCKS = 4 };

template <class Real> struct fusion {
    const Real *x, *from;
    Real *scores, *partials; /* Null where that part is not wanted. */
    int64_t n_rows;
    int n_quads, tile_rows, team;
    bool squares;

    hr_step step;
    hr_cell cell;
    hr_knobs knobs;
    hr_lane_sums *block_sums;
};

/* A team of threads owns a row. */
template <class Real>
static __device__ inline void score_tile(const fusion<Real> &f, const hr_quad<Real> *tile,
                                         const hr_quad<Real> *weights, int n_rows, Real *scores) {
    const int row = hr_thread() / f.team;
    hr_quad<Real> sum = {};
    for (int q = hr_thread() % f.team; row < n_rows && q < f.n_quads; q += f.team)
        sum = hr_each([](Real s, Real x, Real w) { return fma(x, w, s); }, sum,
                      tile[row * f.n_quads + q], weights[q]);
    Real score = (sum.x + sum.y) + (sum.z + sum.w);
    for (int step = f.team / 2; step > 0; step /= 2)
        score += __shfl_xor_sync(ALL_LANES, score, step);
    if (row < n_rows && hr_thread() % f.team == 0) scores[row] = score;
}

/* Blocks take turns at tiles of rows, which stay in shared memory through three phases: their
 * scores, the step with a thread for each row, and the sums with a thread for a quad or two of
 * columns in some of the rows. Bound by memory: while one block computes, the others of its
 * processor load. */
template <class Real>
static __global__ void __launch_bounds__(THREADS, BLOCKS) fused_kernel(fusion<Real> f) {
    using quad = hr_quad<Real>;
    constexpr int OWN = HR_MOST_FUSED_BYTES / sizeof(quad) / THREADS;
    __shared__ quad tile[TILE_BYTES / sizeof(quad)];
    __shared__ quad weights[HR_MOST_FUSED_BYTES / sizeof(quad)];
    __shared__ Real shifts[THREADS];
    for (int q = hr_thread(); f.from && q < f.n_quads; q += THREADS)
        weights[q] = ((const quad *)f.from)[q];

    const int n_abreast = max(1, THREADS / f.n_quads);
    const int first_quad = hr_thread() % f.n_quads;
    const int first_row = hr_thread() / f.n_quads;
    quad totals[OWN] = {};
    double sums[HR_N_SUMS] = {};
    for (int64_t first = (int64_t)blockIdx.x * f.tile_rows; first < f.n_rows;
         first += (int64_t)gridDim.x * f.tile_rows) {
        const int n_rows = (int)hr_min(f.tile_rows, f.n_rows - first);
        const uint4 *units = (const uint4 *)((const quad *)f.x + first * f.n_quads);
        for (int i = hr_thread(); i < n_rows * f.n_quads * (int)(sizeof(quad) / UNIT_BYTES);
             i += THREADS)
            hr_copy_start((uint4 *)tile + i, units + i);
        hr_copy_commit();
        hr_copy_wait<0>();
        __syncthreads();
        if (f.from) score_tile(f, tile, weights, n_rows, shifts);
        __syncthreads();
        if (hr_thread() < n_rows) {
            hr_cell cell = f.cell;
            cell.dtype = hr_dtype_of<Real>;
            cell.at = first + hr_thread();
            if (f.from) f.scores[cell.at] = shifts[hr_thread()];
            if (f.step) {
                cell.knobs = f.knobs;
                const hr_lane_sums more = hr_apply_to_row(f.step, cell.loss.family, &cell);
                for (int i = 0; i < HR_N_SUMS; i++) sums[i] += more.of[i];
            }
            if (f.partials) shifts[hr_thread()] = (Real)hr_get(&cell, HR_SHIFTS);
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < OWN; i++) {
            const int q = first_quad + i * THREADS;
            if (!f.partials || q >= f.n_quads || first_row >= n_abreast) break;
            quad sum = {};
            for (int row = first_row; row < n_rows; row += n_abreast)
                sum = hr_each(
                    [&](Real s, Real x) { return fma(f.squares ? x * x : x, shifts[row], s); }, sum,
                    tile[row * f.n_quads + q]);
            totals[i] = hr_each([](Real a, Real b) { return a + b; }, totals[i], sum);
        }
        __syncthreads();
    }

    for (int i = 0; i < HR_N_SUMS; i++) {
        if (i >= hr_count_sums(f.step)) break;
        sums[i] = hr_sum_by_tile(sums[i], 1);
    }
    if (hr_thread() == 0) f.block_sums[blockIdx.x] = hr_sums_of(sums[0], sums[1], sums[2], sums[3]);
    if (!f.partials) return;
    for (int i = 0; i < OWN; i++) tile[i * THREADS + hr_thread()] = totals[i];
    __syncthreads();
    const int pitch = f.n_quads * HR_QUAD;
    for (int c = hr_thread(); c < pitch; c += THREADS) {
        Real sum = 0;
        for (int row = 0; row < n_abreast; row++) sum += ((const Real *)tile)[row * pitch + c];
        f.partials[(int64_t)blockIdx.x * pitch + c] = sum;
    }
}

hr_status hr_fused_pass(hr_linear_room *room, const hr_pass &pass, int *n_sharing) {
    const int tile_rows =
        (int)hr_min(THREADS, TILE_BYTES / (room->pitch * hr_dtype_size(room->dtype)));
    const int team = hr_tile_for(THREADS / tile_rows / 2 + 1);
    *n_sharing = (int)hr_min(room->n_blocks, hr_ceil_div(room->rows.n_lines, tile_rows));
    HR_CHECK(hr_in_precision(room, [&](auto real) {
        using Real = decltype(real);
        const fusion<Real> f = {(const Real *)room->x,
                                (const Real *)room->sheets[pass.from],
                                (Real *)room->sheets[pass.scores],
                                pass.to ? (Real *)room->partials : nullptr,
                                room->rows.n_lines,
                                (int)(room->pitch / HR_QUAD),
                                tile_rows,
                                team,
                                pass.squares,
                                pass.step,
                                hr_cell_for(room, pass),
                                room->sent.few[0],
                                hr_block_sums_for(room, pass.step, *n_sharing)};
        return hr_launch(&room->job, "fused_kernel", fused_kernel<Real>,
                         {(unsigned)*n_sharing, THREADS}, f);
    }));
    if (!pass.to) return HR_OK;
    return hr_queue_joins(room, nullptr, 1, {0, 0, *n_sharing}, room->partials, room->pitch,
                          room->sheets[pass.to]);
}
