/* The inner solver: sequential minimal optimisation within a working set.
 *
 * A step raises the member i with the smallest f, and lowers the member j that promises the most,
 * (f_j - f_i)^2 / curvature (Fan, Chen and Lin, 2005). Where pairs must be of one sign, the signs
 * take turns. Steps follow one another, so the bound is latency: two block-wide maxima, and two
 * rows of the kernel matrix from the L2 cache. Whatever else a step needs, its doubles included,
 * is worked out while a row is on its way.
 *
 * Only differences of f matter, so it is kept about a moving origin, the f of the last j, where a
 * float has the most digits to spare. */
#include <float.h>

#include "backend/cuda/block.cuh"
#include "backend/cuda/svm/round.cuh"

enum { OWN = 4, INDEX_MASK = HR_MAX_SET - 1 };

/* A value for each member, which a thread can also reach OWN at a time. */
template <class Real, int SIZE> struct alignas(16) column {
    Real at[SIZE];
    __device__ hr_quad<Real> &own() { return ((hr_quad<Real> *)at)[threadIdx.x]; }
};

template <class Real, int SIZE> struct shared_set {
    enum { N_WARPS = SIZE / OWN / WARP };
    double beta[SIZE];
    column<double, SIZE> floor, ceiling;
    column<Real, SIZE> diagonal;
    column<float, SIZE> rise_bar, fall_bar; /* 0, or minus infinity if it cannot go that way. */
    column<Real, SIZE> f;                   /* Written before the choice of i, and read after it. */
    column<Real, SIZE> rise, row_i;         /* The same for j: f - f_i, and the kernel row of i. */
    alignas(16) int lowest[N_WARPS];
    alignas(16) int best[N_WARPS];
};

static __device__ float bar_unless(bool allowed) { return allowed ? 0.0F : -INFINITY; }

static __device__ float curvature_of(float k_ii, float k_jj, float k_ij) {
    return hr_dual_curvature(k_ii, k_jj, k_ij);
}

static __device__ double curvature_of(double k_ii, double k_jj, double k_ij) {
    return fmax((k_ii - k_ij) + (k_jj - k_ij), (double)HR_DUAL_MIN_CURVATURE);
}

/* Promises are compared as floats, whose range a double curvature may pass. Any factor that is
 * common to a step keeps their order. */
static __device__ float for_ranking(float curvature, float) { return curvature; }

static __device__ float for_ranking(double curvature, double k_ii) {
    const double relative = curvature * hr_reciprocal(fmax(1.0, fabs(k_ii)));
    return fminf(fmaxf((float)relative, 1e-20F), 1e20F);
}

/* An integer in the order of the floats, whose low bits give way to a member's index, so that one
 * maximum finds both. */
static __device__ int key_of(float value, int index) {
    const int bits = __float_as_int(value);
    return ((bits ^ (bits >> 31 & INT32_MAX)) & ~INDEX_MASK) | index;
}

template <int N_WARPS>
static __device__ void post_largest(int (&of_warp)[N_WARPS], hr_quad<float> values) {
    const int first = OWN * threadIdx.x;
    const int largest =
        hr_warp_max(max(max(key_of(values.x, first), key_of(values.y, first + 1)),
                        max(key_of(values.z, first + 2), key_of(values.w, first + 3))));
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

/* Steps until the set's own gap is below `enough`. */
template <bool BY_SIGN, class Real, int SIZE>
static __device__ outcome take_steps(shared_set<Real, SIZE> &set, const Real *gram, float enough,
                                     int max_steps) {
    using quad = hr_quad<Real>;
    const quad *own_gram = (const quad *)gram + threadIdx.x;
    const quad diagonal = set.diagonal.own();
    const auto negative = hr_each([](double floor) { return floor < 0.0; }, set.floor.own());
    quad f = set.f.own();
    outcome done = {0, 0.0F};
    unsigned i = 0, j = 0;
    double beta_i = 0.0, beta_j = 0.0;
    int n_idle_turns = 0;

    for (bool negative_turn = false, stepped = false;; negative_turn = !negative_turn) {
        const auto in_turn = [&](bool own) { return !BY_SIGN || own == negative_turn; };
        const auto barred = [&](Real value, float bar, bool own) {
            return in_turn(own) ? (float)value + bar : -INFINITY;
        };
        post_largest(set.lowest, hr_each(barred, hr_each([](Real own) { return -own; }, f),
                                         set.rise_bar.own(), negative));
        set.f.own() = f;
        __syncthreads();
        const int lowest = largest_posted(set.lowest);
        const unsigned last_i = i;
        i = lowest & INDEX_MASK;
        const quad row_i = hr_load_now(own_gram + i * (SIZE / OWN));

        /* Only now has every thread read the betas that the last step started from. */
        if (threadIdx.x == 0 && stepped) set.beta[last_i] = beta_i, set.beta[j] = beta_j;
        const Real f_i = set.f.at[i];
        const Real k_ii = set.diagonal.at[i];
        const quad rise = set.rise.own() = hr_each([&](Real own) { return own - f_i; }, f);
        const hr_quad<float> fall = hr_each(barred, rise, set.fall_bar.own(), negative);
        const bool violates = fmaxf(fmaxf(fall.x, fall.y), fmaxf(fall.z, fall.w)) >= enough;
        const auto promise = [&](float own, Real k_jj, Real k_ij) {
            return own * fabsf(own) *
                   hr_reciprocal(for_ranking(curvature_of(k_ii, k_jj, k_ij), k_ii));
        };
        post_largest(set.best, hr_each(promise, fall, diagonal, row_i));
        set.row_i.own() = row_i;
        stepped = __syncthreads_or(violates & (lowest > key_of(-INFINITY, INDEX_MASK)) &
                                   (done.n_steps < max_steps));
        j = largest_posted(set.best) & INDEX_MASK;
        const quad row_j = hr_load_now(own_gram + j * (SIZE / OWN));
        if (!stepped) {
            if (!BY_SIGN || ++n_idle_turns == 2) return done;
            continue;
        }

        const Real rise_j = set.rise.at[j];
        const Real k_jj = set.diagonal.at[j];
        const Real k_ij = set.row_i.at[j];
        const Real curvature = curvature_of(k_ii, k_jj, k_ij);
        const double ceiling = set.ceiling.at[i];
        const double floor = set.floor.at[j];
        beta_i = set.beta[i];
        beta_j = set.beta[j];
        const Real step = (Real)hr_dual_step(fmax(rise_j, Real(0)) * hr_reciprocal(curvature),
                                             &beta_i, ceiling, &beta_j, floor);
        if (threadIdx.x == i / OWN) {
            set.rise_bar.at[i] = bar_unless(beta_i < ceiling);
            set.fall_bar.at[i] = 0.0F;
        }
        if (threadIdx.x == j / OWN) {
            set.fall_bar.at[j] = bar_unless(beta_j > floor);
            set.rise_bar.at[j] = 0.0F;
        }
        n_idle_turns = 0;
        done.n_steps++;
        done.gain += (float)(step * (rise_j - step * curvature / 2));
        const Real origin = fma(step, k_ij - k_jj, rise_j);
        const auto follow = [&](Real old, Real from_i, Real k_i, Real k_j, bool own) {
            return fma(step, k_i - k_j, in_turn(own) ? from_i - origin : old);
        };
        f = hr_each(follow, f, rise, row_i, row_j, negative);
    }
}

/* A block owns a problem, and a thread OWN neighbouring members of its working set. */
template <class Real, int SIZE, bool BY_SIGN>
static __global__ void __launch_bounds__(SIZE / OWN, 1) descend_kernel(hr_wave wave) {
    extern __shared__ uint4 memory[];
    auto &set = *(shared_set<Real, SIZE> *)memory;
    hr_dual_state *state = &wave.states[blockIdx.x];
    if (state->stop != HR_DUAL_RUNNING) return;
    hr_problem *problem = &wave.problems[blockIdx.x];
    const int64_t first_member = (int64_t)blockIdx.x * SIZE;
    const hr_member *members = wave.members + first_member;
    const Real *gram = (const Real *)wave.gram + first_member * SIZE;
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
        set.floor.at[m] = hr_dual_floor(bound);
        set.ceiling.at[m] = hr_dual_ceiling(bound);
        set.diagonal.at[m] = gram[m * (SIZE + 1)];
        set.rise_bar.at[m] = bar_unless(hr_dual_can_rise(start[e], bound));
        set.fall_bar.at[m] = bar_unless(hr_dual_can_fall(start[e], bound));
        set.f.at[m] = (Real)(f[v] - problem->centre[BY_SIGN && bound < 0.0]);
    }

    const float enough = (float)fmax(0.5 * state->tol, wave.effort.gap_share * state->gap);
    const int max_steps = (int)hr_min(wave.effort.max_steps, state->max_steps - state->n_steps);
    const outcome done = take_steps<BY_SIGN>(set, gram, fmaxf(enough, FLT_MIN), max_steps);

    int n_moves = 0;
#pragma unroll
    for (int e = 0; e < OWN; e++) {
        const int m = OWN * threadIdx.x + e;
        const hr_member member = members[m];
        const double delta = set.beta[m] - start[e];
        const hr_rank rank = hr_block_rank(delta != 0.0);
        if (delta != 0.0) {
            wave.moves[first_member + n_moves + rank.before] = {member.norm, member.row,
                                                                (float)delta};
            wave.deltas[first_member + n_moves + rank.before] = delta;
            beta[member.variable] = set.beta[m];
            wave.marks[problem->first + member.variable] =
                hr_marks_of(set.beta[m], set.floor.at[m] + set.ceiling.at[m]);
        }
        n_moves += rank.total;
        /* An infinite curvature makes steps of zero, which would hide the overflow from f. */
        if (m < n_members && !isfinite(set.diagonal.at[m])) f[member.variable] = NAN;
    }
    for (int m = n_moves + threadIdx.x; m < SIZE; m += blockDim.x)
        wave.moves[first_member + m] = {};
    if (threadIdx.x != 0) return;
    problem->n_moves = n_moves;
    hr_dual_record(state, done.n_steps, done.gain);
}

template <class Real, int SIZE> static hr_status launch(hr_job *job, const hr_wave &wave) {
    if constexpr (SIZE > HR_MIN_SET)
        if (wave.set_size < SIZE) return launch<Real, SIZE / 2>(job, wave);
    const auto kernel =
        wave.by_sign ? descend_kernel<Real, SIZE, true> : descend_kernel<Real, SIZE, false>;
    return hr_launch(job, "descend_kernel", kernel,
                     {dim3(wave.n_problems), dim3(SIZE / OWN), sizeof(shared_set<Real, SIZE>)},
                     wave);
}

hr_status hr_round_descend(hr_job *job, const hr_wave &wave) {
    return wave.wide ? launch<double, HR_MAX_WIDE_SET>(job, wave)
                     : launch<float, HR_MAX_SET>(job, wave);
}
