/* Solving a batch of dual problems: as many as fit make a wave, whose rounds the host queues. */
#include "backend/cuda/svm/round.cuh"
#include "backend/cuda/svm/svm.cuh"
#include "backend/cuda/transfer.cuh"

/* A wave of this many bytes already fills the GPU. */
static const int64_t WAVE_BYTES = INT64_C(1) << 30;

struct solver {
    hr_job *job;
    hr_dual_batch *batch;
    int set_size;
    hr_supply *supplies;  /* For each source. */
    hr_problem *problems; /* Those of one wave, on their way to the device. */
};

static int choose_set_size(const hr_dual_batch *batch) {
    /* Large sets need fewer rounds, until there are so many that their matrices fill the time. */
    int limit = batch->scale.n_problems > 128 ? HR_MAX_SET / 2 : HR_MAX_SET;
    if (batch->scale.n_problems > 1024 && batch->scale.largest <= 2 * HR_MAX_SET) limit /= 2;
    if (batch->sources->wide) limit = min(limit, HR_MAX_WIDE_SET);
    int size = HR_MIN_SET;
    while (size < limit && size < batch->scale.largest) size *= 2;
    return size;
}

/* Steps taken on stale gradients are worth less, so rounds are kept short unless the update that
 * ends each one costs more than the steps. Cost is counted in columns on the tensor cores. */
static hr_effort choose_effort(const solver &self) {
    const hr_rows &rows = self.supplies->rows;
    const int64_t n_cols = self.batch->sources->matrix->n_cols;
    const bool fetched =
        rows.precomputed || (self.batch->shelf && self.supplies->kind == HR_RESIDENT);
    const int64_t value_cost = fetched ? 64 : hr_rows_are_fused(rows) ? n_cols : 1024 + 8 * n_cols;
    return hr_product(self.batch->scale.n_variables, value_cost) > 100000000
               ? hr_effort{0.1F, 8 * self.set_size}
               : hr_effort{0.35F, 2 * self.set_size};
}

/* Only fused problems shrink, since the host launches the others' panels by their whole size. */
static bool may_shrink(const solver &self) {
    return self.batch->shrinking && self.batch->scale.largest > 4 * self.set_size;
}

/* The device bytes that open_wave() takes for a problem of `n` variables. */
static int64_t problem_bytes(const solver &self, int64_t n) {
    const int64_t reserved = may_shrink(self) ? 2 * sizeof(int32_t) + 4 * sizeof(double) : 0;
    const int64_t per_variable =
        sizeof(int32_t) + 3 * sizeof(double) + 1 + sizeof(float) + reserved;
    const int64_t per_member = sizeof(hr_member) + 1 + sizeof(hr_move) + sizeof(double) +
                               self.set_size * hr_real_bytes(self.batch->sources->wide);
    return sizeof(hr_problem) + sizeof(hr_dual_state) + n * per_variable +
           self.set_size * per_member;
}

/* Problems [first, last) of the batch, and their variables. */
struct extent {
    int64_t first, last;
    int64_t first_variable, n_variables;
};

static extent next_wave(const solver &self, int64_t first, int64_t budget) {
    const hr_dual_batch *batch = self.batch;
    const hr_supply_kind kind = self.supplies[batch->problems[first].source].kind;
    extent wave = {first, first, batch->problems[first].first, 0};
    while (wave.last < hr_min(batch->n_problems, first + HR_MAX_WATCHED)) {
        const hr_dual_problem &problem = batch->problems[wave.last];
        budget -= problem_bytes(self, problem.n);
        if ((budget < 0 && wave.last > first) || self.supplies[problem.source].kind != kind) break;
        wave.last++;
        wave.n_variables = problem.first + problem.n - wave.first_variable;
    }
    return wave;
}

static hr_status upload_problems(const solver &self, const extent &part, hr_wave *wave) {
    for (int p = 0; p < wave->n_problems; p++) {
        const hr_dual_problem &given = wave->given[p];
        const hr_supply &supply = self.supplies[given.source];
        hr_problem &problem = self.problems[p] = {};
        problem.kernel = self.batch->sources[given.source].kernel;
        problem.points = supply.rows.points;
        problem.products = supply.products;
        problem.norms = supply.rows.norms;
        problem.pitch = supply.pitch;
        problem.first = given.first - part.first_variable;
        problem.n = problem.n_whole = (int32_t)given.n;
        wave->largest = max(wave->largest, problem.n);
        wave->split |= problem.points.split;
        wave->fractions[p] = 0.0F;
    }
    HR_CHECK(hr_upload(self.job, &wave->problems, self.problems, wave->n_problems));
    return hr_upload(self.job, &wave->states, self.batch->states + part.first, wave->n_problems);
}

static hr_status open_reserve(hr_job *job, int64_t n_variables, hr_reserve *reserve) {
    HR_CHECK(hr_job_alloc(job, &reserve->row, n_variables));
    HR_CHECK(hr_job_alloc(job, &reserve->place, n_variables));
    HR_CHECK(hr_job_alloc(job, &reserve->bound, n_variables));
    HR_CHECK(hr_job_alloc(job, &reserve->f, n_variables));
    HR_CHECK(hr_job_alloc(job, &reserve->beta, n_variables));
    return hr_job_alloc(job, &reserve->latest_beta, n_variables);
}

static hr_status open_wave(const solver &self, const extent &part, hr_wave *wave) {
    hr_job *job = self.job;
    const hr_dual_batch *batch = self.batch;
    *wave = {};
    wave->n_problems = (int)(part.last - part.first);
    wave->given = batch->problems + part.first;
    wave->supplies = self.supplies;
    wave->kind = self.supplies[wave->given->source].kind;
    wave->wide = batch->sources->wide;
    wave->by_sign = batch->by_sign;
    wave->set_size = self.set_size;
    wave->effort = choose_effort(self);
    wave->fractions = job->gpu->watched;
    HR_CHECK(upload_problems(self, part, wave));

    const int64_t v = part.first_variable;
    HR_CHECK(hr_upload(job, &wave->row, batch->row + v, part.n_variables));
    HR_CHECK(hr_upload(job, &wave->bound, batch->bound + v, part.n_variables));
    HR_CHECK(hr_upload(job, &wave->f, batch->f + v, part.n_variables));
    HR_CHECK(hr_job_alloc_zero(job, &wave->beta, part.n_variables));
    HR_CHECK(hr_job_alloc(job, &wave->marks, part.n_variables));
    HR_CHECK(hr_job_alloc_zero(job, &wave->nearness, part.n_variables));
    wave->shrinks = wave->kind == HR_FUSED && may_shrink(self);
    if (wave->shrinks) HR_CHECK(open_reserve(job, part.n_variables, &wave->reserve));

    const int64_t n_members = (int64_t)wave->n_problems * wave->set_size;
    HR_CHECK(hr_job_alloc(job, &wave->members, n_members));
    HR_CHECK(hr_job_alloc(job, &wave->ages, n_members));
    HR_CHECK(hr_job_alloc(job, &wave->moves, n_members));
    HR_CHECK(hr_job_alloc(job, &wave->deltas, n_members));
    return hr_job_alloc_bytes(job, n_members * wave->set_size * hr_real_bytes(wave->wide),
                              &wave->gram);
}

static hr_status update(hr_job *job, const hr_wave &wave) {
    return wave.kind == HR_FUSED ? hr_fused_update(job, wave) : hr_stored_update(job, wave);
}

/* Takes beta from 0 to the given start, with f following unless it is there already. */
static hr_status move_to_start(const solver &self, const extent &part, const hr_wave &wave) {
    const double *start = self.batch->beta + part.first_variable;
    const int64_t n_bytes = part.n_variables * sizeof *start;
    if (self.batch->warm) return hr_upload_bytes(self.job, wave.beta, start, n_bytes);
    bool moved = false;
#pragma omp parallel for reduction(| : moved) num_threads(hr_stage_threads(self.job, n_bytes))
    for (int64_t v = 0; v < part.n_variables; v++) moved |= start[v] != 0.0;
    if (!moved) return HR_OK;

    HR_CHECK(hr_upload_bytes(self.job, wave.beta, start, n_bytes));
    for (int64_t first = 0; first < wave.largest; first += wave.set_size) {
        HR_CHECK(hr_round_list_start(self.job, wave, (int)first));
        HR_CHECK(update(self.job, wave));
        HR_CHECK(hr_job_pace(self.job));
    }
    return HR_OK;
}

/* Reports the progress that the kernels have posted, and returns whether all problems ended. */
static bool watch(const solver &self, const extent &part, const hr_wave &wave) {
    const volatile float *fractions = wave.fractions;
    bool all_ended = true;
    double done = (double)part.first;
    for (int p = 0; p < wave.n_problems; p++) {
        const float fraction = fractions[p];
        all_ended &= fraction == HR_ENDED;
        done += fminf(fraction, 1.0F);
    }
    self.job->host->set_progress(self.job->ctx, "training", done / (double)self.batch->n_problems);
    return all_ended;
}

/* The host stays a round ahead, so the GPU never waits for it; a round too many does nothing.
 * Past the deadline, rounds go on only to mend the problems that are shrunk. */
static hr_status run_rounds(const solver &self, const extent &part, hr_wave wave) {
    hr_job *job = self.job;
    HR_CHECK(hr_round_select(job, wave));
    do {
        HR_CHECK(wave.kind == HR_FUSED ? hr_fused_gram(job, wave) : hr_stored_gram(job, wave));
        HR_CHECK(hr_round_descend(job, wave));
        HR_CHECK(update(job, wave));
        wave.is_closing = job->host->now() >= self.batch->deadline;
        if (wave.shrinks) HR_CHECK(hr_round_shrink(job, wave));
        HR_CHECK(hr_round_select(job, wave));
        HR_CHECK(hr_job_pace(job));
    } while (!watch(self, part, wave));
    return HR_OK;
}

static hr_status solve_wave(const solver &self, const extent &part) {
    hr_job *job = self.job;
    hr_dual_batch *batch = self.batch;
    const hr_block *mark = job->top;
    hr_wave wave;
    HR_CHECK(open_wave(self, part, &wave));
    HR_CHECK(move_to_start(self, part, wave));
    HR_CHECK(run_rounds(self, part, wave));
    HR_CHECK(hr_download(job, batch->states + part.first, wave.states, wave.n_problems));
    HR_CHECK(hr_download(job, batch->beta + part.first_variable, wave.beta, part.n_variables));
    HR_CHECK(hr_download(job, batch->f + part.first_variable, wave.f, part.n_variables));
    hr_job_release(job, mark);
    for (int64_t p = part.first; p < part.last; p++)
        if (batch->states[p].stop == HR_DUAL_NOT_FINITE) return HR_ERR_NUMERIC;
    return HR_OK;
}

static hr_status solve(solver *self) {
    hr_job *job = self->job;
    const hr_dual_batch *batch = self->batch;
    HR_CHECK(
        job->host->alloc(job->ctx, batch->n_sources, sizeof(hr_supply), false, &self->supplies));
    HR_CHECK(job->host->alloc(job->ctx, hr_min(batch->n_problems, HR_MAX_WATCHED),
                              sizeof(hr_problem), false, &self->problems));
    HR_CHECK(hr_supplies_new(job, batch, self->supplies));
    int64_t budget = 0;
    HR_CHECK(hr_job_bytes_left(job, &budget));
    for (int64_t first = 0; first < batch->n_problems;) {
        const extent part = next_wave(*self, first, hr_min(budget, WAVE_BYTES));
        HR_CHECK(solve_wave(*self, part));
        first = part.last;
    }
    return HR_OK;
}

hr_status hr_cuda_svm_solve(const hr_worker *worker, hr_dual_batch *batch) {
    return hr_job_run(worker, [&](hr_job *job) {
        solver self = {job, batch, choose_set_size(batch), nullptr, nullptr};
        const hr_status status = solve(&self);
        job->host->free(job->ctx, self.problems);
        job->host->free(job->ctx, self.supplies);
        return status;
    });
}
