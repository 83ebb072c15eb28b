/* The kernel matrix of each working set. */
#include "backend/cuda/svm/round.cuh"
#include "backend/cuda/svm/tile.cuh"

/* A block owns one tile of one problem. Row i holds member i as the source, just as the update
 * will see it, so the steps are taken on the same bits that f then follows. */
template <bool SPLIT>
static __global__ void __launch_bounds__(TILE_THREADS, 2) gram_kernel(hr_wave wave) {
    if (wave.states[blockIdx.z].stop != HR_DUAL_RUNNING) return;
    const hr_problem &problem = wave.problems[blockIdx.z];
    const int64_t first_member = (int64_t)blockIdx.z * wave.set_size;
    const hr_member *targets = wave.members + first_member + blockIdx.x * TILE;
    const hr_member *sources = wave.members + first_member + blockIdx.y * TILE;
    float *out = wave.gram + (first_member + blockIdx.y * TILE) * wave.set_size + blockIdx.x * TILE;

    hr_tile_products<SPLIT>(
        problem.points, [&](int i) { return targets[i].row; }, problem.points,
        [&](int i) { return sources[i].row; }, 1,
        [&](int, hr_tile &values) {
            hr_tile_apply(
                problem.kernel, [&](int t) { return targets[hr_tile_target(t)].norm; },
                [&](int s) { return sources[hr_tile_source(s)].norm; }, values);
            hr_tile_for_each([&](int t, int s) {
                out[hr_tile_source(s) * wave.set_size + hr_tile_target(t)] = values[t][s];
            });
        });
}

hr_status hr_round_gram(hr_job *job, const hr_wave &wave) {
    const hr_grid grid = hr_tile_grid(wave.set_size / TILE, wave.set_size / TILE, wave.n_problems);
    return hr_launch(job, "gram_kernel", wave.split ? gram_kernel<true> : gram_kernel<false>, grid,
                     wave);
}
