/* One round for a wave of dual problems: a few kernels, in each of which a problem has its own
 * blocks, and those of an ended problem leave at once. The host is not needed between them. */
#pragma once

#include "backend/cuda/svm/nearness.cuh"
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

    int64_t first;              /* Of its variables, in the wave's arrays. */
    int32_t n;                  /* Fewer than `n_whole` while it is shrunk. */
    int32_t n_members, n_moves; /* Both 0 once it has ended. */
    double centre[2];           /* The middle of the gap: for positive and for negative bounds. */
    bool has_ended;             /* Or the wave has closed, and f and the gap are up to date. */

    /* See shrink.cu. */
    int32_t n_whole, n_settled;
    bool is_mending, stays_whole;
    int32_t n_changed, n_listed; /* Of the betas that mending has to follow. */
    int64_t steps_when_whole;

    __device__ hr_norm norm_of(int32_t row) const {
        return points.norms ? points.norms[row] : hr_norm{};
    }
};

/* A round's steps end when the set's gap is down to a share of the problem's, or at a limit. */
struct hr_effort {
    float gap_share;
    int max_steps;
};

/* The variables of a shrunk problem, as they were when it was last whole. */
struct hr_reserve {
    int32_t *row;
    double *bound, *f, *beta;
    double *latest_beta; /* Of those that are set aside. */
    int32_t *place;      /* Where each variable that is left belongs. */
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

    int32_t *row;
    double *bound, *beta, *f;
    uint8_t *marks;
    float *nearness; /* To the last round's moves. */

    bool shrinks;
    bool is_closing; /* No more steps are wanted, only whole problems. */
    hr_reserve reserve;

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

__device__ inline void hr_list_move(const hr_wave &wave, int64_t at, hr_norm norm, int32_t row,
                                    double delta) {
    wave.moves[at] = {norm, row, (float)delta};
    wave.deltas[at] = delta;
}

/* Lists as moves the betas that are not 0, among `set_size` variables from `first` on. */
hr_status hr_round_list_start(hr_job *job, const hr_wave &wave, int first);

/* Whether a variable is at a bound, and its f so far from the centre that it should stay there. */
__device__ inline bool hr_is_settled(int marks, float above_centre, float gap) {
    const float reach = 0.75F * gap; /* The ends of the gap are at 0.5. */
    const bool can_rise = marks & HR_CAN_RISE;
    const bool can_fall = marks & HR_CAN_FALL;
    return !(can_rise & (above_centre < reach)) & !(can_fall & (above_centre > -reach)) &
           !(can_rise & can_fall);
}

/* Sets settled variables aside, or goes on with making a problem whole. */
hr_status hr_round_shrink(hr_job *job, const hr_wave &wave);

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
