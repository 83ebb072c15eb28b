/* Choosing a problem's working set: some of the last one, and the worst violators outside it. */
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

struct working_set {
    const hr_problem &problem;
    const int32_t *row;
    hr_member *members;
    uint8_t *ages;
    int n;

    /* Appends up to `wanted` of the threads' variables, by key. Returns whether this one's was. */
    __device__ bool admit(int variable, int age, unsigned key, int wanted) {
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

/* A block owns a problem. Thread t owns member t of the old set, and variables t, t + 1024, ...,
 * of which it puts forward one for each side: close to the true top, without a sort.
 * Bound by one multiprocessor's bandwidth, at 9 bytes a variable. */
static __global__ void __launch_bounds__(N_THREADS, 1) select_kernel(hr_wave wave) {
    hr_dual_state *state = &wave.states[blockIdx.x];
    if (state->stop != HR_DUAL_RUNNING) return;
    hr_problem *problem = &wave.problems[blockIdx.x];
    const int t = threadIdx.x;
    const int n = problem->n;
    const double *f = wave.f + problem->first;
    uint8_t *marks = wave.marks + problem->first;
    const int64_t first_member = (int64_t)blockIdx.x * wave.set_size;
    working_set set = {*problem, wave.row + problem->first, wave.members + first_member,
                       wave.ages + first_member, 0};

    if (state->n_rounds == 0)
        for (int v = t; v < n; v += N_THREADS)
            marks[v] = hr_marks_of(wave.beta[problem->first + v], wave.bound[problem->first + v]);

    /* Free variables stay, the newest first, since they will have to move again. If there is room,
     * so do those that have had only one round. */
    int old = NONE;
    int age = 0;
    unsigned claim = 0;
    if (n <= wave.set_size) {
        if (t < n) old = t, claim = 1;
    } else if (t < problem->n_members) {
        old = set.members[t].variable;
        age = min(set.ages[t] + 1, MAX_AGE);
        const bool is_free = (marks[old] & HR_CAN_RISE) && (marks[old] & HR_CAN_FALL);
        claim = is_free ? MAX_AGE + 2 - age : age == 1;
    }
    const bool kept = set.admit(old, age, claim, n <= wave.set_size ? n : wave.set_size * 5 / 8);
    if (kept) marks[old] |= HR_KEPT;
    __syncthreads();

    double gap = -INFINITY;
    bool finite = true;
    const int sign_mask = wave.by_sign ? HR_NEGATIVE : 0;
    for (int sign = 0; sign <= sign_mask; sign += HR_NEGATIVE) {
        side rising;
        side falling;
#pragma unroll 8
        for (int64_t v = t; v < n; v += N_THREADS) {
            const double value = f[v];
            const int mark = (marks[v] & sign_mask) == sign ? marks[v] : 0;
            finite &= isfinite(value);
            if (mark & HR_CAN_RISE) rising.meet(value, (int)v, mark & HR_KEPT);
            if (mark & HR_CAN_FALL) falling.meet(-value, (int)v, mark & HR_KEPT);
        }
        rising.settle();
        falling.settle();
        gap = fmax(gap, -falling.extreme - rising.extreme);
        const double centre = 0.5 * (rising.extreme - falling.extreme);
        if (t == 0) problem->centre[sign != 0] = isfinite(centre) ? centre : 0.0;

        const int full = sign < sign_mask ? (set.n + wave.set_size) / 2 : wave.set_size;
        const bool risen = set.admit(rising.variable, 0, rising.key(), (full - set.n) / 2);
        if (risen && falling.variable == rising.variable) falling.variable = NONE;
        set.admit(falling.variable, 0, falling.key(), full - set.n);
    }
    finite = __syncthreads_and(finite);
    if (kept) marks[old] &= ~HR_KEPT;
    if (t >= set.n && t < wave.set_size) set.members[t] = {};

    if (t != 0) return;
    hr_dual_state judged = *state;
    const bool ended = hr_dual_judge(&judged, finite ? gap : NAN);
    *state = judged;
    problem->n_members = ended ? 0 : set.n;
    problem->n_moves = 0;
    wave.fractions[blockIdx.x] = ended ? HR_ENDED : (float)hr_dual_fraction(&judged);
}

hr_status hr_round_select(hr_job *job, const hr_wave &wave) {
    return hr_launch(job, "select_kernel", select_kernel, {dim3(wave.n_problems), N_THREADS}, wave);
}
