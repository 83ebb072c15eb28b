/* One round for a wave of dual problems: four kernels, in each of which a problem has its own
 * blocks, and those of an ended problem leave at once. The host is not needed between them. */
#pragma once

#include "backend/cuda/svm/points.cuh"

enum { HR_MIN_SET = 128, HR_MAX_SET = 1024 };

/* A variable's marks spare selection from reading its beta and bound. */
enum { HR_CAN_RISE = 1, HR_CAN_FALL = 2, HR_KEPT = 4 };

__device__ inline uint8_t hr_marks_of(double beta, double bound) {
    return hr_dual_can_rise(beta, bound) * HR_CAN_RISE +
           hr_dual_can_fall(beta, bound) * HR_CAN_FALL;
}

/* A place in a working set. One past the members is all zeros, which makes a valid row. */
struct __align__(16) hr_member {
    hr_norm norm;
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
    hr_points points;
    hr_kernel kernel;
    int64_t first; /* Of its variables, in the wave's arrays. */
    int32_t n;
    int32_t n_members, n_moves;
    double centre; /* The middle of the gap. */
};

/* A round's steps end when the set's gap is down to a share of the problem's, or at a limit. */
struct hr_effort {
    float gap_share;
    int max_steps;
};

struct hr_wave {
    hr_problem *problems;
    hr_dual_state *states;
    float *fractions; /* In host memory: each problem's progress, or HR_ENDED. */
    int n_problems, largest;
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
    float *gram;
    hr_effort effort;
};

constexpr float HR_ENDED = 2.0F;

/* Measures the gap, judges the problem and, if it goes on, renews its working set. */
hr_status hr_round_select(hr_job *job, const hr_wave &wave);

/* Computes the kernel matrix of the working set. */
hr_status hr_round_gram(hr_job *job, const hr_wave &wave);

/* Takes steps within the working set, and lists the variables that moved. */
hr_status hr_round_descend(hr_job *job, const hr_wave &wave);

/* Brings f up to date with those moves, for every variable. */
hr_status hr_round_update(hr_job *job, const hr_wave &wave);
