/* A start other than 0, as moves that the gradient update can follow. */
#include "backend/cuda/block.cuh"
#include "backend/cuda/svm/round.cuh"

/* A block owns a problem, and a thread one variable. */
static __global__ void start_kernel(hr_wave wave, int first) {
    hr_problem *problem = &wave.problems[blockIdx.x];
    const int64_t first_move = (int64_t)blockIdx.x * wave.set_size;
    const int64_t v = problem->first + first + threadIdx.x;
    const double beta = (int)threadIdx.x < problem->n - first ? wave.beta[v] : 0.0;
    const hr_rank rank = hr_block_rank(beta != 0.0);
    if (beta != 0.0)
        hr_list_move(wave, first_move + rank.before, problem->norm_of(wave.row[v]), wave.row[v],
                     beta);
    if ((int)threadIdx.x >= rank.total) wave.moves[first_move + threadIdx.x] = {};
    if (threadIdx.x == 0) problem->n_moves = rank.total;
}

hr_status hr_round_list_start(hr_job *job, const hr_wave &wave, int first) {
    return hr_launch(job, "start_kernel", start_kernel,
                     {dim3(wave.n_problems), dim3(wave.set_size)}, wave, first);
}
