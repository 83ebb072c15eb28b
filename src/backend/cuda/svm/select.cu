/* Choosing a problem's working set: some of the last one, the worst violators outside it, and the
 * neighbours of its moves. */
#include "backend/cuda/block.cuh"
#include "backend/cuda/svm/round.cuh"

enum { N_THREADS = HR_MAX_SET, NONE = -1, MAX_AGE = 255, KEY_BITS = 16 };

/* Of the threads with a key above 0, takes the `wanted` with the largest, earlier threads first
 * on a tie. Returns this thread's place among them, or NONE, and their count in `n_taken`. */
static __device__ int take_top(unsigned key, int wanted, int *n_taken) {
    unsigned cut = 0; /* The largest key that at least `wanted` threads reach. */
    for (unsigned bit = 1U << (KEY_BITS - 1); bit > 0; bit /= 2)
        if (__syncthreads_count(key >= (cut | bit)) >= wanted) cut |= bit;
    const hr_rank above = hr_block_rank(key > cut);
    const hr_rank level = hr_block_rank(key == cut && key > 0);
    *n_taken = min(wanted, above.total + level.total);
    const int place = key > cut ? above.before : above.total + level.before;
    return key >= cut && key > 0 && place < wanted ? place : NONE;
}

/* One end of the gap, as a thread sees it in its own variables. Smaller values violate more. */
struct side {
    double extreme = INFINITY;
    double best = INFINITY; /* Among those that are not kept anyway. */
    int variable = NONE;

    __device__ void meet(double value, int index, bool kept) {
        if (value < extreme) extreme = value;
        if (!kept && value < best) best = value, variable = index;
    }

    /* Makes `extreme` that of the whole block. */
    __device__ void settle() {
        extreme = hr_block_reduce(extreme, (double)INFINITY,
                                  [](double a, double b) { return a < b ? a : b; });
    }

    /* The top bits of the distance from the extreme, which are finest where it matters most. */
    __device__ unsigned key() const {
        if (variable == NONE) return 0;
        return 0xffffU - (__float_as_uint((float)(best - extreme)) >> 15 & 0xffffU);
    }
};

/* The variable of a thread that would take the longest step one way with its nearest move. */
struct neighbour {
    float length = 0.0F;
    int variable = NONE;

    __device__ void meet(float own_length, int index) {
        if (own_length > length) length = own_length, variable = index;
    }

    __device__ unsigned key() const { return variable == NONE ? 0 : __float_as_uint(length) >> 15; }
};

struct working_set {
    const hr_problem &problem;
    const int32_t *row;
    hr_member *members;
    uint8_t *ages;
    int n;

    /* Appends up to `wanted` of the threads' variables, by key. Returns whether this one's was. */
    __device__ bool admit(int variable, int age, unsigned key, int wanted) {
        if (!__syncthreads_or(key > 0)) return false;
        int n_taken = 0;
        const int place = take_top(key, wanted, &n_taken);
        if (place != NONE) {
            members[n + place] = {problem.norm_of(row[variable]), row[variable], variable};
            ages[n + place] = (uint8_t)age;
        }
        n += n_taken;
        return place != NONE;
    }
};

/* What a thread finds among its variables t, t + 1024, ... of one sign, or of both. */
struct findings {
    side rising, falling;
    neighbour up, down;
    int n_settled = 0;
    bool finite = true;

    __device__ findings(const hr_wave &wave, const hr_problem &problem, int sign, float last_gap) {
        const double *f = wave.f + problem.first;
        const uint8_t *marks = wave.marks + problem.first;
        const float *nearness = wave.nearness + problem.first;
        const double centre = problem.centre[sign != 0];
        const int sign_mask = wave.by_sign ? HR_NEGATIVE : 0;
#pragma unroll 8
        for (unsigned v = threadIdx.x; v < (unsigned)problem.n; v += N_THREADS) {
            const double value = f[v];
            const bool has_sign = (marks[v] & sign_mask) == sign;
            const int mark = has_sign ? marks[v] : 0;
            const bool kept = mark & HR_KEPT;
            const float above = (float)(value - centre);
            const float length = (kept ? 0.0F : above) * nearness[v];
            finite &= isfinite(value);
            n_settled += has_sign & hr_is_settled(mark, above, last_gap);
            if (mark & HR_CAN_RISE) rising.meet(value, (int)v, kept), up.meet(-length, (int)v);
            if (mark & HR_CAN_FALL) falling.meet(-value, (int)v, kept), down.meet(length, (int)v);
        }
        rising.settle();
        falling.settle();
    }

    /* Fills the set up to `full`. A thread puts forward one variable of each kind, which is close
     * to the true top without a sort. */
    __device__ void fill(working_set &set, int full, bool by_nearness) const {
        int taken[4] = {NONE, NONE, NONE, NONE};
        const auto offer = [&](int turn, int variable, unsigned key, int wanted) {
            const bool is_in = variable == taken[0] || variable == taken[1] || variable == taken[2];
            if (set.admit(variable, 0, is_in ? 0 : key, wanted)) taken[turn] = variable;
        };
        if (by_nearness) {
            const int n_each_way = (full - set.n) * 7 / 16;
            offer(0, up.variable, up.key(), n_each_way);
            offer(1, down.variable, down.key(), n_each_way);
        }
        offer(2, rising.variable, rising.key(), (full - set.n) / 2);
        offer(3, falling.variable, falling.key(), full - set.n);
    }
};

/* Free variables stay, the newest first, since they will have to move again. If there is room, so
 * do those that have had only one round. Thread t owns member t, and returns it if it stays. */
static __device__ int keep_members(const hr_wave &wave, const uint8_t *marks, working_set &set) {
    const int t = threadIdx.x;
    const int n = set.problem.n;
    int old = NONE;
    int age = 0;
    unsigned claim = 0;
    if (n <= wave.set_size) {
        if (t < n) old = t, claim = 1;
    } else if (t < set.problem.n_members) {
        old = set.members[t].variable;
        age = min(set.ages[t] + 1, MAX_AGE);
        const bool is_free = (marks[old] & HR_CAN_RISE) && (marks[old] & HR_CAN_FALL);
        claim = is_free ? MAX_AGE + 2 - age : age == 1;
    }
    return set.admit(old, age, claim, n <= wave.set_size ? n : wave.set_size / 2) ? old : NONE;
}

/* A shrunk problem is not judged to have ended. Left without members, it is mended first. One that
 * stalled may have lacked what was set aside, so it then starts afresh and shrinks no more. */
static __device__ void judge(const hr_wave &wave, hr_problem &problem, double gap, int n_members) {
    hr_dual_state judged = wave.states[blockIdx.x];
    const hr_dual_stop stop = hr_dual_judge(&judged, gap);
    const bool ends = stop != HR_DUAL_RUNNING || wave.is_closing;
    problem.n_members = ends ? 0 : n_members;
    problem.n_moves = 0;
    if (ends && problem.n < problem.n_whole && stop != HR_DUAL_NOT_FINITE) {
        problem.stays_whole = stop == HR_DUAL_STALLED;
        if (problem.stays_whole) wave.states[blockIdx.x].idle_rounds = 0;
        return;
    }
    problem.has_ended = ends;
    wave.states[blockIdx.x] = judged;
    wave.fractions[blockIdx.x] = ends ? HR_ENDED : (float)hr_dual_fraction(&judged);
}

/* A block owns a problem. Bound by what one multiprocessor can scan, at 13 bytes a variable. */
static __global__ void __launch_bounds__(N_THREADS, 1) select_kernel(hr_wave wave) {
    hr_problem &problem = wave.problems[blockIdx.x];
    if (problem.has_ended || problem.is_mending) return;
    const hr_dual_state &state = wave.states[blockIdx.x];
    const bool is_first = state.n_rounds == 0;
    const int t = threadIdx.x;
    uint8_t *marks = wave.marks + problem.first;
    const int64_t first_member = (int64_t)blockIdx.x * wave.set_size;
    working_set set = {problem, wave.row + problem.first, wave.members + first_member,
                       wave.ages + first_member, 0};

    if (is_first)
        for (int64_t v = problem.first + t; v < problem.first + problem.n; v += N_THREADS)
            wave.marks[v] = hr_marks_of(wave.beta[v], wave.bound[v]);
    const int kept = keep_members(wave, marks, set);
    if (kept != NONE) marks[kept] |= HR_KEPT;
    __syncthreads();

    double gap = -INFINITY;
    bool finite = true;
    int n_settled = 0;
    const int last_sign = wave.by_sign ? HR_NEGATIVE : 0;
    for (int sign = 0; sign <= last_sign; sign += HR_NEGATIVE) {
        const findings found(wave, problem, sign, (float)state.gap);
        finite &= found.finite;
        n_settled += found.n_settled;
        gap = fmax(gap, -found.falling.extreme - found.rising.extreme);
        const double centre = 0.5 * (found.rising.extreme - found.falling.extreme);
        if (t == 0) problem.centre[sign != 0] = isfinite(centre) ? centre : 0.0;
        found.fill(set, sign < last_sign ? (set.n + wave.set_size) / 2 : wave.set_size,
                   hr_has_nearness(problem.kernel) && !is_first && problem.n > wave.set_size);
    }
    if (wave.shrinks) n_settled = hr_block_reduce(n_settled, 0, [](int a, int b) { return a + b; });
    finite = __syncthreads_and(finite);
    if (kept != NONE) marks[kept] &= ~HR_KEPT;
    if (t >= set.n && t < wave.set_size) set.members[t] = {};
    if (t != 0) return;
    problem.n_settled = is_first || problem.stays_whole ? 0 : n_settled;
    judge(wave, problem, finite ? gap : NAN, set.n);
}

hr_status hr_round_select(hr_job *job, const hr_wave &wave) {
    return hr_launch(job, "select_kernel", select_kernel, {dim3(wave.n_problems), N_THREADS}, wave);
}
