/* 128 x 128 tiles of kernel values, made on the tensor cores and handed over in registers.
 *
 * A block pairs 128 target rows with any number of source rows, 128 at a time. Its 8 warps lie
 * 4 x 2, each owning 32 targets x 64 sources, and a thread 4 targets x 16 sources. Columns stream
 * through three stages of shared memory. A value's bits depend on its two rows alone.
 * Bound by the tensor cores on wide rows, and by the exponential on narrow ones. */
#pragma once

#include <float.h>

#include "backend/cuda/ptx.cuh"
#include "backend/cuda/svm/points.cuh"

enum {
    TILE = 128,
    TILE_THREADS = 256,
    OWN_TARGETS = 4,
    OWN_SOURCES = 16,
    TILE_STAGES = 3,
    /* A stage holds four 16-byte chunks of each target and source: two operands of 16 columns.
     * They are hi and lo of the same columns or, where lo is all zero, hi of twice as many. */
    ROW_CHUNKS = 4,
    STAGE_CHUNKS = 2 * TILE * ROW_CHUNKS,
    TILE_SHARED_BYTES = TILE_STAGES * STAGE_CHUNKS * sizeof(uint4)
};

typedef float hr_tile[OWN_TARGETS][OWN_SOURCES];

/* Which half of the sources this warp has, and where the thread's own values lie in the tile. */
__device__ inline int hr_tile_half() { return threadIdx.x / (4 * WARP); }
__device__ inline int hr_tile_target(int t) {
    return threadIdx.x / WARP % 4 * 32 + t * 8 + threadIdx.x % WARP / 4;
}
__device__ inline int hr_tile_source(int s) {
    return hr_tile_half() * 64 + s / 2 * 8 + threadIdx.x % 4 * 2 + s % 2;
}

template <class Visit> __device__ __forceinline__ void hr_tile_for_each(Visit visit) {
#pragma unroll
    for (int s = 0; s < OWN_SOURCES; s++) {
#pragma unroll
        for (int t = 0; t < OWN_TARGETS; t++) visit(t, s);
    }
}

/* Chunks are permuted within a row so that any 8 neighbouring rows meet 8 groups of banks. */
__device__ inline int hr_stage_place(int row, int chunk) {
    return row * ROW_CHUNKS + (chunk ^ (row / 2 % ROW_CHUNKS));
}

/* Adds a stage's products to `dots`. The tensor cores round sums toward zero, so each product of
 * 16 columns starts from 0, small terms first, and is added outside them. */
template <bool SPLIT>
__device__ __forceinline__ void hr_multiply_stage(const uint4 *stage, hr_tile &dots) {
    const int lane = threadIdx.x % WARP;
    const int first_target = threadIdx.x / WARP % 4 * 32;
    const int first_source = TILE + hr_tile_half() * 64;
    const float4 zero = {0.0F, 0.0F, 0.0F, 0.0F};
    const auto add = [&](int m, int n, float4 d) {
        dots[2 * m][2 * n] += d.x;
        dots[2 * m][2 * n + 1] += d.y;
        dots[2 * m + 1][2 * n] += d.z;
        dots[2 * m + 1][2 * n + 1] += d.w;
    };

    uint4 a[2][2];
#pragma unroll
    for (int m = 0; m < 2; m++) {
        const int row = first_target + m * 16 + lane % 16;
        a[m][0] = hr_load_matrices(stage + hr_stage_place(row, lane / 16));
        a[m][1] = hr_load_matrices(stage + hr_stage_place(row, 2 + lane / 16));
    }
#pragma unroll
    for (int n = 0; n < 8; n++) {
        const uint4 b =
            hr_load_matrices(stage + hr_stage_place(first_source + n * 8 + lane % 8, lane / 8));
#pragma unroll
        for (int m = 0; m < 2; m++) {
            if (SPLIT) {
                const float4 small = hr_mma(a[m][0], b.z, b.w, hr_mma(a[m][1], b.x, b.y, zero));
                add(m, n, hr_mma(a[m][0], b.x, b.y, small));
            } else {
                add(m, n, hr_mma(a[m][0], b.x, b.y, zero));
                add(m, n, hr_mma(a[m][1], b.z, b.w, zero));
            }
        }
    }
}

/* Calls finish(tile, dots) for each of `n_tiles` tiles, with the products of the stored halves.
 * target_row(i) for i < 128 and source_row(i) for i < 128 n_tiles must be rows of their points.
 * Loads run two stages ahead, across tiles too. Every thread of the block must call it. */
template <bool SPLIT, class TargetRow, class SourceRow, class Finish>
__device__ __forceinline__ void hr_tile_products(const hr_points &targets, TargetRow target_row,
                                                 const hr_points &sources, SourceRow source_row,
                                                 int n_tiles, Finish finish) {
    extern __shared__ uint4 stages[];
    constexpr int STEP_CHUNKS = SPLIT ? 2 : 4;
    const int n_steps = (targets.n_cols + 8 * STEP_CHUNKS - 1) / (8 * STEP_CHUNKS);

    /* A thread loads the same chunk of rows `row` and `row` + 64, on both sides. */
    const int row = threadIdx.x / ROW_CHUNKS;
    const int chunk = threadIdx.x % ROW_CHUNKS;
    const auto start_of = [&](const hr_points &points, int index) {
        const __half *plane = chunk < STEP_CHUNKS ? points.hi : points.lo;
        return (const uint4 *)(plane + (int64_t)index * points.pitch) + chunk % STEP_CHUNKS;
    };
    const uint4 *from[4] = {start_of(targets, target_row(row)),
                            start_of(targets, target_row(row + 64)), nullptr, nullptr};
    int next_tile = 0;
    int next_step = 0;
    const auto load_next = [&](int stage) {
        if (next_tile < n_tiles) {
            if (next_step == 0) {
                from[2] = start_of(sources, source_row(next_tile * TILE + row));
                from[3] = start_of(sources, source_row(next_tile * TILE + row + 64));
            }
            uint4 *to = stages + stage * STAGE_CHUNKS + hr_stage_place(row, chunk);
#pragma unroll
            for (int i = 0; i < 4; i++)
                hr_copy_start(to + i * 64 * ROW_CHUNKS, from[i] + next_step * STEP_CHUNKS);
            if (++next_step == n_steps) next_step = 0, next_tile++;
        }
        hr_copy_commit();
    };

    load_next(0);
    load_next(1);
    int stage = 0;
    for (int tile = 0; tile < n_tiles; tile++) {
        hr_tile dots = {};
        for (int step = 0; step < n_steps; step++) {
            hr_copy_wait<TILE_STAGES - 2>();
            __syncthreads(); /* This stage has arrived, and nobody still reads the last one. */
            load_next(stage == 0 ? TILE_STAGES - 1 : stage - 1);
            hr_multiply_stage<SPLIT>(stages + stage * STAGE_CHUNKS, dots);
            stage = stage == TILE_STAGES - 1 ? 0 : stage + 1;
        }
        finish(tile, dots);
    }
}

/* Out of line, since 64 copies of the power loop and tanh would crowd out the RBF's code. */
static __device__ __noinline__ float hr_other_kernel(hr_kernel kernel, float dot) {
    return hr_kernel_value(kernel, 0.0F, 0.0F, dot);
}

/* Turns products into kernel values, given the hr_norm of each own target and source. */
template <class TargetNorm, class SourceNorm>
__device__ __forceinline__ void hr_tile_apply(hr_kernel kernel, TargetNorm target_norm,
                                              SourceNorm source_norm, hr_tile &values) {
    hr_norm targets[OWN_TARGETS];
#pragma unroll
    for (int t = 0; t < OWN_TARGETS; t++) targets[t] = target_norm(t);
    const auto map = [&](auto function) {
#pragma unroll
        for (int s = 0; s < OWN_SOURCES; s++) {
            const hr_norm source = source_norm(s);
#pragma unroll
            for (int t = 0; t < OWN_TARGETS; t++)
                values[t][s] = function(targets[t].squared, source.squared,
                                        values[t][s] * source.scale * targets[t].scale);
        }
    };
    if (kernel.kind == HR_RBF) {
        const float rate = fmaxf(-kernel.gamma * (float)M_LOG2E, -FLT_MAX);
        map([&](float sq_a, float sq_b, float dot) {
            return hr_fast_exp2(rate * hr_squared_distance(sq_a, sq_b, dot));
        });
    } else {
        map([](float, float, float dot) { return dot; });
        if (kernel.kind == HR_LINEAR) return;
        hr_tile_for_each(
            [&](int t, int s) { values[t][s] = hr_other_kernel(kernel, values[t][s]); });
    }
}

/* Combines each target's four parts across the lanes that share it, and leaves the result for own
 * target hr_tile_summed() in each thread. */
__device__ inline int hr_tile_summed() { return threadIdx.x % 4; }

template <class T, class Combine>
__device__ inline T hr_tile_combine(const T (&parts)[OWN_TARGETS], Combine combine) {
    const auto trade = [&](int lanes, T of_lower, T of_upper) {
        const bool upper = threadIdx.x & lanes;
        return combine(upper ? of_upper : of_lower,
                       __shfl_xor_sync(ALL_LANES, upper ? of_lower : of_upper, lanes));
    };
    const T first = trade(1, parts[0], parts[1]);
    const T second = trade(1, parts[2], parts[3]);
    return trade(2, first, second);
}

/* For own target hr_tile_summed(): its values, weighted by source, summed over this warp's half. */
template <class Weight>
__device__ __forceinline__ float hr_tile_weigh(const hr_tile &values, Weight weight) {
    float sums[OWN_TARGETS] = {};
#pragma unroll
    for (int s = 0; s < OWN_SOURCES; s++) {
        const float w = weight(s);
#pragma unroll
        for (int t = 0; t < OWN_TARGETS; t++) sums[t] = fmaf(w, values[t][s], sums[t]);
    }
    return hr_tile_combine(sums, [](float a, float b) { return a + b; });
}

/* The grid of a kernel that calls hr_tile_products(). */
static inline hr_grid hr_tile_grid(int64_t x, int64_t y = 1, int64_t z = 1) {
    return {dim3((unsigned)x, (unsigned)y, (unsigned)z), TILE_THREADS, TILE_SHARED_BYTES};
}
