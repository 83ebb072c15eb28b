/* Prediction, a batch of rows at a time. Two batches are under way at once: while the main stream
 * works on one, the side stream takes out the results of the last and brings in the next. */
#include "backend/cuda/svm/sums.cuh"
#include "backend/cuda/svm/svm.cuh"
#include "backend/cuda/transfer.cuh"

enum { VOTE_THREADS = 128, MAX_BATCH_ROWS = 1 << 16, MIN_BATCH_ROWS = 128 };

/* Limits on a batch: its bytes, and its multiplications, so that an interrupt is soon seen. */
static const int64_t BATCH_BYTES = INT64_C(1) << 29;
static const int64_t BATCH_PRODUCTS = INT64_C(1) << 41;

/* A thread owns a row. Bound by memory. */
static __global__ void vote_kernel(hr_device_machine machine, hr_sums sums, hr_vote_output output,
                                   double *out, int *not_finite) {
    const int64_t row = (int64_t)blockIdx.x * VOTE_THREADS + threadIdx.x;
    if (row >= sums.n_rows) return;
    double *__restrict__ first = sums.at(0, 0, row);
    const double *__restrict__ second = sums.at(1, 0, row);
    for (int64_t s = 0; sums.n_copies > 1 && s < sums.n_sums; s++)
        first[s * sums.n_rows] += second[s * sums.n_rows];
    hr_ballot ballot = {};
    ballot.n_classes = machine.n_classes;
    ballot.intercept = machine.intercept;
    ballot.calibration = machine.calibration;
    ballot.order = machine.class_order;
    ballot.sums = first;
    ballot.stride = sums.n_rows;
    if (!hr_vote(&ballot, output, out + row * hr_vote_width(output, machine.n_classes)))
        *not_finite = 1;
}

/* What the vote of some rows leaves on the device. */
struct poll {
    double *results;
    int *not_finite;
};

static hr_status queue_vote(hr_job *job, const hr_device_machine &machine, const hr_rows &rows,
                            hr_list asked, hr_vote_output output, poll *cast) {
    hr_sums sums;
    HR_CHECK(hr_job_alloc(job, &cast->results, asked.n * hr_vote_width(output, machine.n_classes)));
    HR_CHECK(hr_job_alloc_zero(job, &cast->not_finite, 1));
    HR_CHECK(hr_sums_compute(job, machine, rows, asked, &sums));
    const hr_grid grid = {(unsigned)hr_ceil_div(asked.n, VOTE_THREADS), VOTE_THREADS};
    return hr_launch(job, "vote_kernel", vote_kernel, grid, machine, sums, output, cast->results,
                     cast->not_finite);
}

static hr_status check_vote(hr_job *job, const poll &cast) {
    int not_finite = 0;
    HR_CHECK(hr_download(job, &not_finite, cast.not_finite, 1));
    return not_finite ? HR_ERR_NUMERIC : HR_OK;
}

/* The rows of a batch, of which each takes `row_bytes` beside its sums. */
static int64_t choose_batch_rows(const hr_device_machine &machine, int64_t row_bytes,
                                 int64_t budget) {
    const int64_t row_products =
        machine.n_vectors * (machine.vectors.points.pitch + 8 * machine.n_classes);
    const int64_t n_fitting =
        hr_min(budget, BATCH_BYTES) / (row_bytes + hr_sums_row_bytes(machine));
    const int64_t n_quick = hr_max(MIN_BATCH_ROWS, BATCH_PRODUCTS / hr_max(1, row_products));
    return hr_max(1, hr_min(hr_min(n_fitting, n_quick), MAX_BATCH_ROWS));
}

struct predictor {
    const hr_svm_query *query;
    hr_device_machine machine;
    hr_sparse sparse; /* The query's. */
    int64_t width;
};

/* A batch has a stack of memory of its own, and moves between the streams. */
struct batch {
    hr_job job;
    cudaEvent_t voted;
    int64_t first, n_rows;
    poll cast;
};

static hr_status start(const predictor &self, batch *part) {
    hr_job *job = &part->job;
    const hr_svm_query *query = self.query;
    hr_rows rows;
    job->stream = job->gpu->side_stream;
    HR_CHECK(hr_rows_new(job,
                         {&self.machine.host->vectors, query->matrix, self.sparse, query->extra,
                          part->first, part->n_rows},
                         &rows));
    job->stream = job->gpu->stream;
    HR_CHECK(queue_vote(job, self.machine, rows, hr_list_range(0, rows.n_rows), query->output,
                        &part->cast));
    HR_CUDA(job, cudaEventRecord(part->voted, job->stream));
    return HR_OK;
}

static hr_status finish(const predictor &self, batch *part) {
    hr_job *job = &part->job;
    double *out = self.query->out + part->first * self.width;
    const int64_t n_results = part->n_rows * self.width;
    job->stream = job->gpu->side_stream;
    HR_CUDA(job, cudaStreamWaitEvent(job->stream, part->voted));
    if (self.query->matrix->gpu == HR_ON_HOST)
        HR_CHECK(hr_download(job, out, part->cast.results, n_results));
    else
        HR_CUDA(job, cudaMemcpyAsync(out, part->cast.results, n_results * sizeof *out,
                                     cudaMemcpyDefault, job->stream));
    HR_CHECK(check_vote(job, part->cast));
    hr_job_release(job, nullptr);
    return HR_OK;
}

static hr_status run_batches(const predictor &self, int64_t step, batch parts[2]) {
    const hr_job *job = &parts[0].job;
    const int64_t n_rows = self.query->matrix->n_rows;
    const int64_t n_batches = hr_ceil_div(n_rows, step);
    for (int64_t b = 0; b <= n_batches; b++) {
        batch *next = &parts[b % 2];
        next->first = b * step;
        next->n_rows = hr_min(step, n_rows - next->first);
        if (b < n_batches) HR_CHECK(start(self, next));
        if (b > 0) HR_CHECK(finish(self, &parts[(b - 1) % 2]));
        job->host->set_progress(job->ctx, "predicting", (double)b / (double)hr_max(1, n_batches));
        HR_CHECK(job->host->poll(job->ctx));
    }
    return HR_OK;
}

static hr_status predict(hr_job *job, const hr_svm_machine *machine, const hr_svm_query *query) {
    predictor self = {query, {}, {}, hr_vote_width(query->output, machine->n_classes)};
    int64_t budget = 0;
    HR_CHECK(hr_device_machine_new(job, machine, &self.machine));
    HR_CHECK(hr_sparse_upload(job, query->sparse, &self.sparse));
    HR_CHECK(hr_job_bytes_left(job, &budget));
    HR_CUDA(job, cudaStreamSynchronize(job->stream)); /* The side stream reads these too. */

    batch parts[2] = {};
    for (int i = 0; i < 2; i++) {
        parts[i].job = *job;
        parts[i].job.top = nullptr;
        parts[i].job.bytes_held += budget / 2; /* The other's half. */
        parts[i].voted = job->gpu->events[HR_EVENT_BATCH + i];
    }
    const int64_t row_bytes = hr_row_bytes(&machine->vectors) + self.width * sizeof(double);
    const int64_t room = budget / 2 - hr_points_scratch_bytes(job);
    const hr_status status =
        run_batches(self, choose_batch_rows(self.machine, row_bytes, room), parts);
    /* After a failure, either stream may still be using a batch. */
    const cudaError_t error = cudaStreamSynchronize(job->gpu->side_stream);
    for (batch &part : parts) {
        part.job.stream = job->stream;
        hr_job_release(&part.job, nullptr);
    }
    return status == HR_OK ? hr_job_check(job, error, "the copies that were queued") : status;
}

hr_status hr_cuda_svm_predict(const hr_worker *worker, const hr_svm_machine *machine,
                              const hr_svm_query *query) {
    return hr_job_run(worker, [&](hr_job *job) { return predict(job, machine, query); });
}

/* No rows come in, so one batch at a time keeps the GPU busy. */
static hr_status predict_shelved(hr_job *job, const hr_svm_machine *host,
                                 const hr_shelf_query *query) {
    const hr_supply &supply = hr_supply_from_shelf(job, query->shelf);
    const int64_t width = hr_vote_width(query->output, host->n_classes);
    hr_device_machine machine;
    const int32_t *rows = nullptr;
    int64_t budget = 0;
    HR_CHECK(hr_device_machine_within(job, host, supply, query->vectors, &machine));
    HR_CHECK(hr_upload(job, &rows, query->rows, query->n_rows));
    HR_CHECK(hr_job_bytes_left(job, &budget));
    const int64_t step = choose_batch_rows(machine, width * sizeof(double), budget);
    const hr_block *mark = job->top;
    for (int64_t first = 0; first < query->n_rows; first += step) {
        const hr_list asked = hr_list_of(rows + first, hr_min(step, query->n_rows - first));
        poll cast;
        HR_CHECK(queue_vote(job, machine, supply.rows, asked, query->output, &cast));
        HR_CHECK(hr_download(job, query->out + first * width, cast.results, asked.n * width));
        HR_CHECK(check_vote(job, cast));
        hr_job_release(job, mark);
        HR_CHECK(job->host->poll(job->ctx));
    }
    return HR_OK;
}

hr_status hr_cuda_svm_predict_shelved(const hr_worker *worker, const hr_svm_machine *machine,
                                      const hr_shelf_query *query) {
    return hr_job_run(worker, [&](hr_job *job) { return predict_shelved(job, machine, query); });
}
