/* One round for a wave of dual problems: four kernels, in each of which a problem has its own
 * blocks, and those of an ended problem leave at once. The host is not needed between them. */
#pragma once

#include "backend/cuda/svm/supply.cuh"

/* A set of doubles is smaller, to fit in the shared memory of every GPU. */
enum { HR_MIN_SET = 128, HR_MAX_SET = HR_PANEL_SOURCES, HR_MAX_WIDE_SET = HR_MAX_SET / 2 };

/* A variable's marks spare selection from reading its beta and bound. */
enum { HR_CAN_RISE = 1, HR_CAN_FALL = 2, HR_NEGATIVE = 4, HR_KEPT = 8 };

__device__ inline uint8_t hr_marks_of(double beta, double bound) {
    return hr_dual_can_rise(beta, bound) * HR_CAN_RISE +
           hr_dual_can_fall(beta, bound) * HR_CAN_FALL + (bound < 0.0) * HR_NEGATIVE;
}

/* A place in a working set. One past the members is all zeros, which makes a valid row. */
struct __align__(16) hr_member {
    hr_norm norm; /* If the supply is fused. */
    int32_t row;
    int32_t variable; /* Counted within its problem. */
};

/* A change of beta that f has yet to follow. Zeros fill up the last tile. */
struct __align__(16) hr_move {
    hr_norm norm;
    int32_t row;
    float delta;
};

struct hr_problem {
    hr_kernel kernel;
    hr_points points;             /* Of a fused supply. */
    const void *products, *norms; /* Of the others. */
    int64_t pitch;

    int64_t first; /* Of its variables, in the wave's arrays. */
    int32_t n;
    int32_t n_members, n_moves; /* Both 0 once it has ended. */
    double centre[2];           /* The middle of the gap: for positive and for negative bounds. */

    __device__ hr_norm norm_of(int32_t row) const {
        return points.norms ? points.norms[row] : hr_norm{};
    }
};

/* A round's steps end when the set's gap is down to a share of the problem's, or at a limit. */
struct hr_effort {
    float gap_share;
    int max_steps;
};

/* Problems whose supplies are of one kind. */
struct hr_wave {
    hr_problem *problems;
    hr_dual_state *states;
    float *fractions; /* In host memory: each problem's progress, or HR_ENDED. */
    int n_problems, largest;
    hr_supply_kind kind;
    bool wide, by_sign;
    bool split; /* Whether any problem's points are. */

    const int32_t *row;
    const double *bound;
    double *beta, *f;
    uint8_t *marks;

    /* For each problem `set_size` members, ages and moves, and the members' kernel matrix. */
    int set_size;
    hr_member *members;
    uint8_t *ages;
    hr_move *moves;
    double *deltas; /* The moves' own, unrounded. */
    void *gram;
    hr_effort effort;

    /* For the host, which launches the panels of each problem. */
    const hr_dual_problem *given;
    const hr_supply *supplies;
};

constexpr float HR_ENDED = 2.0F;

/* Lists as moves the betas that are not 0, among `set_size` variables from `first` on. */
hr_status hr_round_list_start(hr_job *job, const hr_wave &wave, int first);

/* Measures the gap, judges the problem and, if it goes on, renews its working set. */
hr_status hr_round_select(hr_job *job, const hr_wave &wave);

/* Takes steps within the working set, and lists the variables that moved. */
hr_status hr_round_descend(hr_job *job, const hr_wave &wave);

/* For each kind of supply: computing the kernel matrix of the working set, and bringing every f up
 * to date with the moves. */
hr_status hr_fused_gram(hr_job *job, const hr_wave &wave);
hr_status hr_fused_update(hr_job *job, const hr_wave &wave);
hr_status hr_stored_gram(hr_job *job, const hr_wave &wave);
hr_status hr_stored_update(hr_job *job, const hr_wave &wave);
