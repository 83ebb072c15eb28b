/* Prediction: the rows of a query meet the support vectors a batch at a time. */
#include "backend/cuda/svm/svm.cuh"
#include "backend/cuda/svm/tile.cuh"
#include "backend/cuda/transfer.cuh"

enum { VOTE_THREADS = 128, MAX_GRID_Y = 65535 };

/* Limits on a batch: its bytes, and its multiplications, so that an interrupt is soon seen. */
static const int64_t BATCH_BYTES = INT64_C(1) << 30;
static const int64_t BATCH_PRODUCTS = INT64_C(1) << 41;

struct device_machine {
    hr_points vectors;
    hr_kernel kernel;
    int64_t n_classes;
    const int64_t *class_starts;
    const float *coef; /* Followed by a tile of zeros, since a class's last tile reads past it. */
    const double *intercept;
};

/* The sums of svm/vote.h for a batch of rows, which lie side by side. Each half of a tile has its
 * own copy, so that every sum has one owner and no atomic is needed. */
struct batch_sums {
    double *values;
    int64_t n_rows, n_sums;

    __device__ double *at(int copy, int64_t sum, int64_t row) const {
        return values + (copy * n_sums + sum) * n_rows + row;
    }
};

static __global__ void narrow_kernel(const double *wide, int64_t n, float *narrow) {
    const int64_t i = (int64_t)blockIdx.x * TILE + threadIdx.x;
    narrow[i] = i < n ? (float)wide[i] : 0.0F;
}

/* A block owns 128 rows and one class, and weighs each tile once for each other class. */
template <bool SPLIT>
static __global__ void __launch_bounds__(TILE_THREADS, 2)
    sum_kernel(device_machine machine, hr_points rows, int64_t first_class, batch_sums sums) {
    const int64_t c = first_class + blockIdx.y;
    const int first_vector = (int)machine.class_starts[c];
    const int n_vectors = (int)machine.class_starts[c + 1] - first_vector;
    const int first_row = blockIdx.x * TILE;
    const int own_row = first_row + hr_tile_target(hr_tile_summed());
    const auto row = [&](int i) { return min(first_row + i, rows.n_rows - 1); };
    const auto vector = [&](int i) { return first_vector + min(i, n_vectors - 1); };

    hr_tile_products<SPLIT>(
        rows, row, machine.vectors, vector, (n_vectors + TILE - 1) / TILE,
        [&](int tile, hr_tile &values) {
            const auto source = [&](int s) { return tile * TILE + hr_tile_source(s); };
            hr_tile_apply(
                machine.kernel, [&](int t) { return rows.norms[row(hr_tile_target(t))]; },
                [&](int s) { return machine.vectors.norms[vector(source(s))]; }, values);
            if ((tile + 1) * TILE > n_vectors)
                hr_tile_for_each([&](int t, int s) {
                    if (source(s) >= n_vectors) values[t][s] = 0.0F;
                });
            for (int64_t r = 0; r < machine.n_classes - 1; r++) {
                const float *coef = machine.coef + r * machine.vectors.n_rows + first_vector;
                double *sum = sums.at(hr_tile_half(), c * (machine.n_classes - 1) + r, own_row);
                const double before = own_row < rows.n_rows ? *sum : 0.0;
                const float part = hr_tile_weigh(values, [&](int s) { return coef[source(s)]; });
                if (own_row < rows.n_rows) *sum = before + part;
            }
        });
}

/* A thread owns a row. Bound by memory. */
static __global__ void vote_kernel(device_machine machine, batch_sums sums, const double *scale,
                                   hr_vote_output output, double *out, int *not_finite) {
    const int64_t row = (int64_t)blockIdx.x * VOTE_THREADS + threadIdx.x;
    if (row >= sums.n_rows) return;
    double *__restrict__ lower = sums.at(0, 0, row);
    const double *__restrict__ upper = sums.at(1, 0, row);
    for (int64_t s = 0; s < sums.n_sums; s++) lower[s * sums.n_rows] += upper[s * sums.n_rows];
    const hr_ballot ballot = {machine.n_classes, machine.intercept, lower, sums.n_rows,
                              scale ? scale[row] : 1.0};
    if (!hr_vote(&ballot, output, out + row * hr_vote_width(output, machine.n_classes)))
        *not_finite = 1;
}

static hr_status upload_coefficients(hr_job *job, const double *coef, int64_t n,
                                     const float **out) {
    const int64_t n_tiles = hr_ceil_div(n, TILE) + 1;
    float *narrow = nullptr;
    double *wide = nullptr;
    HR_CHECK(hr_job_alloc(job, &narrow, n_tiles * TILE));
    const hr_block *mark = job->top;
    HR_CHECK(hr_upload(job, &wide, coef, n));
    HR_CHECK(
        hr_launch(job, "narrow_kernel", narrow_kernel, {(unsigned)n_tiles, TILE}, wide, n, narrow));
    hr_job_release(job, mark);
    *out = narrow;
    return HR_OK;
}

static hr_status upload_machine(hr_job *job, const hr_svm_machine *machine, device_machine *out) {
    const hr_matrix *vectors = machine->vectors.matrix;
    const int64_t k = out->n_classes = machine->n_classes;
    out->kernel = machine->vectors.kernel;
    HR_CHECK(hr_upload(job, &out->class_starts, machine->class_starts, k + 1));
    HR_CHECK(hr_upload(job, &out->intercept, machine->intercept, hr_pair_count(k)));
    HR_CHECK(upload_coefficients(job, machine->coef, (k - 1) * vectors->n_rows, &out->coef));
    return hr_points_new(job, vectors, 0, vectors->n_rows, &machine->vectors, &out->vectors);
}

static hr_status sum_batch(hr_job *job, const device_machine &machine, const hr_points &rows,
                           batch_sums *sums) {
    const int64_t k = machine.n_classes;
    *sums = {nullptr, rows.n_rows, k * (k - 1)};
    HR_CHECK(hr_job_alloc_zero(job, &sums->values, 2 * sums->n_sums * sums->n_rows));
    const auto kernel = rows.split || machine.vectors.split ? sum_kernel<true> : sum_kernel<false>;
    for (int64_t first = 0; first < k; first += MAX_GRID_Y) {
        const hr_grid grid =
            hr_tile_grid(hr_ceil_div(rows.n_rows, TILE), hr_min(MAX_GRID_Y, k - first));
        HR_CHECK(hr_launch(job, "sum_kernel", kernel, grid, machine, rows, first, *sums));
    }
    return HR_OK;
}

static hr_status predict_batch(hr_job *job, const device_machine &machine,
                               const hr_svm_source *like, const hr_svm_query *query, int64_t first,
                               int64_t n_rows) {
    const int64_t width = hr_vote_width(query->output, machine.n_classes);
    hr_points rows;
    batch_sums sums;
    double *scale = nullptr;
    double *results = nullptr;
    int *flag = nullptr;
    int not_finite = 0;
    HR_CHECK(hr_points_new(job, query->matrix, first, n_rows, like, &rows));
    if (query->scale) HR_CHECK(hr_upload(job, &scale, query->scale + first, n_rows));
    HR_CHECK(hr_job_alloc(job, &results, n_rows * width));
    HR_CHECK(hr_job_alloc_zero(job, &flag, 1));

    HR_CHECK(sum_batch(job, machine, rows, &sums));
    HR_CHECK(hr_launch(job, "vote_kernel", vote_kernel,
                       {(unsigned)hr_ceil_div(n_rows, VOTE_THREADS), VOTE_THREADS}, machine, sums,
                       scale, query->output, results, flag));

    double *out = query->out + first * width;
    if (query->matrix->gpu == HR_ON_HOST) HR_CHECK(hr_download(job, out, results, n_rows * width));
    else
        HR_CUDA(job, cudaMemcpyAsync(out, results, n_rows * width * sizeof *out, cudaMemcpyDefault,
                                     job->stream));
    HR_CHECK(hr_download(job, &not_finite, flag, 1));
    return not_finite ? HR_ERR_NUMERIC : HR_OK;
}

static hr_status choose_batch_rows(hr_job *job, const device_machine &machine,
                                   hr_vote_output output, int64_t *n_rows) {
    const int64_t k = machine.n_classes;
    const hr_points &vectors = machine.vectors;
    const int64_t n_doubles = 2 * k * (k - 1) + hr_vote_width(output, k) + 2;
    const int64_t row_bytes = hr_point_bytes(vectors.n_cols) + n_doubles * sizeof(double);
    const int64_t row_products = hr_max(1, vectors.n_rows * (vectors.pitch + 8 * k));
    int64_t budget = 0;
    HR_CHECK(hr_job_bytes_left(job, &budget));
    budget = hr_min(budget - hr_points_scratch_bytes(job), BATCH_BYTES);
    *n_rows = hr_max(1, hr_min(budget / row_bytes, hr_max(TILE, BATCH_PRODUCTS / row_products)));
    return HR_OK;
}

static hr_status predict(hr_job *job, const hr_svm_machine *machine, const hr_svm_query *query) {
    const int64_t n_rows = query->matrix->n_rows;
    device_machine uploaded;
    int64_t step = 0;
    HR_CHECK(upload_machine(job, machine, &uploaded));
    HR_CHECK(choose_batch_rows(job, uploaded, query->output, &step));
    const hr_block *mark = job->top;
    for (int64_t first = 0; first < n_rows; first += step) {
        job->host->set_progress(job->ctx, "predicting", (double)first / (double)n_rows);
        HR_CHECK(job->host->poll(job->ctx));
        HR_CHECK(predict_batch(job, uploaded, &machine->vectors, query, first,
                               hr_min(step, n_rows - first)));
        hr_job_release(job, mark);
    }
    return HR_OK;
}

hr_status hr_cuda_svm_predict(const hr_worker *worker, const hr_svm_machine *machine,
                              const hr_svm_query *query) {
    return hr_job_run(worker, [&](hr_job *job) { return predict(job, machine, query); });
}
