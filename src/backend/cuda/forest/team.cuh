/* Operations across a team: a block of 1, 2, 4 ... 32 warps that works on one node. Every thread
 * must call them. A team of one warp passes no barrier here, so none of them serves as one. */
#pragma once

#include "backend/cuda/warp.cuh"

enum { HR_MAX_TEAM = 1024 };

/* The bits that numbers below `n` need. */
__device__ inline int hr_bits_below(int n) { return 32 - __clz(n - 1); }

__device__ inline bool hr_is_last_of(unsigned lanes) { return lanes >> hr_lane() == 1; }

/* The lanes that have this lane's value. __match_any_sync() is slower on many distinct ones. */
__device__ inline unsigned hr_peers(unsigned value, int n_bits) {
    unsigned peers = ALL_LANES;
    for (int bit = 0; bit < n_bits; bit++) {
        const bool set = value >> bit & 1U;
        peers &= __ballot_sync(ALL_LANES, set) ^ (set ? 0U : ALL_LANES);
    }
    return peers;
}

/* One warp turns an array into its running sums. */
template <class T> __device__ inline void hr_accumulate(T *array, int n) {
    T before = 0;
    for (int first = 0; first < n; first += WARP) {
        const int i = first + hr_lane();
        const T sum = before + hr_running_sum(i < n ? array[i] : 0);
        if (i < n) array[i] = sum;
        before = hr_last_lanes(sum);
    }
}

template <class T, class Combine>
__device__ inline T hr_team_reduce(T value, T identity, Combine combine) {
    return hr_n_warps() == 1 ? hr_warp_reduce(value, combine)
                             : hr_block_reduce(value, identity, combine);
}

/* Given a value that a warp's lanes agree on, gives lane w that of warp w. */
template <class T> __device__ inline T hr_of_each_warp(T value, T otherwise) {
    __shared__ T of_warp[WARP];
    if (hr_lane() == 0) of_warp[hr_warp()] = value;
    __syncthreads();
    value = hr_lane() < hr_n_warps() ? of_warp[hr_lane()] : otherwise;
    __syncthreads();
    return value;
}

__device__ inline int hr_team_sum(int value) {
    value = hr_warp_sum(value);
    return hr_n_warps() == 1 ? value : hr_warp_sum(hr_of_each_warp(value, 0));
}

__device__ inline int hr_team_max(int value) {
    value = hr_warp_max(value);
    return hr_n_warps() == 1 ? value : hr_warp_max(hr_of_each_warp(value, value));
}

__device__ inline int hr_team_min(int value) { return ~hr_team_max(~value); }

template <class T> struct hr_prefix { T before, total; };

/* Of a value that a warp's lanes agree on: the sums over the earlier warps, and over all. */
template <class T> __device__ inline hr_prefix<T> hr_warps_prefix(T value) {
    if (hr_n_warps() == 1) return {0, value};
    value = hr_of_each_warp(value, T(0));
    return {hr_warp_sum(hr_lane() < hr_warp() ? value : 0), hr_warp_sum(value)};
}

template <class T> __device__ inline hr_prefix<T> hr_team_prefix(T value) {
    const T sum = hr_running_sum(value);
    const hr_prefix<T> warps = hr_warps_prefix(hr_last_lanes(sum));
    return {warps.before + sum - value, warps.total};
}

/* The positions [first, last) that fall to a warp when the team's warps divide `n` in order. */
struct hr_slice {
    int first, last;
};

__device__ inline hr_slice hr_slice_of(int n) {
    const int length = ((n + hr_n_threads() - 1) >> hr_bits_below(hr_n_threads())) * WARP;
    return {hr_warp() * length, min(n, (hr_warp() + 1) * length)};
}

/* Calls use(i, load(i)) for i = first, first + step ... below last, with several loads in flight.
 */
template <class Load, class Use>
__device__ inline void hr_stream(int first, int last, int step, Load load, Use use) {
    enum { N_AT_ONCE = 4 };
    int i = first;
#pragma unroll 1
    for (; i + (N_AT_ONCE - 1) * step < last; i += N_AT_ONCE * step) {
        decltype(load(i)) loaded[N_AT_ONCE];
#pragma unroll
        for (int k = 0; k < N_AT_ONCE; k++) loaded[k] = load(i + k * step);
#pragma unroll
        for (int k = 0; k < N_AT_ONCE; k++) use(i + k * step, loaded[k]);
    }
#pragma unroll 1
    for (; i < last; i += step) use(i, load(i));
}

template <class Load, class Use> __device__ inline void hr_team_stream(int n, Load load, Use use) {
    hr_stream(hr_thread(), n, hr_n_threads(), load, use);
}

/* Calls use(i) for each i below `n`, on some thread of the team. */
template <class Use> __device__ inline void hr_team_for(int n, Use use) {
#pragma unroll 1
    for (int i = hr_thread(); i < n; i += hr_n_threads()) use(i);
}
