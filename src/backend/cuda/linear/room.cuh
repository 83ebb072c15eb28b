/* A batch of linear problems on the GPU. Grids depend on shapes alone and their blocks' sums are
 * added in order, so a rerun gives the same bits. */
#pragma once

#include "backend/cuda/transfer.cuh"
#include "backend/cuda/warp.cuh"
#include "linear/backend.h"
#include "linear/pieces.h"

enum { HR_QUAD = 4 };

/* The sheets of rows, or of features. */
struct hr_space {
    int64_t n_lines, width, stride;
    int64_t n_groups, longest;
    const int64_t *starts; /* Of the groups, on the device. */
};

/* X or its transpose, on the device. */
struct hr_lines {
    hr_pieces pieces;
    int64_t most_parts; /* Of a line. */
    void *partials;
};

/* A step's knobs. A few travel with the launch, which is sooner than a copy before it. */
struct hr_sent_knobs {
    enum { MOST_FEW = 32 };
    const hr_knobs *many; /* On the device, or null. */
    hr_knobs few[MOST_FEW];

    __device__ hr_knobs operator[](int64_t place) const { return many ? many[place] : few[place]; }
};

struct hr_linear_room {
    hr_job job;
    const hr_linear_plan *plan;
    hr_dtype dtype;
    int n_blocks; /* That fill the GPU. */

    hr_space rows, features;
    int64_t pitch; /* The lines that a sheet of features has room for, and a dense row's length. */
    void *sheets[HR_N_SHEETS];
    void *spread; /* groups x pitch lines of a row's stride, where there are several groups. */
    const int64_t *places;

    hr_knobs *knobs;
    hr_sent_knobs sent;
    hr_lane_sums *block_sums; /* groups x slots x the blocks that share a slot. */

    void *x, *partials; /* Dense rows, and the parts of a product with them. */
    hr_lines by_rows, by_columns;
};

/* Calls work(Real()) for the room's type. */
template <class Work> hr_status hr_in_precision(const hr_linear_room *room, Work work) {
    return room->dtype == HR_F32 ? work(0.0F) : work(0.0);
}

template <class Real> constexpr hr_dtype hr_dtype_of = sizeof(Real) == 4 ? HR_F32 : HR_F64;

inline hr_status hr_alloc_reals(hr_linear_room *room, void **reals, int64_t count) {
    return hr_job_alloc_bytes(&room->job, hr_product(count, hr_dtype_size(room->dtype)), reals);
}

/* The threads of a warp that take one item each of so many: a power of two. */
inline int hr_tile_for(int64_t n_items) {
    int tile = 1;
    while (tile < WARP && tile < n_items) tile *= 2;
    return tile;
}

/* The sum over the block's threads whose numbers are equal modulo `tile`, for the first of them. */
__device__ inline double hr_sum_by_tile(double value, int tile) {
    __shared__ double of_warp[WARP][WARP / 4 + 1];
    for (int step = WARP / 2; step >= tile; step /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, step);
    of_warp[hr_lane()][hr_warp()] = value;
    __syncthreads();
    for (int warp = 1; hr_warp() == 0 && warp < hr_n_warps(); warp++)
        value += of_warp[hr_lane()][warp];
    __syncthreads();
    return value;
}

enum { HR_LINEAR_THREADS = 256 }; /* The most that hr_sum_by_tile() takes. */

/* The cell that a pass's step starts from. */
hr_cell hr_cell_for(const hr_linear_room *room, const hr_pass &pass);

/* Queues a pass's step, and sets how many blocks share each slot. */
hr_status hr_queue_step(hr_linear_room *room, const hr_pass &pass, int *n_sharing);
int64_t hr_count_block_sums(const hr_linear_room *room);

/* Where the blocks of a step leave their sums. A few go straight to the host, which saves a kernel.
 */
hr_lane_sums *hr_block_sums_for(const hr_linear_room *room, hr_step step, int n_sharing);

/* Adds up the blocks' sums, and waits for them. */
hr_status hr_fetch_sums(hr_linear_room *room, hr_step step, int n_sharing, hr_lane_sums *sums);

/* Queues line = the sum of its partial sums, for each of `n_joins` on the device. If those are
 * null, `one` is the only join; else its `n` sets the size of the blocks. */
hr_status hr_queue_joins(hr_linear_room *room, const hr_join *joins, int64_t n_joins, hr_join one,
                         const void *partials, int64_t stride, void *out);

/* out = X in or, if `is_transposed`, X' in. Features are groups x pitch lines. */
struct hr_multiplication {
    bool is_transposed, squares;
    const void *in;
    void *out;
};

hr_status hr_dense_load(hr_linear_room *room);
hr_status hr_dense_multiply(hr_linear_room *room, hr_multiplication product);
hr_status hr_sparse_load(hr_linear_room *room);
hr_status hr_sparse_multiply(hr_linear_room *room, hr_multiplication product);

/* Dense rows of up to this size, with one lane, have a whole pass in one kernel. */
enum { HR_MOST_FUSED_BYTES = 8 << 10 };
hr_status hr_fused_pass(hr_linear_room *room, const hr_pass &pass, int *n_sharing);
