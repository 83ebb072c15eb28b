/* The state of a fit on the GPU.
 *
 * A wave is three kernels with fixed grids, which read their tasks from lists that the wave before
 * wrote. The host queues them one wave ahead, and learns from mapped memory when none is left.
 *
 * With several ranks the learner drives the same kernels instead: see driven.cu.
 *
 * A large node's histogram is kept in device memory, so that a child's can be had by subtraction.
 * A small node's exists only in the shared memory of the block that searches it. */
#pragma once

#include "backend/cuda/transfer.cuh"
#include "backend/cuda/warp.cuh"
#include "boost/backend.h"

enum {
    HR_BOOST_THREADS = 256,
    HR_BOOST_WARPS = HR_BOOST_THREADS / WARP,
    HR_WORD_BINS = 16,  /* In one load from a row. */
    HR_STRIP_WORDS = 8, /* The most that a strip's features touch. */
    HR_TILE_DEPTH = 8,  /* The rows that a thread holds while its warp claims their places. */
    HR_TILE_ROWS = HR_TILE_DEPTH * WARP,
    HR_LEAST_BUILD_ROWS = 512,
    HR_NO_SLOT = -1
};

/* Features whose part of a histogram fits a block's shared memory. */
struct hr_strip {
    int32_t first_feature, n_features;
    int32_t first_cell, n_cells;
};

/* A node that is to be searched. If it has a parent's slot, its histogram is that one less its
 * sibling's, which is in the slot before its own. */
struct hr_open_node {
    int32_t node, slot, parent_slot;
};

/* What the warps that part a node's rows have found so far. */
struct hr_ledger {
    unsigned long long folds[2 * 2 * HR_BOOST_FOLDS]; /* [side][fold][g or h] */
    unsigned long long places;                        /* Rows that went right << 32 | left. */
    unsigned n_finished;
};

/* Some of a node's rows: to add to the histogram in a slot, or to part for an open node. */
struct hr_piece {
    int32_t node, owner, first;
};

struct hr_wave_counts {
    int32_t n_open, n_slots, n_builds, n_parts;
};

/* Waves of even and of odd depth have one each. */
struct hr_wave_lists {
    hr_open_node *open;
    hr_ledger *ledgers;
    hr_piece *builds, *parts;
    longlong2 *histograms; /* slots x cells. */
    hr_drawn *rows;        /* lanes x training rows. */
};

struct hr_round_counts {
    int32_t n_children; /* They are numbered after the lanes' roots. */
    hr_wave_counts waves[HR_MAX_DEPTH + 2];
};

/* What kernels get. All pointers are to device memory, the plan's too. */
struct hr_device_fit {
    hr_boost_plan plan;
    int32_t n_lanes;
    hr_boost_lane *lanes;

    uint8_t *columns; /* features x rows. */
    uint8_t *by_rows; /* training rows x pitch. */
    int64_t pitch;
    int32_t n_strips, max_strip_cells;
    const hr_strip *strips;

    float *scores, *g, *h; /* lanes x rows. */
    hr_nodes nodes;
    hr_round_counts *counts;
    hr_wave_lists lists[2];
    hr_offer *offers; /* open nodes x strips. */
    float *is_open;   /* For each depth, in host memory. */

    int32_t large_rows, build_rows,
        part_rows; /* The fewest of a large node, the most of a piece. */
};

struct hr_boost_grower {
    hr_job job;
    hr_device_fit fit;
    int64_t max_large;   /* Nodes in a wave. */
    size_t shared_limit; /* For a strip. */
    int n_blocks;        /* That fill the GPU. */

    longlong2 *cells; /* Of a wave that the learner drives, in host memory. */
};

/* Sets the fit's bins and strips, from the plan on the host. */
hr_status hr_cuda_boost_bin(hr_boost_grower *grower, const hr_boost_plan &plan);

/* The operations of hr_boost_backend. */
hr_status hr_cuda_boost_measure(hr_boost_grower *grower, const float *given, hr_boost_lane *lanes);
hr_status hr_cuda_boost_draw(hr_boost_grower *grower, hr_boost_lane *lanes);
hr_status hr_cuda_boost_build(hr_boost_grower *grower, const hr_thicket *thicket,
                              const hr_wave *wave);
hr_status hr_cuda_boost_search(hr_boost_grower *grower, const hr_thicket *thicket,
                               const hr_wave *wave);
hr_status hr_cuda_boost_part(hr_boost_grower *grower, const hr_thicket *thicket,
                             const hr_wave *wave);
hr_status hr_cuda_boost_weigh_residuals(hr_boost_grower *grower, const hr_thicket *thicket,
                                        int32_t first, int32_t n, int64_t *weights);
hr_status hr_cuda_boost_harvest(hr_boost_grower *grower, const hr_thicket *thicket);

/* A wave waits for the block that has the most rows to add up, so few rows make a node large. With
 * many strips the blocks are all busy anyway, and a slot costs more. */
inline int64_t hr_least_large_rows(const hr_device_fit &fit) {
    return HR_BOOST_THREADS * hr_min(hr_max(1, fit.n_strips), 8);
}

/* Sets the sizes of pieces and of large nodes, by the round's drawn rows. */
void hr_size_pieces(hr_boost_grower *g, const hr_boost_lane *lanes);

/* Each queues one kernel. The first starts a round's lists, and a wave is the next three. */
hr_status hr_launch_plant(hr_boost_grower *g);
hr_status hr_launch_build(hr_boost_grower *g, int depth);
hr_status hr_launch_search(hr_boost_grower *g, int depth);
hr_status hr_launch_commit(hr_boost_grower *g, int depth);
hr_status hr_launch_quantiles(hr_boost_grower *g);
hr_status hr_launch_walk(hr_boost_grower *g);

/* The first sends the lanes and the twigs, and the second the buds too. */
hr_status hr_send_trees(hr_boost_grower *g, const hr_thicket *thicket);
hr_status hr_send_thicket(hr_boost_grower *g, const hr_thicket *thicket);

inline hr_status hr_send_lanes(hr_boost_grower *g, const hr_boost_lane *lanes) {
    return hr_upload_bytes(&g->job, g->fit.lanes, lanes, g->fit.n_lanes * sizeof *lanes);
}

inline hr_status hr_fetch_lanes(hr_boost_grower *g, hr_boost_lane *lanes) {
    return hr_download(&g->job, lanes, g->fit.lanes, g->fit.n_lanes);
}

/* A grid in which each of `n` lanes or members has equally many blocks, to stride over the rows. */
inline hr_grid hr_grid_by_rows(const hr_boost_grower *g, int64_t n, int64_t rows_per_thread) {
    const int64_t n_useful = hr_ceil_div(g->fit.plan.n_rows, HR_BOOST_THREADS * rows_per_thread);
    return {(unsigned)(n * hr_min(n_useful, hr_ceil_div(2 * g->n_blocks, n))), HR_BOOST_THREADS};
}

/* A thread's place in such a grid. */
struct hr_row_stride {
    int32_t owner;
    int64_t first, step;
};

__device__ inline hr_row_stride hr_stride_among(int32_t n) {
    return {(int32_t)(blockIdx.x % n), (int64_t)(blockIdx.x / n) * HR_BOOST_THREADS + hr_thread(),
            (int64_t)(gridDim.x / n) * HR_BOOST_THREADS};
}

/* A choice, since an index that is not constant would copy all parameters to local memory. */
__device__ inline hr_wave_lists hr_lists_at(const hr_device_fit &fit, int depth) {
    return depth % 2 ? fit.lists[1] : fit.lists[0];
}

__device__ inline hr_drawn *hr_rows_of(const hr_device_fit &fit, const hr_bud &bud, int n_down) {
    return hr_lists_at(fit, bud.depth + n_down).rows + bud.lane * fit.plan.n_training_rows +
           bud.first;
}

/* Adds the sum over a whole block. */
__device__ inline void hr_block_add(int64_t *sum, int64_t value) {
    value = hr_block_reduce(value, INT64_C(0), [](int64_t a, int64_t b) { return a + b; });
    if (hr_thread() == 0 && value) atomicAdd((unsigned long long *)sum, (unsigned long long)value);
}

__device__ inline void hr_block_add(hr_total *sum, hr_total value) {
    hr_block_add(&sum->high, value.high);
    hr_block_add(&sum->low, value.low);
}
