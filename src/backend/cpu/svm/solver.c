/* Decomposition for the problem of svm/dual.h. A round computes the kernel among a few hundred
 * variables, takes cheap steps inside that tile, and only then pays for the kernel between the
 * variables that moved and all the active ones. */
#include "backend/cpu/svm/solver.h"

#include "core/context.h"

enum {
    MAX_STEPS_PER_MEMBER = 32,
    SMALL_PROBLEM = 2048,
    LARGE_PROBLEM = 8192,
    /* Lines up to this long fit in a cache by the thousand. Every variable that ends up in the
     * solution needs its whole line at some time, so shrinking would only throw them away. */
    CACHED_LINE_LENGTH = 16384
};

/* One problem under way. */
typedef struct run {
    hr_solver *solver;
    hr_member *self;
    hr_dual_state *state;
    double deadline;
    int64_t set_size, set_limit;
    int64_t shrinks_above; /* A number of active variables. */
} run;

/* A larger set needs fewer moves, but its square must stay cheap beside their kernel values. Where
 * those are cached, a second move of a variable costs little anyway. In a small problem few
 * variables may move at all, and fewer from a warm start. */
hr_set_sizes hr_solver_set_sizes(const hr_rows *rows, int64_t n_variables, bool warm) {
    const int64_t all = hr_round_up(n_variables, HR_MAX_LANES);
    const int64_t half = HR_MAX_WORKING_SET / 2;
    const bool cached = hr_gram_wants_cache(rows) && n_variables <= CACHED_LINE_LENGTH;
    const int64_t limit = hr_min(all, cached ? half : HR_MAX_WORKING_SET);
    const int64_t usual = n_variables < LARGE_PROBLEM ? hr_min(limit, half) : limit;
    const int64_t first = warm && n_variables <= SMALL_PROBLEM ? hr_min(limit, half / 2) : usual;
    return (hr_set_sizes){first, limit, usual};
}

void hr_solver_carve(hr_solver *solver, hr_arena *arena, const hr_isa *isa, hr_gram_limits limits,
                     bool shrinking) {
    hr_gram_carve(&solver->gram, arena, isa, limits);
    hr_active_carve(&solver->active, arena, limits.n_variables, shrinking);
    hr_working_set_carve(&solver->set, arena, limits.n_variables);
    hr_square_carve(&solver->square, arena, limits.n_variables, limits.set_size);
    HR_CARVE(arena, solver->outsiders, limits.n_variables);
}

static bool tile_is_finite(const hr_subproblem *problem) {
    for (int64_t i = 0; i < problem->n; i++)
        for (int64_t j = 0; j < problem->n; j++)
            if (!isfinite(problem->tile[i * problem->stride + j])) return false;
    return true;
}

/* The gap at which a round's steps end. Going further is wasted while variables outside the set
 * are about to change the picture; with none outside, only a float's precision sets a limit. */
static hr_real round_tolerance(const run *job, double gap) {
    const bool whole = job->solver->set.n == job->solver->active.n;
    return (hr_real)fmax(0.9 * job->state->tol, (whole ? 1e-4 : 0.2) * gap);
}

/* The middle of the values of f that a side's steps will bring together. */
static double centre_of(const hr_active *active, int side) {
    const double gap = hr_active_gap(active, side);
    return isfinite(gap) ? active->steepest[side][HR_RISE] + gap / 2 : 0.0;
}

/* Takes steps among the working set, and leaves the variables' new values in `beta`. */
static void descend(const run *job, double gap, double *beta) {
    hr_solver *solver = job->solver;
    const hr_gram_variables set = {solver->square.variables, solver->square.n};
    const hr_point point = solver->active.point;
    const double centres[] = {centre_of(&solver->active, 0), centre_of(&solver->active, 1)};
    double bound[HR_MAX_WORKING_SET];
    hr_real f[HR_MAX_WORKING_SET];
    for (int64_t k = 0; k < set.n; k++) {
        bound[k] = point.bound[set.at[k]];
        f[k] = (hr_real)(point.f[set.at[k]] - centres[hr_side_of(point.by_sign, bound[k])]);
    }
    const int64_t steps_left = job->state->max_steps - job->state->n_steps;
    hr_subproblem problem = {.n = set.n,
                             .tile = solver->square.values,
                             .stride = solver->square.stride,
                             .bound = bound,
                             .by_sign = point.by_sign,
                             .f = f,
                             .tol = round_tolerance(job, gap),
                             .max_steps = hr_min(steps_left, MAX_STEPS_PER_MEMBER * job->set_size)};
    problem.beta = beta;
    const hr_descent descent = solver->gram.isa->smo->descend(&problem);
    hr_dual_record(job->state, descent.n_steps, descent.gain);
    /* An infinite curvature blocks every step, so it would never show in f. */
    if (descent.gain == 0.0 && !tile_is_finite(&problem)) job->state->stop = HR_DUAL_NOT_FINITE;
}

static hr_gram_variables list_outsiders(const hr_solver *solver) {
    int64_t n = 0;
    for (int64_t t = 0; t < solver->active.n; t++) {
        solver->outsiders[n] = solver->active.order[t];
        n += !solver->set.is_member[solver->active.order[t]];
    }
    return (hr_gram_variables){solver->outsiders, n};
}

/* Brings f up to date, after each member has moved by its `delta`. The square has the members' own
 * kernel values, but a line in the cache covers all active variables. */
static void update(const run *job, const double *delta) {
    hr_solver *solver = job->solver;
    const hr_square *square = &solver->square;
    int32_t moved[HR_MAX_WORKING_SET];
    double amounts[HR_MAX_WORKING_SET];
    hr_moves moves = {{moved, 0}, amounts};
    for (int64_t k = 0; k < square->n; k++) {
        moved[moves.variables.n] = square->variables[k];
        amounts[moves.variables.n] = delta[k];
        moves.variables.n += delta[k] != 0.0;
    }
    double *f = solver->active.point.f;
    const bool whole = square->n == solver->active.n;
    if (!whole && hr_gram_wants_cache(solver->gram.rows)) {
        hr_gram_update_cached(&solver->gram, job->self, moves, hr_active_variables(&solver->active),
                              f);
        return;
    }
    hr_square_update(square, solver->gram.isa, delta, f);
    if (!whole) hr_gram_update(&solver->gram, job->self, moves, list_outsiders(solver), f);
}

static void take_round(run *job, double gap) {
    hr_solver *solver = job->solver;
    const hr_square *square = &solver->square;
    hr_working_set_renew(&solver->set, &solver->active, job->set_size);
    hr_square_renew(&solver->square, &solver->set, &solver->gram, job->self);
    if (hr_team_stopped(job->self)) return;

    double *all = solver->active.point.beta;
    double beta[HR_MAX_WORKING_SET];
    double delta[HR_MAX_WORKING_SET];
    const int64_t n = square->n;
    for (int64_t k = 0; k < n; k++) beta[k] = all[square->variables[k]];
    descend(job, gap, beta);
    int64_t n_moved = 0;
    for (int64_t k = 0; k < n; k++) {
        delta[k] = beta[k] - all[square->variables[k]];
        n_moved += delta[k] != 0.0;
        all[square->variables[k]] = beta[k];
    }
    update(job, delta);
    /* A set in which most members move is too small for the variables that are still in play. */
    if (2 * n_moved > job->set_size) job->set_size = hr_min(2 * job->set_size, job->set_limit);
}

/* Turns f from the linear term into the gradient, as if the start had been reached from 0. */
static void add_start(const run *job) {
    hr_solver *solver = job->solver;
    const hr_point point = solver->active.point;
    int32_t moved[HR_MAX_WORKING_SET];
    double delta[HR_MAX_WORKING_SET];
    for (int32_t i = 0; i < point.n;) {
        int64_t n_moved = 0;
        for (; i < point.n && n_moved < job->set_size; i++) {
            moved[n_moved] = i;
            delta[n_moved] = point.beta[i];
            n_moved += point.beta[i] != 0.0;
        }
        if (n_moved == 0 || hr_team_stopped(job->self)) return;
        hr_gram_update_cached(&solver->gram, job->self, (hr_moves){{moved, n_moved}, delta},
                              hr_active_variables(&solver->active), point.f);
    }
}

static bool is_late(const run *job) {
    return job->state->n_rounds > 0 && hr_now() >= job->deadline;
}

/* Whether the variables set aside are due a look. Nothing may end without one. */
static bool must_restore(run *job, double gap, bool late) {
    if (job->solver->active.n_shrinkings == 0) return false;
    hr_dual_state trial = *job->state;
    if (hr_dual_judge(&trial, gap) == HR_DUAL_STALLED) {
        /* The others may yet lead on: they get a fresh count, and stay active from now on. */
        job->state->idle_rounds = 0;
        job->shrinks_above = INT64_MAX;
    }
    return late || trial.stop != HR_DUAL_RUNNING;
}

/* Surveys the problem, and returns whether it is to have another round. */
static bool goes_on(run *job, double *gap) {
    hr_solver *solver = job->solver;
    hr_active *active = &solver->active;
    const bool late = is_late(job);
    *gap = hr_active_survey(active, job->self);
    if (must_restore(job, *gap, late)) {
        hr_active_restore(active, &solver->gram, job->self);
        hr_gram_retarget(&solver->gram, active->n);
        *gap = hr_active_survey(active, job->self);
    }
    if (hr_team_stopped(job->self)) return false;
    if (hr_dual_judge(job->state, *gap) != HR_DUAL_RUNNING || late) return false;
    if (active->n > job->shrinks_above && hr_active_shrink(active))
        hr_gram_retarget(&solver->gram, active->n);
    return true;
}

static int64_t shrinking_floor(const hr_dual_batch *batch, const hr_rows *rows, int64_t set_size) {
    if (!batch->shrinking) return INT64_MAX;
    return hr_gram_wants_cache(rows) ? CACHED_LINE_LENGTH : set_size;
}

void hr_solver_run(hr_solver *solver, hr_member *self, const hr_dual_batch *batch, int64_t problem,
                   const hr_rows *rows, hr_panel_shape shape, double share) {
    const int64_t first = batch->problems[problem].first;
    const int64_t n = batch->problems[problem].n;
    const hr_kernel kernel = batch->sources[batch->problems[problem].source].kernel;
    hr_dual_state state = batch->states[problem];
    const hr_set_sizes sizes = hr_solver_set_sizes(rows, n, batch->warm);
    run job = {solver, self, &state, batch->deadline, sizes.first, sizes.limit, 0};
    job.shrinks_above = shrinking_floor(batch, rows, job.set_size);
    hr_gram_bind(&solver->gram, rows, shape, kernel, batch->row + first, sizes.n_packed);
    hr_gram_retarget(&solver->gram, n);
    hr_active_start(&solver->active, (hr_point){n, batch->bound + first, batch->beta + first,
                                                batch->f + first, batch->by_sign});
    hr_working_set_start(&solver->set, n);
    hr_square_start(&solver->square, n, job.set_limit);
    if (!batch->warm) add_start(&job);

    double gap = 0.0;
    double reported = 0.0;
    while (state.stop == HR_DUAL_RUNNING && goes_on(&job, &gap)) {
        const double fraction = hr_dual_fraction(&state);
        hr_team_advance(self, share * (fraction - reported));
        reported = fraction;
        take_round(&job, gap);
    }
    hr_team_advance(self, share * (1.0 - reported));
    if (state.stop == HR_DUAL_NOT_FINITE) hr_team_fail(self, HR_ERR_NUMERIC);
    batch->states[problem] = state;
}
