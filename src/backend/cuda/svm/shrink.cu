/* Shrinking: a problem's settled variables are set aside, so that rounds cost only what is left.
 *
 * The others close ranks, and the problem's `n` falls. The reserve keeps the variables as they were
 * when it was last whole. To be mended, the problem gets those back, and spends a round on each
 * `set_size` of the betas that have changed since: they are its moves, and it has no members.
 * A problem is mended before it may end, and whenever its steps have outweighed the cost of that.
 * All of this goes by the problem's own state, so its wave leaves no trace in the result. */
#include "backend/cuda/svm/round.cuh"
#include "backend/cuda/warp.cuh"

enum {
    N_THREADS = HR_MAX_SET,
    STEPS_PER_MENDING = 8, /* For each variable that is left. */
    SETTLED_PARTS = 4      /* A problem shrinks once it can lose one in so many. */
};

/* The variables of one problem, for the block that owns it. */
struct variables {
    const hr_wave &wave;
    hr_problem &problem;
    const int64_t first;

    __device__ void put_in_reserve() const {
        const hr_reserve &reserve = wave.reserve;
        for (int64_t v = first + hr_thread(); v < first + problem.n; v += N_THREADS) {
            reserve.row[v] = wave.row[v];
            reserve.bound[v] = wave.bound[v];
            reserve.f[v] = wave.f[v];
            reserve.beta[v] = wave.beta[v];
            reserve.place[v] = (int32_t)(v - first);
        }
    }

    /* Returns how many are left. A variable only moves down, after all near it have been read. */
    __device__ int close_ranks(float gap) const {
        int n_left = 0;
        for (int64_t start = first; start < first + problem.n; start += N_THREADS) {
            const bool exists = start + hr_thread() < first + problem.n;
            const int64_t v = exists ? start + hr_thread() : start;
            const int32_t row = wave.row[v], place = wave.reserve.place[v];
            const double bound = wave.bound[v], beta = wave.beta[v], f = wave.f[v];
            const float nearness = wave.nearness[v];
            const uint8_t marks = wave.marks[v];
            const double centre = problem.centre[wave.by_sign && bound < 0.0];
            const bool stays = exists && !hr_is_settled(marks, (float)(f - centre), gap);
            if (exists && !stays) wave.reserve.latest_beta[first + place] = beta;
            const hr_rank rank = hr_block_rank(stays);
            const int64_t to = first + n_left + rank.before;
            n_left += rank.total;
            if (!stays) continue;
            wave.row[to] = row, wave.reserve.place[to] = place;
            wave.bound[to] = bound, wave.beta[to] = beta, wave.f[to] = f;
            wave.nearness[to] = nearness;
            wave.marks[to] = marks;
        }
        return n_left;
    }

    /* Returns how many betas have changed. The reserve's places then list them. */
    __device__ int take_from_reserve() const {
        const hr_reserve &reserve = wave.reserve;
        for (int64_t v = first + hr_thread(); v < first + problem.n; v += N_THREADS)
            reserve.latest_beta[first + reserve.place[v]] = wave.beta[v];
        __syncthreads();
        int n_changed = 0;
        for (int64_t start = first; start < first + problem.n_whole; start += N_THREADS) {
            const int64_t v = start + hr_thread();
            bool changed = false;
            if (v < first + problem.n_whole) {
                const double bound = reserve.bound[v], beta = reserve.latest_beta[v];
                const double f = reserve.f[v];
                const int32_t row = reserve.row[v];
                changed = beta != reserve.beta[v];
                wave.row[v] = row, wave.bound[v] = bound, wave.beta[v] = beta, wave.f[v] = f;
                wave.nearness[v] = 0.0F;
                wave.marks[v] = hr_marks_of(beta, bound);
            }
            const hr_rank rank = hr_block_rank(changed);
            if (changed) reserve.place[first + n_changed + rank.before] = (int32_t)(v - first);
            n_changed += rank.total;
        }
        return n_changed;
    }

    /* Makes moves of the next changes, and returns their number. */
    __device__ int list_changes() const {
        const int n_moves = min(wave.set_size, problem.n_changed - problem.n_listed);
        const int64_t move = (int64_t)blockIdx.x * wave.set_size + hr_thread();
        if (hr_thread() < n_moves) {
            const int64_t v = first + wave.reserve.place[first + problem.n_listed + hr_thread()];
            const int32_t row = wave.row[v];
            hr_list_move(wave, move, problem.norm_of(row), row,
                         wave.beta[v] - wave.reserve.beta[v]);
        } else if (hr_thread() < wave.set_size) {
            wave.moves[move] = {};
        }
        return n_moves;
    }
};

/* Lets one thread change the problem, once all have read it and before any reads it again. */
template <class Change> static __device__ void alone(Change change) {
    __syncthreads();
    if (hr_thread() == 0) change();
    __syncthreads();
}

/* A block owns a problem. Most rounds leave it nothing to do. */
static __global__ void __launch_bounds__(N_THREADS) shrink_kernel(hr_wave wave) {
    const hr_dual_state &state = wave.states[blockIdx.x];
    hr_problem &problem = wave.problems[blockIdx.x];
    if (problem.has_ended) return;
    const variables self = {wave, problem, problem.first};

    const bool is_whole = problem.n == problem.n_whole;
    const bool is_due =
        state.n_steps - problem.steps_when_whole > (int64_t)STEPS_PER_MENDING * problem.n;
    if (!is_whole && (problem.n_members == 0 || is_due)) {
        const int n_changed = self.take_from_reserve();
        alone([&] {
            problem.n = problem.n_whole;
            problem.is_mending = true;
            problem.n_changed = n_changed;
            problem.n_listed = problem.n_members = 0;
        });
    }
    if (problem.is_mending) {
        const int n_moves = self.list_changes();
        alone([&] {
            problem.n_moves = n_moves;
            problem.n_listed += n_moves;
            problem.is_mending = n_moves > 0;
        });
    } else if (problem.n_members > 0 && problem.n > 2 * wave.set_size &&
               problem.n_settled > problem.n / SETTLED_PARTS) {
        if (is_whole) self.put_in_reserve();
        const int n_left = self.close_ranks((float)state.gap);
        alone([&] {
            if (is_whole) problem.steps_when_whole = state.n_steps;
            problem.n = n_left;
            problem.n_members = 0;
        });
    }
}

hr_status hr_round_shrink(hr_job *job, const hr_wave &wave) {
    return hr_launch(job, "shrink_kernel", shrink_kernel, {dim3(wave.n_problems), N_THREADS}, wave);
}
