/* A round's kernel values from stored products: all of them, found by row, or a panel, found by
 * position. Both take the same arithmetic, so the memory allowed does not change a result. */
#include "backend/cuda/svm/product.cuh"
#include "backend/cuda/svm/round.cuh"

enum { GRAM_ROWS = 16, TARGETS = 64, SLICES = 4 };

/* A thread owns a column of one problem's matrix, in 16 rows. Panels are already in its place. */
template <class Real> static __global__ void gram_kernel(hr_wave wave) {
    const int64_t p = blockIdx.z;
    const hr_problem &problem = wave.problems[p];
    if (problem.n_members == 0) return;
    const hr_member *members = wave.members + p * wave.set_size;
    const Real *norms = (const Real *)problem.norms;
    const int j = blockIdx.x * blockDim.x + threadIdx.x;
    const int32_t target = members[j].row;
    for (int i = blockIdx.y * GRAM_ROWS; i < (blockIdx.y + 1) * GRAM_ROWS; i++) {
        Real *out = (Real *)wave.gram + (p * wave.set_size + i) * wave.set_size + j;
        const int32_t source = members[i].row;
        const Real *product = wave.kind == HR_PANELS ? out
                                                     : (const Real *)problem.products +
                                                           source * problem.pitch + target;
        const bool present = max(i, j) < problem.n_members;
        *out = present ? hr_apply(problem.kernel, norms[target], norms[source], *product) : 0;
    }
}

/* f += K delta, for the variables in [first, last) of each problem. A block owns 64 of them, and a
 * thread every fourth move for one. Bound by memory. */
template <class Real>
static __global__ void update_kernel(hr_wave wave, int first_problem, int first, int last) {
    __shared__ double sums[SLICES][TARGETS];
    __shared__ hr_remoteness leasts[SLICES][TARGETS];
    const int64_t p = first_problem + blockIdx.y;
    const hr_problem &problem = wave.problems[p];
    const int n_targets = min(last, problem.n) - first - (int)blockIdx.x * TARGETS;
    if (n_targets <= 0 || problem.n_moves == 0) return;
    const int position = blockIdx.x * TARGETS + min((int)threadIdx.x, n_targets - 1);
    const int64_t v = problem.first + first + position;
    const bool by_row = wave.kind == HR_RESIDENT;
    const Real *products = (const Real *)problem.products + (by_row ? wave.row[v] : position);
    const Real *norms = (const Real *)problem.norms;
    const Real norm = norms[wave.row[v]];
    const hr_kernel kernel = problem.kernel;

    double sum = 0.0;
    hr_remoteness least = HR_REMOTEST;
#pragma unroll 4
    for (int m = threadIdx.y; m < problem.n_moves; m += SLICES) {
        const int32_t source = wave.moves[p * wave.set_size + m].row;
        const Real product = products[(by_row ? source : m) * problem.pitch];
        const Real value = hr_apply(kernel, norm, norms[source], product);
        sum += wave.deltas[p * wave.set_size + m] * value;
        least = min(least, hr_remoteness_of((float)value));
    }
    sums[threadIdx.y][threadIdx.x] = sum;
    leasts[threadIdx.y][threadIdx.x] = least;
    __syncthreads();
    if (threadIdx.y != 0 || (int)threadIdx.x >= n_targets) return;
    for (int slice = 1; slice < SLICES; slice++) {
        sum += sums[slice][threadIdx.x];
        least = min(least, leasts[slice][threadIdx.x]);
    }
    wave.f[v] += sum;
    wave.nearness[v] = hr_nearness_of(least);
}

/* The rows of a problem's members or moves. */
template <class Entry>
static hr_list list_of(const hr_wave &wave, int64_t p, const Entry *entries, const int32_t *count) {
    const int n = (int)hr_min(wave.set_size, wave.given[p].n);
    return {&entries[p * wave.set_size].row, sizeof(Entry) / sizeof(int32_t), 0, n, count};
}

/* What the host has heard; for a problem that has ended since, the launches do nothing. */
static bool needs_panels(const hr_wave &wave, int p) {
    return wave.given[p].n > 0 && ((const volatile float *)wave.fractions)[p] != HR_ENDED;
}

hr_status hr_stored_gram(hr_job *job, const hr_wave &wave) {
    const int64_t gram_bytes = wave.set_size * wave.set_size * hr_real_bytes(wave.wide);
    for (int p = 0; wave.kind == HR_PANELS && p < wave.n_problems; p++) {
        if (!needs_panels(wave, p)) continue;
        const hr_supply &supply = wave.supplies[wave.given[p].source];
        const hr_list members = list_of(wave, p, wave.members, &wave.problems[p].n_members);
        const hr_panel panel = {members, members, (char *)wave.gram + p * gram_bytes,
                                wave.set_size};
        HR_CHECK(hr_panel_compute(job, supply.rows, supply.rows, supply.spread, panel));
        HR_CHECK(job->host->poll(job->ctx));
    }
    const dim3 blocks(wave.set_size / HR_MIN_SET, wave.set_size / GRAM_ROWS, wave.n_problems);
    return hr_launch(job, "gram_kernel", wave.wide ? gram_kernel<double> : gram_kernel<float>,
                     {blocks, HR_MIN_SET}, wave);
}

static hr_status launch_update(hr_job *job, const hr_wave &wave, int first_problem, int n_problems,
                               int64_t first, int64_t last) {
    const dim3 blocks((unsigned)hr_ceil_div(hr_max(1, last - first), TARGETS), n_problems);
    return hr_launch(job, "update_kernel", wave.wide ? update_kernel<double> : update_kernel<float>,
                     {blocks, dim3(TARGETS, SLICES)}, wave, first_problem, (int)first, (int)last);
}

static hr_status update_by_panels(hr_job *job, const hr_wave &wave, int p) {
    const hr_dual_problem &given = wave.given[p];
    const hr_supply &supply = wave.supplies[given.source];
    const int32_t *rows = wave.row + (given.first - wave.given[0].first);
    const hr_list moves = list_of(wave, p, wave.moves, &wave.problems[p].n_moves);
    for (int64_t first = 0; first < given.n; first += supply.pitch) {
        const int n = (int)hr_min(supply.pitch, given.n - first);
        const hr_panel panel = {moves, hr_list_of(rows + first, n), supply.products, supply.pitch};
        HR_CHECK(hr_panel_compute(job, supply.rows, supply.rows, supply.spread, panel));
        HR_CHECK(launch_update(job, wave, p, 1, first, first + n));
        HR_CHECK(hr_job_pace(job));
    }
    return HR_OK;
}

hr_status hr_stored_update(hr_job *job, const hr_wave &wave) {
    if (wave.kind == HR_RESIDENT)
        return launch_update(job, wave, 0, wave.n_problems, 0, wave.largest);
    for (int p = 0; p < wave.n_problems; p++)
        if (needs_panels(wave, p)) HR_CHECK(update_by_panels(job, wave, p));
    return HR_OK;
}
