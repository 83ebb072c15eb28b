/* Taking steps within a working set, through an inner set of 32 of its members.
 *
 * A step among all members would wait twice for the L2 cache and twice for a barrier. Here those
 * waits come once in a visit, which takes about a dozen steps:
 *
 *   1. Half of the inner set gives way to the members that violate the most.
 *   2. The newcomers' part of its kernel matrix is gathered into shared memory.
 *   3. One warp, the solver, takes steps in it. Meanwhile the others, the followers, fetch the
 *      newcomers' kernel rows into registers.
 *   4. The followers bring the f of every member up to date from the rows of the inner set.
 *
 * Where pairs must be of one sign, the signs take turns. Only differences of f matter, so it is
 * kept about a moving origin, the middle of the gap, where a float has the most digits to spare. */
#pragma once

#include "backend/cuda/svm/inner_set.cuh"
#include "backend/cuda/svm/round.cuh"

enum {
    HR_EMPTY = -1,
    HR_NO_KEY = INT32_MIN,
    HR_N_GROUPS = 8, /* Of followers. Each puts forward a member to rise and a member to fall. */
    HR_N_NEWCOMERS = 2 * HR_N_GROUPS
};

/* The 16 bytes that a follower has of a row. */
template <class Real> struct alignas(16) hr_share {
    enum { N = 16 / sizeof(Real) };
    Real at[N];
};

/* A working set in shared memory. */
template <class Real, int SIZE> struct hr_visited_set {
    /* The warps of followers, and the threads with the solver's. */
    enum { N_WARPS = SIZE / hr_share<Real>::N / WARP, N_THREADS = (N_WARPS + 1) * WARP };

    double beta[SIZE], bound[SIZE];
    alignas(16) Real diagonal[SIZE], f[SIZE];
    alignas(16) uint8_t marks[SIZE]; /* Of the inner set, only HR_KEPT and the sign hold. */
    hr_inner_matrix<Real> pairs;
    alignas(16) int nominees[HR_N_NEWCOMERS][N_WARPS];

    /* The solver's, for each place of the inner set or for the whole visit. */
    alignas(16) int claims[WARP], newcomers[WARP];
    alignas(16) Real moved[WARP];
    Real origin;
    unsigned leaving;
    bool ended, turn_passes;

    /* The member that is number lane % 16 to arrive. */
    __device__ int newcomer() const {
        int key = HR_NO_KEY;
#pragma unroll
        for (int w = 0; w < N_WARPS; w++) key = max(key, nominees[hr_lane() % HR_N_NEWCOMERS][w]);
        const int member = key == HR_NO_KEY ? HR_EMPTY : key & (HR_MAX_SET - 1);
        const bool twice = member == __shfl_xor_sync(ALL_LANES, member, HR_N_GROUPS);
        return twice && hr_lane() & HR_N_GROUPS ? HR_EMPTY : member;
    }
};

/* The order of arrival of this lane's newcomer, or HR_EMPTY if its member stays. */
__device__ inline int hr_arrival(unsigned leaving) {
    return leaving >> hr_lane() & 1 ? __popc(hr_earlier(leaving)) : HR_EMPTY;
}

/* Each warp keeps its own copy of the inner set, in which lane k has the member in place k. */
__device__ inline int hr_renew(int member, int newcomer, int arrival) {
    const int arrived = __shfl_sync(ALL_LANES, newcomer, arrival);
    return arrival == HR_EMPTY ? member : arrived;
}

/* The members whose turn it is: those with these bits of their marks. */
struct hr_turn {
    int mask, sign;

    __device__ bool has(int marks) const { return (marks & mask) == sign; }
    __device__ void pass() { sign ^= mask; }
};
