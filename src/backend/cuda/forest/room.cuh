/* The memory that a team works in.
 *
 * Its shared memory holds counters, then two tiles of pairs, then cursors; a histogram takes the
 * counters and tiles together. What does not fit spills to the team's share of device memory.
 * Each step passes a barrier before it first writes here, so none needs one at its end. */
#pragma once

#include "backend/cuda/forest/team.cuh"
#include "backend/cuda/gpu.cuh"

/* A key in the upper half, and a position in the lower. */
typedef uint64_t hr_pair;

__device__ inline hr_pair hr_pair_of(uint32_t key, int position) {
    return (uint64_t)key << 32U | (uint32_t)position;
}
__device__ inline uint32_t hr_pair_key(hr_pair pair) { return (uint32_t)(pair >> 32U); }
__device__ inline int hr_pair_position(hr_pair pair) { return (int)(uint32_t)pair; }

enum {
    HR_DIGIT_BITS = 8,
    HR_N_DIGITS = 1 << HR_DIGIT_BITS,
    HR_N_CURSORS = 32 / HR_DIGIT_BITS * HR_N_DIGITS,
    HR_COUNTERS_PER_WARP = HR_N_DIGITS + HR_N_DIGITS / WARP, /* Padded against bank conflicts. */
    HR_ROWS_PER_WARP = 256 /* Of a tile. With more, a multiprocessor would hold fewer warps. */
};

extern __shared__ __align__(16) hr_pair hr_shared[];

/* Of the counters and the tiles. */
HR_HD int hr_room_words(int n_warps) {
    return n_warps * (HR_COUNTERS_PER_WARP + 2 * HR_ROWS_PER_WARP * (int)(sizeof(hr_pair) / 4));
}

struct hr_room {
    int64_t spill_rows, spill_tallies; /* For each team; 0 if shared memory is enough. */
    hr_pair *spill;
    int extra_words; /* Of shared memory, for a histogram that would not fit otherwise. */

    __device__ int tile_rows() const { return hr_n_warps() * HR_ROWS_PER_WARP; }
    __device__ uint32_t *counters() const { return (uint32_t *)hr_shared; }
    __device__ hr_pair *tile(int which) const {
        return hr_shared + hr_n_warps() * (HR_COUNTERS_PER_WARP / 2) + which * tile_rows();
    }
    __device__ uint32_t *cursors() const { return (uint32_t *)tile(2); }
    __device__ int histogram_words() const { return hr_room_words(hr_n_warps()) + extra_words; }

    /* In pairs. */
    __host__ __device__ int64_t spill_length() const {
        return 2 * spill_rows + (spill_tallies + 1) / 2;
    }
    __device__ hr_pair *spilled(int which) const {
        return spill + blockIdx.x * spill_length() + which * spill_rows;
    }

    /* Either of two arrays of `n` pairs. */
    __device__ hr_pair *pairs(int which, int n) const {
        return n <= tile_rows() ? tile(which) : spilled(which);
    }

    /* A word for each class, times one more than the warps. They may be the counters. */
    __device__ int32_t *tallies() const {
        return spill_tallies ? (int32_t *)spilled(2) : (int32_t *)counters();
    }
};

/* For teams of so many warps and nodes of up to so many rows. The caller supplies `spill`. */
inline hr_room hr_room_for(int n_warps, int64_t n_rows, int64_t n_classes) {
    const int64_t n_tallies = (n_warps + 1) * n_classes;
    return {n_rows > n_warps * HR_ROWS_PER_WARP ? n_rows : 0,
            n_tallies > n_warps * HR_COUNTERS_PER_WARP ? n_tallies : 0, nullptr, 0};
}

inline size_t hr_room_shared_bytes(int n_warps, bool spills, int extra_words) {
    return (hr_room_words(n_warps) + hr_max(spills * HR_N_CURSORS, extra_words)) * 4;
}

/* The most that a team can have on this GPU. */
struct hr_team_limits {
    int n_warps;
    size_t shared_bytes;
};

inline hr_status hr_find_team_limits(hr_job *job, hr_team_limits *most) {
    enum { STATIC_BYTES = 2048 };
    int n_bytes = 0;
    HR_CUDA(job, cudaDeviceGetAttribute(&n_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                        job->gpu->index));
    *most = {HR_MAX_TEAM / WARP, (size_t)n_bytes - STATIC_BYTES};
    while (hr_room_shared_bytes(most->n_warps, true, 0) > most->shared_bytes) most->n_warps /= 2;
    return HR_OK;
}

inline hr_grid hr_teams(int64_t n_teams, int n_warps, const hr_room &room, hr_team_limits most) {
    return {(unsigned)n_teams, (unsigned)n_warps * WARP,
            hr_room_shared_bytes(n_warps, room.spill_rows > 0, room.extra_words),
            most.shared_bytes};
}
