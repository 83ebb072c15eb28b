/* The trials of a search as batches. As many climbs as fit make a wave, which is one batch, solved
 * once for each rung. All waves of a cohort share one copy of the rows on one worker.
 *
 * A trial is delivered only if the solver's first stage settles it. Any other, with the rungs above
 * it, is left to be trained on its own, after all the easy ones. */
#include "core/context.h"
#include "core/memory.h"
#include "svm/climb.h"
#include "svm/cost.h"

enum { MAX_CLIMBS = 4096 };

typedef struct search {
    hr_context *ctx;
    const hr_trials *trials;
    hr_search_base base;
    int64_t n_passed; /* Trials that have had their turn, for progress. */

    /* The running cohort. */
    hr_svm_solver solver;
    hr_shelf shelf;
    bool has_ladders;   /* Whether a ladder is one climb, and not one for each rung. */
    double n_variables; /* Of all its trials, roughly. */
    bool has_bad_rows;  /* Those fail the trials that use them, each with its own message. */

    /* The running wave. */
    hr_climb *climbs;
    int64_t n_climbs;
    hr_svm_source *sources;
    hr_dual_batch batch;
} search;

static bool is_late(const search *self) { return hr_now() >= self->trials->deadline; }

static double progress_at(const search *self, int64_t n_passed) {
    return (double)n_passed / (double)(self->trials->n_candidates * self->trials->n_splits);
}

static bool shelf_serves_any_kernel(const search *self) {
    return self->solver.worker.backend->svm->predict_shelved != NULL;
}

static void clear_shelf(search *self) {
    if (self->shelf.contents) self->shelf.clear(&self->solver.worker, self->shelf.contents);
    self->shelf = (hr_shelf){0};
}

static bool are_equal(hr_kernel a, hr_kernel b) {
    return a.wide_gamma == b.wide_gamma && a.wide_coef0 == b.wide_coef0 && a.degree == b.degree;
}

/* ---- A wave ---- */

static hr_status open_wave(search *self) {
    hr_dual_batch *batch = &self->batch;
    hr_dual_scale *scale = &self->solver.scale;
    *scale = (hr_dual_scale){0};
    for (const hr_climb *c = self->climbs; c < self->climbs + self->n_climbs; c++) {
        scale->n_problems += c->group.batch.n_problems;
        scale->n_variables += c->group.batch.n_variables;
        scale->largest = hr_max(scale->largest, hr_group_scale(&c->form).largest);
    }
    HR_CHECK(hr_dual_batch_new(self->ctx, scale->n_problems, scale->n_variables, batch));
    for (hr_climb *c = self->climbs; c < self->climbs + self->n_climbs; c++) {
        if (c == self->climbs || !are_equal(c->kernel, c[-1].kernel)) {
            self->sources[batch->n_sources] = *hr_encoding_source(self->solver.encoding);
            self->sources[batch->n_sources++].kernel = c->kernel;
        }
        hr_group_join(&c->group, batch->n_sources - 1, batch);
        hr_group_reset(self->ctx, &c->form, &c->group);
    }
    batch->sources = self->sources;
    batch->shelf = &self->shelf;
    self->solver.form = &self->climbs->form;
    self->shelf.n_batches = self->n_variables / (double)scale->n_variables;
    return HR_OK;
}

static hr_status deliver(search *self, const hr_climb *climb, double seconds) {
    const hr_trials *trials = self->trials;
    const double started = hr_now();
    const double progress = progress_at(self, self->n_passed);
    const hr_phase outer = hr_phase_begin(self->ctx, progress, progress, INFINITY);
    hr_trial trial = {.candidate = self->base.schedule.candidates[climb->rungs.first],
                      .split = climb->split,
                      .converged = true};
    hr_status status = hr_climb_answer(&self->solver, &self->shelf, &self->base, climb, &trial);
    trial.seconds = seconds + (hr_now() - started);
    if (status == HR_OK) status = trials->deliver(trials->user, &trial);
    else if (hr_trial_is_impossible(status)) status = HR_OK;
    hr_trial_clear(self->ctx, &trial);
    hr_phase_end(self->ctx, outer);
    return status;
}

static int64_t count_steps(const hr_dual_batch *batch) {
    int64_t n_steps = 0;
    for (int64_t p = 0; p < batch->n_problems; p++) n_steps += 1 + batch->states[p].n_steps;
    return n_steps;
}

static hr_status solve_rung(search *self, int64_t n_running) {
    const double started = hr_now();
    hr_set_progress_part(self->ctx, progress_at(self, self->n_passed),
                         progress_at(self, self->n_passed + n_running));
    self->n_passed += n_running;
    const hr_status status = hr_svm_solver_try(&self->solver, &self->batch);
    const double step_seconds = (hr_now() - started) / (double)count_steps(&self->batch);
    self->batch.warm = true;
    for (hr_climb *c = self->climbs; c < self->climbs + self->n_climbs; c++) {
        if (hr_climb_is_over(c)) continue;
        const hr_dual_batch *own = &c->group.batch;
        bool is_solved = false;
        if (status == HR_OK)
            HR_CHECK(hr_svm_solver_vouch(&self->solver, &c->form, c->kernel, own, &is_solved));
        if (is_solved) HR_CHECK(deliver(self, c, step_seconds * (double)count_steps(own)));
        else c->rungs.last = c->rungs.first + 1;
        hr_climb_step_up(self->ctx, &self->base, c);
    }
    return status == HR_ERR_NUMERIC ? HR_OK : status;
}

static int64_t count_running(const search *self) {
    int64_t n = 0;
    for (int64_t i = 0; i < self->n_climbs; i++) n += !hr_climb_is_over(&self->climbs[i]);
    return n;
}

static void close_wave(search *self) {
    if (!shelf_serves_any_kernel(self)) clear_shelf(self);
    hr_dual_batch_clear(self->ctx, &self->batch);
    while (self->n_climbs > 0) hr_climb_clear(self->ctx, &self->climbs[--self->n_climbs]);
}

static hr_status run_wave(search *self) {
    hr_status status = HR_OK;
    if (self->n_climbs > 0 && !is_late(self)) HR_TRY(open_wave(self));
    while (count_running(self) > 0 && !is_late(self)) HR_TRY(solve_rung(self, count_running(self)));
done:
    close_wave(self);
    return status;
}

/* ---- A cohort ---- */

/* The first climb stands for them all in the choice of a worker, and of whether to use ladders. */
static hr_status start_solver(search *self, hr_span cohort, hr_climb *first) {
    const hr_schedule *schedule = &self->base.schedule;
    const hr_options *options = hr_schedule_at(schedule, cohort.first);
    hr_svm_solver *solver = &self->solver;
    *solver = (hr_svm_solver){.options = options,
                              .matrix = &self->base.rows->matrix,
                              .request = hr_svm_first_request(options, first->kernel)};
    int64_t n_ladders = 0;
    for (int64_t at = cohort.first; at < cohort.last; at = hr_ladder_end(schedule, at)) n_ladders++;
    const double per_candidate =
        (double)self->trials->n_splits * (double)first->group.batch.n_variables;
    const double n_trials = (double)((cohort.last - cohort.first) * self->trials->n_splits);
    const hr_cost cost =
        hr_svm_solve_cost(solver->matrix, &solver->request, &first->group, n_trials,
                          (double)(cohort.last - cohort.first) / (double)n_ladders);
    HR_CHECK(hr_worker_choose(self->ctx, solver->matrix->gpu, cost, &solver->worker));
    self->n_variables = (double)(cohort.last - cohort.first) * per_candidate;
    self->has_ladders =
        (double)n_ladders * per_candidate >= (double)solver->worker.backend->svm->busy_variables;
    const hr_status status = hr_svm_solver_start(solver);
    self->has_bad_rows = status == HR_ERR_NUMERIC;
    return status;
}

/* Where a shelf holds one kernel's values, a wave has no more kernels than the threads need. */
static bool has_room(const search *self, const hr_climb *climb) {
    int64_t n_problems = 0;
    int64_t n_variables = climb->group.batch.n_variables;
    for (const hr_climb *c = self->climbs; c < self->climbs + self->n_climbs; c++) {
        n_problems += c->group.batch.n_problems;
        n_variables += c->group.batch.n_variables;
    }
    if (self->n_climbs == MAX_CLIMBS || n_variables > hr_group_limit(self->ctx)) return false;
    return shelf_serves_any_kernel(self) || n_problems < hr_threads(self->ctx) ||
           are_equal(climb->kernel, self->climbs[self->n_climbs - 1].kernel);
}

/* Adds a climb to the wave, after running that if it is full. */
static hr_status add_climb(search *self, hr_span cohort, hr_climb climb) {
    hr_status status = HR_OK;
    HR_TRY(hr_climb_open(self->ctx, &self->base, &climb));
    if (hr_climb_is_over(&climb)) goto done;
    if (!self->solver.encoding) HR_TRY(start_solver(self, cohort, &climb));
    if (hr_svm_first_request(self->solver.options, climb.kernel).wide != self->solver.request.wide)
        goto done;
    if (!self->has_ladders) climb.rungs.last = climb.rungs.first + 1;
    if (!has_room(self, &climb)) HR_TRY(run_wave(self));
    self->climbs[self->n_climbs++] = climb;
    return HR_OK;
done:
    hr_climb_clear(self->ctx, &climb);
    return status;
}

static hr_status run_cohort(search *self, hr_span cohort) {
    hr_status status = HR_OK;
    self->has_bad_rows = false;
    for (hr_span rungs = {0, cohort.first}; rungs.last < cohort.last;) {
        rungs = (hr_span){rungs.last, hr_ladder_end(&self->base.schedule, rungs.last)};
        for (int64_t split = 0; split < self->trials->n_splits && !is_late(self); split++)
            HR_TRY(add_climb(self, cohort, (hr_climb){.rungs = rungs, .split = split}));
        if (!self->has_ladders) rungs.last = rungs.first + 1;
    }
    if (self->n_climbs > 0) status = run_wave(self);
done:
    if (self->n_climbs > 0) close_wave(self);
    clear_shelf(self);
    hr_svm_solver_stop(self->ctx, &self->solver);
    return self->has_bad_rows ? HR_OK : status;
}

hr_status hr_svm_run_trials(hr_context *ctx, const hr_training *training, const hr_trials *trials) {
    if (training->data->matrix.n_rows > INT32_MAX) return HR_OK;
    hr_status status = HR_OK;
    search self = {.ctx = ctx, .trials = trials};
    HR_TRY(hr_search_base_new(ctx, training, trials, &self.base));
    HR_TRY(HR_ALLOC(ctx, &self.climbs, MAX_CLIMBS));
    HR_TRY(HR_ALLOC(ctx, &self.sources, MAX_CLIMBS));
    for (hr_span cohort = {0, 0}; cohort.last < self.base.schedule.n_candidates;) {
        cohort = (hr_span){cohort.last, hr_cohort_end(&self.base.schedule, cohort.last)};
        HR_TRY(run_cohort(&self, cohort));
    }
done:
    hr_free(ctx, self.sources);
    hr_free(ctx, self.climbs);
    hr_search_base_clear(ctx, &self.base);
    return status;
}
