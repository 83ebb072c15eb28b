/* The inner solver: sequential minimal optimisation within a working set.
 *
 * A step raises the member i with the smallest f, and lowers the member j that promises the most,
 * (f_j - f_i)^2 / curvature (Fan, Chen and Lin, 2005). Steps follow one another, so the bound is
 * latency: two block-wide maxima, and two rows of the kernel matrix from the L2 cache. Whatever
 * else a step needs, its doubles included, is worked out while a row is on its way.
 *
 * Only differences of f matter, so it is kept as floats about a moving origin: the f of the last
 * j. The violators that a maximum looks for are then positive, and floats that are positive order
 * as integers do. */
#include <float.h>

#include "backend/cuda/block.cuh"
#include "backend/cuda/svm/round.cuh"

enum { OWN = 4, INDEX_MASK = HR_MAX_SET - 1 };

/* A value for each member, which a thread can also reach OWN at a time. */
template <int SIZE> struct alignas(16) column {
    float at[SIZE];
    __device__ float4 &own() { return ((float4 *)at)[threadIdx.x]; }
};

template <int SIZE> struct shared_set {
    enum { N_WARPS = SIZE / OWN / WARP };
    double beta[SIZE], floor[SIZE], ceiling[SIZE];
    column<SIZE> diagonal;
    column<SIZE> rise_bar, fall_bar; /* 0, or minus infinity if the member cannot go that way. */
    column<SIZE> f;                  /* Written before the choice of i, and read after it. */
    column<SIZE> rise, row_i;        /* The same for j: f - f_i, and the kernel row of i. */
    alignas(16) int lowest[N_WARPS];
    alignas(16) int best[N_WARPS];
};

static __device__ float bar_unless(bool allowed) { return allowed ? 0.0F : -INFINITY; }

template <class Function, class... Vectors>
static __device__ float4 each(Function function, Vectors... v) {
    return {function(v.x...), function(v.y...), function(v.z...), function(v.w...)};
}

/* The low bits of a value give way to its member's index, so one integer maximum finds both. */
template <int N_WARPS> static __device__ void post_largest(int (&of_warp)[N_WARPS], float4 values) {
    const auto key = [](float value, int e) {
        return (__float_as_int(value) & ~INDEX_MASK) | (int)(OWN * threadIdx.x + e);
    };
    const int largest = hr_warp_max(
        max(max(key(values.x, 0), key(values.y, 1)), max(key(values.z, 2), key(values.w, 3))));
    if (threadIdx.x % WARP == 0) of_warp[threadIdx.x / WARP] = largest;
}

template <int N_WARPS> static __device__ int largest_posted(const int (&of_warp)[N_WARPS]) {
    int largest = of_warp[0];
#pragma unroll
    for (int w = 1; w < N_WARPS; w++) largest = max(largest, of_warp[w]);
    return largest;
}

struct outcome {
    int n_steps;
    float gain;
};

/* Steps until the set's own gap is below `enough`. Some member that can rise starts with f <= 0. */
template <int SIZE>
static __device__ outcome take_steps(shared_set<SIZE> &set, const float *gram, float enough,
                                     int max_steps) {
    const float4 *own_gram = (const float4 *)gram + threadIdx.x;
    const float4 diagonal = set.diagonal.own();
    float4 f = set.f.own();
    outcome done = {0, 0.0F};
    unsigned i = 0, j = 0;
    double beta_i = 0.0, beta_j = 0.0;

    for (;; done.n_steps++) {
        /* The margin keeps the last j positive whatever its rounding. */
        post_largest(set.lowest, each([&](float own, float bar) { return (enough - own) + bar; }, f,
                                      set.rise_bar.own()));
        set.f.own() = f;
        __syncthreads();
        const int lowest = largest_posted(set.lowest);
        const unsigned last_i = i;
        i = lowest & INDEX_MASK;
        const float4 row_i = hr_load_now(own_gram + i * (SIZE / OWN));

        /* Only now has every thread read the betas that the last step started from. */
        if (threadIdx.x == 0 && done.n_steps > 0) set.beta[last_i] = beta_i, set.beta[j] = beta_j;
        const float f_i = set.f.at[i];
        const float k_ii = set.diagonal.at[i];
        const float4 rise = set.rise.own() = each([&](float own) { return own - f_i; }, f);
        const float4 fall =
            each([](float own, float bar) { return own + bar; }, rise, set.fall_bar.own());
        const bool violates = fmaxf(fmaxf(fall.x, fall.y), fmaxf(fall.z, fall.w)) >= enough;
        const auto promise = [&](float own, float k_jj, float k_ij) {
            return own * fabsf(own) * hr_fast_reciprocal(hr_dual_curvature(k_ii, k_jj, k_ij));
        };
        post_largest(set.best, each(promise, fall, diagonal, row_i));
        set.row_i.own() = row_i;
        const bool go_on = __syncthreads_or(violates & (lowest >= 0) & (done.n_steps < max_steps));
        j = largest_posted(set.best) & INDEX_MASK;
        const float4 row_j = hr_load_now(own_gram + j * (SIZE / OWN));
        if (!go_on) return done;

        const float rise_j = set.rise.at[j];
        const float k_jj = set.diagonal.at[j];
        const float k_ij = set.row_i.at[j];
        const float curvature = hr_dual_curvature(k_ii, k_jj, k_ij);
        const double ceiling = set.ceiling[i];
        const double floor = set.floor[j];
        beta_i = set.beta[i];
        beta_j = set.beta[j];
        const float step = (float)hr_dual_step(rise_j * hr_fast_reciprocal(curvature), &beta_i,
                                               ceiling, &beta_j, floor);
        if (threadIdx.x == i / OWN) {
            set.rise_bar.at[i] = bar_unless(beta_i < ceiling);
            set.fall_bar.at[i] = 0.0F;
        }
        if (threadIdx.x == j / OWN) {
            set.fall_bar.at[j] = bar_unless(beta_j > floor);
            set.rise_bar.at[j] = 0.0F;
        }
        done.gain += step * (rise_j - 0.5F * step * curvature);
        const float origin = fmaf(step, k_ij - k_jj, rise_j);
        f = each(
            [&](float own, float k_i, float k_j) { return fmaf(step, k_i - k_j, own) - origin; },
            rise, row_i, row_j);
    }
}

/* A block owns a problem, and a thread OWN neighbouring members of its working set. */
template <int SIZE>
static __global__ void __launch_bounds__(SIZE / OWN, 1) descend_kernel(hr_wave wave) {
    extern __shared__ float4 memory[];
    shared_set<SIZE> &set = *(shared_set<SIZE> *)memory;
    hr_dual_state *state = &wave.states[blockIdx.x];
    if (state->stop != HR_DUAL_RUNNING) return;
    hr_problem *problem = &wave.problems[blockIdx.x];
    const hr_member *members = wave.members + (int64_t)blockIdx.x * SIZE;
    const float *gram = wave.gram + (int64_t)blockIdx.x * SIZE * SIZE;
    const int n_members = problem->n_members;
    const double *bounds = wave.bound + problem->first;
    double *beta = wave.beta + problem->first;
    double *f = wave.f + problem->first;

    double start[OWN];
#pragma unroll
    for (int e = 0; e < OWN; e++) {
        const int m = OWN * threadIdx.x + e;
        const int v = members[m].variable;
        const double bound = m < n_members ? bounds[v] : 0.0;
        set.beta[m] = start[e] = m < n_members ? beta[v] : 0.0;
        set.floor[m] = hr_dual_floor(bound);
        set.ceiling[m] = hr_dual_ceiling(bound);
        set.diagonal.at[m] = gram[m * (SIZE + 1)];
        set.rise_bar.at[m] = bar_unless(hr_dual_can_rise(start[e], bound));
        set.fall_bar.at[m] = bar_unless(hr_dual_can_fall(start[e], bound));
        set.f.at[m] = (float)(f[v] - problem->centre);
    }

    const float enough = (float)fmax(0.5 * state->tol, wave.effort.gap_share * state->gap);
    const int max_steps = (int)hr_min(wave.effort.max_steps, state->max_steps - state->n_steps);
    const outcome done = take_steps(set, gram, fmaxf(enough, FLT_MIN), max_steps);

    hr_move *moves = wave.moves + (int64_t)blockIdx.x * SIZE;
    int n_moves = 0;
#pragma unroll
    for (int e = 0; e < OWN; e++) {
        const int m = OWN * threadIdx.x + e;
        const hr_member member = members[m];
        const double delta = set.beta[m] - start[e];
        const hr_rank rank = hr_block_rank(delta != 0.0);
        if (delta != 0.0) {
            moves[n_moves + rank.before] = {member.norm, member.row, (float)delta};
            beta[member.variable] = set.beta[m];
            wave.marks[problem->first + member.variable] =
                hr_marks_of(set.beta[m], set.floor[m] + set.ceiling[m]);
        }
        n_moves += rank.total;
        /* An infinite curvature makes steps of zero, which would hide the overflow from f. */
        if (m < n_members && !isfinite(set.diagonal.at[m])) f[member.variable] = NAN;
    }
    for (int m = n_moves + threadIdx.x; m < SIZE; m += blockDim.x) moves[m] = {};
    if (threadIdx.x != 0) return;
    problem->n_moves = n_moves;
    hr_dual_record(state, done.n_steps, done.gain);
}

template <int SIZE> static hr_status launch(hr_job *job, const hr_wave &wave) {
    if constexpr (SIZE > HR_MIN_SET)
        if (wave.set_size < SIZE) return launch<SIZE / 2>(job, wave);
    return hr_launch(job, "descend_kernel", descend_kernel<SIZE>,
                     {dim3(wave.n_problems), dim3(SIZE / OWN), sizeof(shared_set<SIZE>)}, wave);
}

hr_status hr_round_descend(hr_job *job, const hr_wave &wave) {
    return launch<HR_MAX_SET>(job, wave);
}
