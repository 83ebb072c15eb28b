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
    hr_effort effort;
    hr_points *points;    /* For each source. */
    hr_problem *problems; /* Those of one wave, on their way to the device. */
};

/* Depends on the batch alone, so that waves do not change the result. */
static int choose_set_size(const hr_dual_batch *batch) {
    int64_t largest = 0;
    for (int64_t p = 0; p < batch->n_problems; p++) largest = hr_max(largest, batch->problems[p].n);
    /* Large sets need fewer rounds, until there are so many that their matrices fill the time. */
    const int limit = batch->n_problems > 128 ? HR_MAX_SET / 2 : HR_MAX_SET;
    int size = HR_MIN_SET;
    while (size < limit && size < largest) size *= 2;
    return size;
}

/* Steps taken on stale gradients are worth less, so rounds are kept short unless the update that
 * ends each one costs more than the steps. */
static hr_effort choose_effort(const hr_dual_batch *batch, int set_size) {
    const int64_t products_per_move =
        hr_product(batch->n_variables, batch->sources->matrix->n_cols);
    return products_per_move > 100000000 ? hr_effort{0.1F, 4 * set_size}
                                         : hr_effort{0.3F, set_size};
}

static hr_status prepare_sources(const solver &self) {
    const hr_svm_source *sources = self.batch->sources;
    for (int64_t s = 0; s < self.batch->n_sources; s++) {
        int64_t same = 0;
        while (sources[same].matrix != sources[s].matrix || sources[same].shift != sources[s].shift)
            same++;
        if (same < s) self.points[s] = self.points[same];
        else
            HR_CHECK(hr_points_new(self.job, sources[s].matrix, 0, sources[s].matrix->n_rows,
                                   &sources[s], &self.points[s]));
    }
    return HR_OK;
}

/* The device bytes that open_wave() takes for a problem of `n` variables. */
static int64_t problem_bytes(int64_t n, int64_t set_size) {
    const int64_t per_variable = sizeof(int32_t) + 3 * sizeof(double) + 1;
    const int64_t per_member = sizeof(hr_member) + 1 + sizeof(hr_move) + set_size * sizeof(float);
    return sizeof(hr_problem) + sizeof(hr_dual_state) + n * per_variable + set_size * per_member;
}

/* Problems [first, last) of the batch, and their variables. */
struct extent {
    int64_t first, last;
    int64_t first_variable, n_variables;
};

static extent next_wave(const solver &self, int64_t first, int64_t budget) {
    const hr_dual_batch *batch = self.batch;
    extent wave = {first, first, batch->problems[first].first, 0};
    while (wave.last < hr_min(batch->n_problems, first + HR_MAX_WATCHED)) {
        const hr_dual_problem &problem = batch->problems[wave.last];
        budget -= problem_bytes(problem.n, self.set_size);
        if (budget < 0 && wave.last > first) break;
        wave.last++;
        wave.n_variables = problem.first + problem.n - wave.first_variable;
    }
    return wave;
}

static hr_status open_wave(const solver &self, const extent &part, hr_wave *wave) {
    hr_job *job = self.job;
    const hr_dual_batch *batch = self.batch;
    *wave = {};
    wave->n_problems = (int)(part.last - part.first);
    wave->set_size = self.set_size;
    wave->effort = self.effort;
    wave->fractions = job->gpu->watched;
    for (int p = 0; p < wave->n_problems; p++) {
        const hr_dual_problem &given = batch->problems[part.first + p];
        const hr_points &points = self.points[given.source];
        self.problems[p] = {points,
                            batch->sources[given.source].kernel,
                            given.first - part.first_variable,
                            (int32_t)given.n,
                            0,
                            0,
                            0.0};
        wave->largest = (int)hr_max(wave->largest, given.n);
        wave->split |= points.split;
        wave->fractions[p] = 0.0F;
    }
    HR_CHECK(hr_upload(job, &wave->problems, self.problems, wave->n_problems));
    HR_CHECK(hr_upload(job, &wave->states, batch->states + part.first, wave->n_problems));

    const int64_t v = part.first_variable;
    HR_CHECK(hr_upload(job, &wave->row, batch->row + v, part.n_variables));
    HR_CHECK(hr_upload(job, &wave->bound, batch->bound + v, part.n_variables));
    HR_CHECK(hr_upload(job, &wave->beta, batch->beta + v, part.n_variables));
    HR_CHECK(hr_upload(job, &wave->f, batch->f + v, part.n_variables));
    HR_CHECK(hr_job_alloc(job, &wave->marks, part.n_variables));

    const int64_t n_members = (int64_t)wave->n_problems * wave->set_size;
    HR_CHECK(hr_job_alloc(job, &wave->members, n_members));
    HR_CHECK(hr_job_alloc(job, &wave->ages, n_members));
    HR_CHECK(hr_job_alloc(job, &wave->moves, n_members));
    return hr_job_alloc(job, &wave->gram, n_members * wave->set_size);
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

/* The host stays a round ahead, so the GPU never waits for it; a round too many does nothing. */
static hr_status run_rounds(const solver &self, const extent &part, const hr_wave &wave) {
    hr_job *job = self.job;
    const cudaEvent_t *events = job->gpu->events;
    HR_CHECK(hr_round_select(job, wave));
    for (int64_t round = 0;; round++) {
        HR_CHECK(hr_round_gram(job, wave));
        HR_CHECK(hr_round_descend(job, wave));
        HR_CHECK(hr_round_update(job, wave));
        HR_CHECK(hr_round_select(job, wave));
        HR_CUDA(job, cudaEventRecord(events[round % 2], job->stream));
        if (round > 0) HR_CUDA(job, cudaEventSynchronize(events[(round - 1) % 2]));
        if (watch(self, part, wave) || job->host->now() > self.batch->deadline) return HR_OK;
        HR_CHECK(job->host->poll(job->ctx));
    }
}

static hr_status solve_wave(const solver &self, const extent &part) {
    hr_job *job = self.job;
    hr_dual_batch *batch = self.batch;
    const hr_block *mark = job->top;
    hr_wave wave;
    HR_CHECK(open_wave(self, part, &wave));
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
    HR_CHECK(job->host->alloc(job->ctx, batch->n_sources, sizeof(hr_points), false, &self->points));
    HR_CHECK(job->host->alloc(job->ctx, hr_min(batch->n_problems, HR_MAX_WATCHED),
                              sizeof(hr_problem), false, &self->problems));
    HR_CHECK(prepare_sources(*self));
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
        const int set_size = choose_set_size(batch);
        solver self = {job, batch, set_size, choose_effort(batch, set_size), nullptr, nullptr};
        const hr_status status = solve(&self);
        job->host->free(job->ctx, self.problems);
        job->host->free(job->ctx, self.points);
        return status;
    });
}
