/* A thread's place in a one-dimensional block, and sums across its warp. */
#pragma once

#include "backend/cuda/block.cuh"

__device__ inline int hr_thread() { return (int)threadIdx.x; }
__device__ inline int hr_n_threads() { return (int)blockDim.x; }
__device__ inline int hr_lane() { return (int)(threadIdx.x % WARP); }
__device__ inline int hr_warp() { return (int)(threadIdx.x / WARP); }
__device__ inline int hr_n_warps() { return (int)(blockDim.x / WARP); }

__device__ inline unsigned hr_earlier(unsigned lanes) { return lanes & ((1U << hr_lane()) - 1); }

/* In limbs, whose sums fit 32 bits. */
__device__ inline int64_t hr_warp_sum(int64_t value) {
    enum { LIMB = 1 << 24 };
    const uint64_t bits = value;
    const uint64_t low = hr_warp_sum((int)(bits % LIMB));
    const uint64_t middle = hr_warp_sum((int)(bits / LIMB % LIMB));
    const uint64_t high = hr_warp_sum((int)(bits / LIMB / LIMB));
    return (int64_t)(low + (middle + high * LIMB) * LIMB);
}

template <class T> __device__ inline T hr_last_lanes(T value) {
    return __shfl_sync(ALL_LANES, value, WARP - 1);
}

/* The sum over this lane and the earlier ones. */
template <class T> __device__ inline T hr_running_sum(T value) {
    for (int step = 1; step < WARP; step *= 2) {
        const T earlier = __shfl_up_sync(ALL_LANES, value, step);
        if (hr_lane() >= step) value += earlier;
    }
    return value;
}

/* The lane with the highest value, which is not negative, and then the lowest order. */
__device__ inline int hr_best_lane(double value, int order) {
    const int upper = __double2hiint(value);
    const int lower = __double2loint(value) ^ INT32_MIN;
    bool leads = upper == hr_warp_max(upper);
    leads &= lower == hr_warp_max(leads ? lower : INT32_MIN);
    leads &= -order == hr_warp_max(leads ? -order : INT32_MIN);
    return __ffs((int)__ballot_sync(ALL_LANES, leads)) - 1;
}
