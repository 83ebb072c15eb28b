/* The trials of a search as batches. As many courses as fit make a term, which is one batch, solved
 * once for each rung. All terms of a cohort share one copy of the rows on one worker.
 *
 * A trial is delivered only if the solver's first stage settles it. Any other, with the rungs above
 * it, is left to be trained on its own, after all the easy ones. */
#include "core/context.h"
#include "core/memory.h"
#include "svm/cost.h"
#include "svm/course.h"

enum { MAX_COURSES = 4096 };

typedef struct search {
    hr_context *ctx;
    const hr_trials *trials;
    hr_campus campus;
    int64_t n_passed; /* Trials that have had their turn, for progress. */

    /* The running cohort. */
    hr_svm_solver solver;
    hr_shelf shelf;
    bool climbs;        /* Whether a ladder is one course, and not one for each rung. */
    double n_variables; /* Of all its trials, roughly. */
    bool has_bad_rows;  /* Those fail the trials that use them, each with its own message. */

    /* The running term. */
    hr_course *courses;
    int64_t n_courses;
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

/* ---- A term ---- */

static hr_status open_term(search *self) {
    hr_dual_batch *batch = &self->batch;
    hr_dual_scale *scale = &self->solver.scale;
    *scale = (hr_dual_scale){0};
    for (const hr_course *c = self->courses; c < self->courses + self->n_courses; c++) {
        scale->n_problems += c->group.batch.n_problems;
        scale->n_variables += c->group.batch.n_variables;
        scale->largest = hr_max(scale->largest, hr_group_scale(&c->form).largest);
    }
    HR_CHECK(hr_batch_new(self->ctx, scale->n_problems, scale->n_variables, batch));
    for (hr_course *c = self->courses; c < self->courses + self->n_courses; c++) {
        if (c == self->courses || !are_equal(c->kernel, c[-1].kernel)) {
            self->sources[batch->n_sources] = *hr_encoding_source(self->solver.encoding);
            self->sources[batch->n_sources++].kernel = c->kernel;
        }
        hr_group_join(&c->group, batch->n_sources - 1, batch);
        hr_group_reset(self->ctx, &c->form, &c->group);
    }
    batch->sources = self->sources;
    batch->shelf = &self->shelf;
    self->solver.form = &self->courses->form;
    self->shelf.n_batches = self->n_variables / (double)scale->n_variables;
    return HR_OK;
}

static hr_status deliver(search *self, const hr_course *course, double seconds) {
    const hr_trials *trials = self->trials;
    const double started = hr_now();
    const double progress = progress_at(self, self->n_passed);
    const hr_phase outer = hr_phase_begin(self->ctx, progress, progress, INFINITY);
    hr_trial trial = {.candidate = self->campus.syllabus.candidates[course->rungs.first],
                      .split = course->split,
                      .converged = true};
    hr_status status = hr_course_answer(&self->solver, &self->shelf, &self->campus, course, &trial);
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
    for (hr_course *c = self->courses; c < self->courses + self->n_courses; c++) {
        if (hr_course_is_over(c)) continue;
        const hr_dual_batch *own = &c->group.batch;
        bool is_solved = false;
        if (status == HR_OK)
            HR_CHECK(hr_svm_solver_vouch(&self->solver, &c->form, c->kernel, own, &is_solved));
        if (is_solved) HR_CHECK(deliver(self, c, step_seconds * (double)count_steps(own)));
        else c->rungs.last = c->rungs.first + 1;
        hr_course_climb(self->ctx, &self->campus, c);
    }
    return status == HR_ERR_NUMERIC ? HR_OK : status;
}

static int64_t count_running(const search *self) {
    int64_t n = 0;
    for (int64_t i = 0; i < self->n_courses; i++) n += !hr_course_is_over(&self->courses[i]);
    return n;
}

static void close_term(search *self) {
    if (!shelf_serves_any_kernel(self)) clear_shelf(self);
    hr_batch_clear(self->ctx, &self->batch);
    while (self->n_courses > 0) hr_course_clear(self->ctx, &self->courses[--self->n_courses]);
}

static hr_status run_term(search *self) {
    hr_status status = HR_OK;
    if (self->n_courses > 0 && !is_late(self)) HR_TRY(open_term(self));
    while (count_running(self) > 0 && !is_late(self)) HR_TRY(solve_rung(self, count_running(self)));
done:
    close_term(self);
    return status;
}

/* ---- A cohort ---- */

/* The first course stands for them all in the choice of a worker, and of whether to climb. */
static hr_status start_solver(search *self, hr_span cohort, hr_course *first) {
    const hr_syllabus *syllabus = &self->campus.syllabus;
    const hr_options *options = hr_syllabus_at(syllabus, cohort.first);
    hr_svm_solver *solver = &self->solver;
    *solver = (hr_svm_solver){.options = options,
                              .matrix = &self->campus.rows->matrix,
                              .request = hr_svm_first_request(options, first->kernel)};
    int64_t n_ladders = 0;
    for (int64_t at = cohort.first; at < cohort.last; at = hr_ladder_end(syllabus, at)) n_ladders++;
    const double per_candidate =
        (double)self->trials->n_splits * (double)first->group.batch.n_variables;
    const double n_trials = (double)((cohort.last - cohort.first) * self->trials->n_splits);
    const hr_cost cost =
        hr_svm_solve_cost(solver->matrix, &solver->request, &first->group, n_trials,
                          (double)(cohort.last - cohort.first) / (double)n_ladders);
    HR_CHECK(hr_worker_choose(self->ctx, solver->matrix->gpu, cost, &solver->worker));
    self->n_variables = (double)(cohort.last - cohort.first) * per_candidate;
    self->climbs =
        (double)n_ladders * per_candidate >= (double)solver->worker.backend->svm->busy_variables;
    const hr_status status = hr_svm_solver_start(solver);
    self->has_bad_rows = status == HR_ERR_NUMERIC;
    return status;
}

/* Where a shelf holds one kernel's values, a term has no more kernels than the threads need. */
static bool has_room(const search *self, const hr_course *course) {
    int64_t n_problems = 0;
    int64_t n_variables = course->group.batch.n_variables;
    for (const hr_course *c = self->courses; c < self->courses + self->n_courses; c++) {
        n_problems += c->group.batch.n_problems;
        n_variables += c->group.batch.n_variables;
    }
    if (self->n_courses == MAX_COURSES || n_variables > hr_group_limit(self->ctx)) return false;
    return shelf_serves_any_kernel(self) || n_problems < hr_threads(self->ctx) ||
           are_equal(course->kernel, self->courses[self->n_courses - 1].kernel);
}

/* Adds a course to the term, after running that if it is full. */
static hr_status enrol(search *self, hr_span cohort, hr_course course) {
    hr_status status = HR_OK;
    HR_TRY(hr_course_open(self->ctx, &self->campus, &course));
    if (hr_course_is_over(&course)) goto done;
    if (!self->solver.encoding) HR_TRY(start_solver(self, cohort, &course));
    if (hr_svm_first_request(self->solver.options, course.kernel).wide != self->solver.request.wide)
        goto done;
    if (!self->climbs) course.rungs.last = course.rungs.first + 1;
    if (!has_room(self, &course)) HR_TRY(run_term(self));
    self->courses[self->n_courses++] = course;
    return HR_OK;
done:
    hr_course_clear(self->ctx, &course);
    return status;
}

static hr_status run_cohort(search *self, hr_span cohort) {
    hr_status status = HR_OK;
    self->has_bad_rows = false;
    for (hr_span rungs = {0, cohort.first}; rungs.last < cohort.last;) {
        rungs = (hr_span){rungs.last, hr_ladder_end(&self->campus.syllabus, rungs.last)};
        for (int64_t split = 0; split < self->trials->n_splits && !is_late(self); split++)
            HR_TRY(enrol(self, cohort, (hr_course){.rungs = rungs, .split = split}));
        if (!self->climbs) rungs.last = rungs.first + 1;
    }
    if (self->n_courses > 0) status = run_term(self);
done:
    if (self->n_courses > 0) close_term(self);
    clear_shelf(self);
    hr_svm_solver_stop(self->ctx, &self->solver);
    return self->has_bad_rows ? HR_OK : status;
}

hr_status hr_svm_run_trials(hr_context *ctx, const hr_training *training, const hr_trials *trials) {
    if (training->data->matrix.n_rows > INT32_MAX) return HR_OK;
    hr_status status = HR_OK;
    search self = {.ctx = ctx, .trials = trials};
    HR_TRY(hr_campus_new(ctx, training, trials, &self.campus));
    HR_TRY(HR_ALLOC(ctx, &self.courses, MAX_COURSES));
    HR_TRY(HR_ALLOC(ctx, &self.sources, MAX_COURSES));
    for (hr_span cohort = {0, 0}; cohort.last < self.campus.syllabus.n_candidates;) {
        cohort = (hr_span){cohort.last, hr_cohort_end(&self.campus.syllabus, cohort.last)};
        HR_TRY(run_cohort(&self, cohort));
    }
done:
    hr_free(ctx, self.sources);
    hr_free(ctx, self.courses);
    hr_campus_clear(ctx, &self.campus);
    return status;
}
