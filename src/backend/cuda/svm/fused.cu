/* A round's kernel values from a fused supply: they never leave the registers, but for the working
 * set's own. */
#include "backend/cuda/svm/round.cuh"
#include "backend/cuda/svm/tile.cuh"

/* A block owns one tile of one problem. Row i holds member i as the source, just as the update
 * will see it, so the steps are taken on the same bits that f then follows. */
template <bool SPLIT>
static __global__ void __launch_bounds__(TILE_THREADS, 2) gram_kernel(hr_wave wave) {
    const hr_problem &problem = wave.problems[blockIdx.z];
    if (problem.n_members == 0) return;
    const int64_t first_member = (int64_t)blockIdx.z * wave.set_size;
    const hr_member *targets = wave.members + first_member + blockIdx.x * TILE;
    const hr_member *sources = wave.members + first_member + blockIdx.y * TILE;
    float *out =
        (float *)wave.gram + (first_member + blockIdx.y * TILE) * wave.set_size + blockIdx.x * TILE;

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

hr_status hr_fused_gram(hr_job *job, const hr_wave &wave) {
    const hr_grid grid = hr_tile_grid(wave.set_size / TILE, wave.set_size / TILE, wave.n_problems);
    return hr_launch(job, "gram_kernel", wave.split ? gram_kernel<true> : gram_kernel<false>, grid,
                     wave);
}

static __device__ hr_remoteness least_remote(const hr_tile &values) {
    hr_remoteness parts[OWN_TARGETS] = {HR_REMOTEST, HR_REMOTEST, HR_REMOTEST, HR_REMOTEST};
    hr_tile_for_each(
        [&](int t, int s) { parts[t] = min(parts[t], hr_remoteness_of(values[t][s])); });
    return hr_tile_combine(parts, [](hr_remoteness a, hr_remoteness b) { return min(a, b); });
}

/* f += K delta. A block owns 128 variables of one problem, and meets them with all of its moves.
 * Sums of 64 terms are floats, and sums of those are doubles. */
template <bool SPLIT>
static __global__ void __launch_bounds__(TILE_THREADS, 2) update_kernel(hr_wave wave) {
    __shared__ hr_norm target_norms[TILE];
    __shared__ double upper_half[TILE];
    __shared__ hr_remoteness upper_least[TILE];
    const hr_problem &problem = wave.problems[blockIdx.y];
    const int n_targets = min(problem.n - (int)blockIdx.x * TILE, TILE);
    if (n_targets <= 0 || problem.n_moves == 0) return;
    const int64_t first = problem.first + blockIdx.x * TILE;
    const hr_move *moves = wave.moves + (int64_t)blockIdx.y * wave.set_size;
    const auto target_row = [&](int i) { return wave.row[first + min(i, n_targets - 1)]; };
    if (threadIdx.x < TILE)
        target_norms[threadIdx.x] = problem.points.norms[target_row(threadIdx.x)];

    double sum = 0.0;
    hr_remoteness least = HR_REMOTEST;
    hr_tile_products<SPLIT>(
        problem.points, target_row, problem.points, [&](int i) { return moves[i].row; },
        (problem.n_moves + TILE - 1) / TILE,
        [&](int tile, hr_tile &values) {
            const hr_move *own = moves + tile * TILE;
            hr_tile_apply(
                problem.kernel, [&](int t) { return target_norms[hr_tile_target(t)]; },
                [&](int s) { return own[hr_tile_source(s)].norm; }, values);
            if (problem.n_members > 0) least = min(least, least_remote(values));
            sum += hr_tile_weigh(values, [&](int s) { return own[hr_tile_source(s)].delta; });
        });

    const int target = hr_tile_target(hr_tile_summed());
    if (hr_tile_half() == 1) upper_half[target] = sum, upper_least[target] = least;
    __syncthreads();
    if (hr_tile_half() == 1 || target >= n_targets) return;
    wave.f[first + target] += sum + upper_half[target];
    wave.nearness[first + target] = hr_nearness_of(min(least, upper_least[target]));
}

hr_status hr_fused_update(hr_job *job, const hr_wave &wave) {
    const hr_grid grid = hr_tile_grid(hr_ceil_div(hr_max(wave.largest, 1), TILE), wave.n_problems);
    return hr_launch(job, "update_kernel", wave.split ? update_kernel<true> : update_kernel<false>,
                     grid, wave);
}
