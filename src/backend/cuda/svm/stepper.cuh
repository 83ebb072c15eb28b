/* The part of the solver in visits.cuh: the warp that takes the steps, and decides who stays. */
#pragma once

#include "backend/cuda/svm/visits.cuh"

template <class Real, int SIZE> struct hr_stepper {
    enum { MAX_VISIT_STEPS = 32, VISITS_PER_TURN = 8 };
    static constexpr float VISIT_GAP_SHARE = 0.25F; /* A visit ends at this share of its own gap. */

    hr_visited_set<Real, SIZE> &set;
    hr_turn turn;
    Real enough; /* The gap of the working set at which to end. */
    int max_steps;

    int n_steps = 0, n_visits_in_turn = 0, n_idle_visits = 0;
    float gain = 0.0F;   /* This lane's part of the objective's fall. */
    Real shifts[2] = {}; /* How far the origin of each sign has moved. */

    int member = HR_EMPTY, marks = 0;
    bool takes_part = false;
    double beta = 0.0, bound = 0.0; /* As the visit began. */
    float travel = 0.0F; /* How far the member has moved, with each earlier visit counting half. */
    hr_inner_variable<Real> own = {};

    /* The ends of the gap stay, and then the free members that have moved the most. Without such
     * a memory, visits undo each other, and take several times as many steps. */
    __device__ unsigned choose_leavers(int lowest_lane) const {
        const bool is_end = (hr_lane() == lowest_lane) | (hr_lane() == hr_inner_highest(own).lane);
        const bool is_free = own.can_rise() & own.can_fall();
        const float worth = !takes_part ? -INFINITY : is_end ? INFINITY : is_free ? travel : -1.0F;
        const int claim = set.claims[hr_lane()] = hr_key_of<WARP>(worth, hr_lane());
        __syncwarp();
        int n_weaker[2] = {};
#pragma unroll
        for (int k = 0; k < WARP; k++) n_weaker[k % 2] += set.claims[k] < claim;
        const unsigned leaving =
            __ballot_sync(ALL_LANES, n_weaker[0] + n_weaker[1] < HR_N_NEWCOMERS);
        if (hr_lane() == 0) set.leaving = leaving;
        return leaving;
    }

    __device__ void seat(int arrival) {
        const bool is_new = arrival != HR_EMPTY;
        if (is_new && member != HR_EMPTY) set.marks[member] = (uint8_t)marks;
        member = hr_renew(member, set.newcomer(), arrival);
        set.newcomers[hr_lane()] = is_new ? member : HR_EMPTY;
        if (is_new && member != HR_EMPTY) {
            marks = set.marks[member];
            set.marks[member] = (uint8_t)(marks | HR_KEPT);
            travel = 0.0F;
        }
        takes_part = member != HR_EMPTY && turn.has(marks);
        bound = takes_part ? set.bound[member] : 0.0;
        beta = takes_part ? set.beta[member] : 0.0;
        const bool negative = marks & HR_NEGATIVE;
        own = {(negative ? 0.0 : bound) - beta, beta - (negative ? bound : 0.0),
               set.f[max(member, 0)]};
    }

    /* A visit without a step met both ends of the gap, so that sign has no more to do. */
    __device__ void report(int n_taken, Real origin) {
        n_steps += n_taken;
        n_idle_visits = n_taken > 0 ? 0 : n_idle_visits + 1;
        n_visits_in_turn = n_taken > 0 ? (n_visits_in_turn + 1) % VISITS_PER_TURN : 0;
        if (hr_lane() != 0) return;
        set.origin = origin;
        set.ended = (n_steps >= max_steps) | (n_idle_visits > (turn.mask != 0));
        set.turn_passes = n_visits_in_turn == 0;
    }

    __device__ void record(double reached, Real first_f, Real origin) {
        const Real moved = (Real)(reached - beta);
        gain -= (float)(moved * (first_f + own.f) / 2);
        travel = travel / 2 + fabsf((float)moved);
        shifts[0] += turn.sign ? 0 : origin;
        shifts[1] += turn.sign ? origin : 0;
        if (!takes_part) return;
        set.beta[member] = reached;
        marks = (marks & HR_NEGATIVE) + own.can_rise() * HR_CAN_RISE + own.can_fall() * HR_CAN_FALL;
    }

    /* Between the second meeting and the third, the followers wait for this warp. */
    __device__ void run() {
        hr_inner_end<Real> lowest = {};
        do {
            const unsigned leaving = choose_leavers(lowest.lane);
            hr_meet();

            seat(hr_arrival(leaving));
            lowest = hr_inner_lowest(own);
            const Real gap = hr_inner_highest(own).f - lowest.f;
            const Real target = gap >= enough ? fmax(VISIT_GAP_SHARE * gap, enough / 2) : enough;
            const Real first_f = own.f;
            hr_meet();

            const int n_allowed = min(MAX_VISIT_STEPS, max_steps - n_steps);
            const int n_taken = hr_inner_solve(set.pairs, target, n_allowed, own, lowest);
            const double reached = own.beta(bound);
            const Real middle = lowest.f + fmin(gap, target) / 2;
            const Real origin = isfinite(middle) ? middle : Real(0);
            set.moved[hr_lane()] = (Real)(reached - beta);
            report(n_taken, origin);
            hr_meet();

            record(reached, first_f, origin);
            if (set.turn_passes) turn.pass();
        } while (!set.ended);
    }
};
