/* Operations across the threads of a one-dimensional block of whole warps. Every thread must call
 * them. All combine in a fixed order, so a rerun gives the same bits. */
#pragma once

#include "backend/cuda/ptx.cuh"

template <class T, class Combine> __device__ inline T hr_warp_reduce(T value, Combine combine) {
    for (int step = WARP / 2; step > 0; step /= 2)
        value = combine(value, __shfl_xor_sync(ALL_LANES, value, step));
    return value;
}

/* Gives every thread the combination of all threads' values. */
template <class T, class Combine>
__device__ inline T hr_block_reduce(T value, T identity, Combine combine) {
    __shared__ T of_warp[WARP];
    const unsigned lane = threadIdx.x % WARP;
    value = hr_warp_reduce(value, combine);
    if (lane == 0) of_warp[threadIdx.x / WARP] = value;
    __syncthreads();
    value = hr_warp_reduce(lane < blockDim.x / WARP ? of_warp[lane] : identity, combine);
    __syncthreads();
    return value;
}

struct hr_rank {
    int before, total; /* How many raised their flag: among earlier threads, and in all. */
};

__device__ inline hr_rank hr_block_rank(bool flag) {
    __shared__ int of_warp[WARP];
    const unsigned lane = threadIdx.x % WARP;
    const unsigned warp = threadIdx.x / WARP;
    const unsigned raised = __ballot_sync(ALL_LANES, flag);
    if (lane == 0) of_warp[warp] = __popc(raised);
    __syncthreads();
    const int count = lane < blockDim.x / WARP ? of_warp[lane] : 0;
    __syncthreads();
    /* Both sums in one reduction: neither exceeds 1,024. */
    const int sums =
        hr_warp_reduce(count << 16 | (lane < warp ? count : 0), [](int a, int b) { return a + b; });
    return {(sums & 0xffff) + __popc(raised & ((1U << lane) - 1)), sums >> 16};
}
