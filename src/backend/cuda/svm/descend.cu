/* The inner solver of a round: from a working set, through visits.cuh, to a list of moves. */
#include <float.h>

#include "backend/cuda/svm/follower.cuh"
#include "backend/cuda/svm/stepper.cuh"

template <class Real, int SIZE>
static __device__ void load_set(const hr_wave &wave, const hr_problem &problem, const Real *gram,
                                hr_visited_set<Real, SIZE> &set) {
    const hr_member *members = wave.members + (int64_t)blockIdx.x * SIZE;
#pragma unroll
    for (int first = 0; first < SIZE; first += set.N_THREADS) {
        const int m = first + hr_thread();
        if (m >= SIZE) break;
        const int64_t v = problem.first + members[m].variable;
        const double bound = set.bound[m] = m < problem.n_members ? wave.bound[v] : 0.0;
        const double beta = set.beta[m] = m < problem.n_members ? wave.beta[v] : 0.0;
        set.marks[m] = hr_marks_of(beta, bound);
        set.diagonal[m] = gram[m * (SIZE + 1)];
        set.f[m] = (Real)(wave.f[v] - problem.centre[wave.by_sign && bound < 0.0]);
    }
}

template <class Real, int SIZE>
static __device__ void take_steps(const hr_wave &wave, hr_problem &problem, hr_turn turn,
                                  hr_visited_set<Real, SIZE> &set) {
    hr_dual_state &state = wave.states[blockIdx.x];
    const float enough = (float)fmax(0.5 * state.tol, wave.effort.gap_share * state.gap);
    const int max_steps = (int)hr_min(wave.effort.max_steps, state.max_steps - state.n_steps);
    hr_stepper<Real, SIZE> stepper = {set, turn, fmaxf(enough, 2 * FLT_MIN), max_steps};
    stepper.run();
    const float gain = hr_warp_reduce(stepper.gain, [](float a, float b) { return a + b; });
    if (hr_lane() != 0) return;
    hr_dual_record(&state, stepper.n_steps, gain);
    problem.centre[0] += stepper.shifts[0];
    problem.centre[1] += stepper.shifts[1];
}

template <class Real, int SIZE>
static __device__ void list_moves(const hr_wave &wave, hr_problem &problem,
                                  const hr_visited_set<Real, SIZE> &set) {
    const int64_t start = (int64_t)blockIdx.x * SIZE;
    int n_moves = 0;
#pragma unroll
    for (int first = 0; first < SIZE; first += set.N_THREADS) {
        const int m = first + hr_thread();
        const bool exists = m < problem.n_members;
        const hr_member member = exists ? wave.members[start + m] : hr_member{};
        const int64_t v = problem.first + member.variable;
        const double delta = exists ? set.beta[m] - wave.beta[v] : 0.0;
        const hr_rank rank = hr_block_rank(delta != 0.0);
        if (delta != 0.0) {
            hr_list_move(wave, start + n_moves + rank.before, member.norm, member.row, delta);
            wave.beta[v] = set.beta[m];
            wave.marks[v] = hr_marks_of(set.beta[m], set.bound[m]);
        }
        n_moves += rank.total;
        /* An infinite curvature makes steps of zero, which would hide the overflow from f. */
        if (exists && !isfinite(set.diagonal[m])) wave.f[v] = NAN;
    }
    for (int m = n_moves + hr_thread(); m < SIZE; m += set.N_THREADS) wave.moves[start + m] = {};
    if (hr_thread() == 0) problem.n_moves = n_moves;
}

/* The followers' rows fill the registers that a multiprocessor has for this many warps. */
enum { RESIDENT_THREADS = 12 * WARP };

/* A block owns a problem. Its last warp is the solver. */
template <class Real, int SIZE, int N_THREADS = hr_visited_set<Real, SIZE>::N_THREADS>
static __global__ void __launch_bounds__(N_THREADS, RESIDENT_THREADS / N_THREADS)
    descend_kernel(hr_wave wave) {
    __shared__ hr_visited_set<Real, SIZE> set;
    hr_problem &problem = wave.problems[blockIdx.x];
    if (problem.n_members == 0) return;
    const Real *gram = (const Real *)wave.gram + (int64_t)blockIdx.x * SIZE * SIZE;
    const hr_turn turn = {wave.by_sign ? HR_NEGATIVE : 0, 0};

    load_set(wave, problem, gram, set);
    __syncthreads();
    if (hr_warp() < set.N_WARPS) hr_follower<Real, SIZE>{set, gram, turn}.run();
    else take_steps(wave, problem, turn, set);
    __syncthreads();
    list_moves(wave, problem, set);
}

template <class Real, int SIZE> static hr_status launch(hr_job *job, const hr_wave &wave) {
    if constexpr (SIZE > HR_MIN_SET)
        if (wave.set_size < SIZE) return launch<Real, SIZE / 2>(job, wave);
    return hr_launch(job, "descend_kernel", descend_kernel<Real, SIZE>,
                     {dim3(wave.n_problems), hr_visited_set<Real, SIZE>::N_THREADS}, wave);
}

hr_status hr_round_descend(hr_job *job, const hr_wave &wave) {
    return wave.wide ? launch<double, HR_MAX_WIDE_SET>(job, wave)
                     : launch<float, HR_MAX_SET>(job, wave);
}
