/* Sequential minimal optimisation among 32 variables, by one warp with a variable in each lane.
 *
 * A step raises the variable i with the smallest f, and lowers the j that promises the most,
 * (f_j - f_i)^2 / curvature (Fan, Chen and Lin, 2005). Steps follow one another, so the bound is
 * latency: two maxima across the warp and two reads of shared memory, with no barrier. */
#pragma once

#include "backend/cuda/warp.cuh"
#include "svm/dual.h"

__device__ inline int hr_top_bits(float value) { return __float_as_int(value); }
__device__ inline int hr_top_bits(double value) { return __double2hiint(value); }

/* An integer in the order of the values, whose low bits give way to an index below N, so that one
 * maximum finds both. Its exclusive or with -N reverses the order of the values. */
template <int N, class Real> __device__ inline int hr_key_of(Real value, int index) {
    const int bits = hr_top_bits(value);
    return ((bits ^ (bits >> 31 & INT32_MAX)) & -N) | index;
}

template <class Real> __device__ inline Real hr_inverse_curvature(Real k_ii, Real k_jj, Real k_ij) {
    return hr_reciprocal(fmax((k_ii - k_ij) + (k_jj - k_ij), (Real)HR_DUAL_MIN_CURVATURE));
}

template <class Real> struct alignas(2 * sizeof(Real)) hr_inner_pair {
    Real kernel, inverse_curvature;
};

/* Its rows are padded, so that a column also lies in different banks. */
template <class Real> using hr_inner_matrix = hr_inner_pair<Real>[WARP][WARP + 1];

/* A beta is held as its distances from both bounds, so that it reaches either one exactly. */
template <class Real> struct hr_inner_variable {
    double room_up, room_down; /* Both zero for a lane that takes no part. */
    Real f;

    __device__ bool can_rise() const { return room_up > 0.0; }
    __device__ bool can_fall() const { return room_down > 0.0; }

    /* One bound is 0, and the distance from that one has all of beta's digits. */
    __device__ double beta(double bound) const {
        const double near = bound > 0.0 ? room_down : 0.0 - room_up;
        const double far_room = bound > 0.0 ? room_up : room_down;
        return (far_room == 0.0) | (fabs(near) > fabs(bound)) ? bound : near;
    }
};

/* One end of the gap among the warp's variables. */
template <class Real> struct hr_inner_end {
    int lane;
    Real f; /* Infinite, so that nothing violates against it, if no variable can go that way. */
};

template <class Real>
__device__ inline hr_inner_end<Real> hr_inner_lowest(const hr_inner_variable<Real> &own) {
    const Real f = own.can_rise() ? own.f : (Real)INFINITY;
    const int lane = hr_warp_max(hr_key_of<WARP>(f, hr_lane()) ^ -WARP) & (WARP - 1);
    return {lane, __shfl_sync(ALL_LANES, f, lane)};
}

template <class Real>
__device__ inline hr_inner_end<Real> hr_inner_highest(const hr_inner_variable<Real> &own) {
    const Real f = own.can_fall() ? own.f : (Real)-INFINITY;
    const int lane = hr_warp_max(hr_key_of<WARP>(f, hr_lane())) & (WARP - 1);
    return {lane, __shfl_sync(ALL_LANES, f, lane)};
}

/* Steps until the gap is below `enough`, which is positive, and returns how often.
 * `lowest` is hr_inner_lowest(), on entry and on return. */
template <class Real>
__device__ inline int hr_inner_solve(const hr_inner_matrix<Real> &pairs, Real enough, int max_steps,
                                     hr_inner_variable<Real> &own, hr_inner_end<Real> &lowest) {
    const int lane = hr_lane();
    for (int n_steps = 0;; n_steps++) {
        const int i = lowest.lane;
        const hr_inner_pair<Real> with_i = pairs[i][lane];
        const double room_of_i = __shfl_sync(ALL_LANES, own.room_up, i);
        const Real rise = own.can_fall() ? own.f - lowest.f : Real(-1);
        const Real wanted = rise * with_i.inverse_curvature;
        const int j = hr_warp_max((hr_top_bits(fabs(rise) * wanted) & -WARP) | lane) & (WARP - 1);
        const bool goes_on = __any_sync(ALL_LANES, rise >= enough) && n_steps < max_steps;

        /* Every lane works out the step as if it were j, while the maximum is on its way. */
        const double room = room_of_i < own.room_down ? room_of_i : own.room_down;
        const double own_step = wanted < room ? wanted : room;
        /* Volatile, or the read would wait for the branch. */
        const Real k_j = *(const volatile Real *)&pairs[j][lane].kernel;
        const Real rounded_step = __shfl_sync(ALL_LANES, (Real)own_step, j);
        const double step = __shfl_sync(ALL_LANES, own_step, j);
        if (!goes_on) return n_steps;

        const double direction = lane == i ? 1.0 : lane == j ? -1.0 : 0.0;
        own.room_up = fma(-direction, step, own.room_up);
        own.room_down = fma(direction, step, own.room_down);
        own.f = fma(rounded_step, with_i.kernel - k_j, own.f);
        lowest = hr_inner_lowest(own);
    }
}
