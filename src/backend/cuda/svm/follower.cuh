/* The part of a follower in visits.cuh. It owns a few neighbouring members, and holds their columns
 * of the inner set's kernel rows in registers. */
#pragma once

#include "backend/cuda/svm/visits.cuh"

template <class Real, int SIZE> struct hr_follower {
    using Set = hr_visited_set<Real, SIZE>;
    using share = hr_share<Real>;
    enum { OWN = share::N, GATHERED = Set::N_WARPS == 8 ? 2 : 4 };

    Set &set;
    const Real *gram;
    hr_turn turn;
    share rows[WARP];

    __device__ share &own(Real *values) const { return ((share *)values)[hr_thread()]; }

    /* A group is every eighth follower, so that it has members from all parts of the set. */
    __device__ void nominate() const {
        const share f = own(set.f);
        int rising = HR_NO_KEY;
        int falling = HR_NO_KEY;
#pragma unroll
        for (int e = 0; e < OWN; e++) {
            const int m = OWN * hr_thread() + e;
            const int marks = set.marks[m] ^ turn.sign;
            const int barred = HR_KEPT | turn.mask;
            const int key = hr_key_of<HR_MAX_SET>(f.at[e], m);
            if ((marks & (barred | HR_CAN_RISE)) == HR_CAN_RISE)
                rising = max(rising, key ^ -HR_MAX_SET);
            if ((marks & (barred | HR_CAN_FALL)) == HR_CAN_FALL) falling = max(falling, key);
        }
        const bool falls = hr_lane() & HR_N_GROUPS;
        int key = max(falls ? falling : rising,
                      __shfl_xor_sync(ALL_LANES, falls ? rising : falling, HR_N_GROUPS));
        key = max(key, __shfl_xor_sync(ALL_LANES, key, HR_N_NEWCOMERS));
        if (hr_lane() < HR_N_NEWCOMERS) set.nominees[hr_lane()][hr_warp()] = key;
    }

    /* The warps share out the newcomers. A row also serves as a column, for the members that stay.
     */
    __device__ void gather(int member, int newcomer, int arrival) const {
        const int column = max(member, 0);
        const Real k_jj = set.diagonal[column];
#pragma unroll 1
        for (int first = hr_warp() * GATHERED; first < HR_N_NEWCOMERS;
             first += GATHERED * Set::N_WARPS) {
            Real values[GATHERED];
#pragma unroll
            for (int n = 0; n < GATHERED; n++) {
                const int row = __shfl_sync(ALL_LANES, max(newcomer, 0), first + n);
                values[n] = hr_load_now(gram + (row * SIZE + column));
            }
#pragma unroll
            for (int n = 0; n < GATHERED; n++) {
                const int place = __ffs((int)__ballot_sync(ALL_LANES, arrival == first + n)) - 1;
                const Real k_ii = __shfl_sync(ALL_LANES, k_jj, place);
                const hr_inner_pair<Real> pair = {values[n],
                                                  hr_inverse_curvature(k_ii, k_jj, values[n])};
                set.pairs[place][hr_lane()] = pair;
                if (arrival == HR_EMPTY) set.pairs[hr_lane()][place] = pair;
            }
        }
    }

    __device__ void fetch() {
        const Real *own_gram = gram + OWN * hr_thread();
#pragma unroll
        for (int k = 0; k < WARP; k++)
            if (const int member = set.newcomers[k]; member != HR_EMPTY)
                hr_load_now(own_gram + (unsigned)member * SIZE, rows[k].at);
    }

    __device__ void follow() const {
        share sums = {};
#pragma unroll
        for (int k = 0; k < WARP; k++) {
#pragma unroll
            for (int e = 0; e < OWN; e++) sums.at[e] = fma(set.moved[k], rows[k].at[e], sums.at[e]);
        }
        share f = own(set.f);
#pragma unroll
        for (int e = 0; e < OWN; e++)
            f.at[e] +=
                sums.at[e] - (turn.has(set.marks[OWN * hr_thread() + e]) ? set.origin : Real(0));
        own(set.f) = f;
    }

    __device__ void run() {
        for (int member = HR_EMPTY;;) {
            nominate();
            hr_meet();
            const int newcomer = set.newcomer();
            const int arrival = hr_arrival(set.leaving);
            member = hr_renew(member, newcomer, arrival);
            gather(member, newcomer, arrival);
            hr_meet();
            fetch();
            hr_meet();
            if (set.ended) return;
            follow();
            if (set.turn_passes) turn.pass();
        }
    }
};
