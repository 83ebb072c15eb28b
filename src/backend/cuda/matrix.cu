/* Dense matrices in device memory. */
#include "backend/cuda/matrix.cuh"

#include "backend/cuda/block.cuh"
#include "backend/cuda/transfer.cuh"

enum { N_BLOCKS = 1024, N_THREADS = 256 };

hr_status hr_device_matrix_of(hr_job *job, const hr_matrix *m, int64_t first, int64_t n_rows,
                              hr_device_matrix *rows) {
    cudaPointerAttributes where;
    HR_CUDA(job, cudaPointerGetAttributes(&where, m->values));
    if (where.type == cudaMemoryTypeUnregistered ||
        (where.type == cudaMemoryTypeDevice && where.device != m->gpu)) {
        job->host->explain(job->ctx, "the values are not in the memory of cuda:%d", m->gpu);
        return HR_ERR_ARGUMENT;
    }
    HR_CHECK(hr_job_await(job, m));
    *rows = {m->values, m->dtype, n_rows, m->n_cols, m->row_stride, m->col_stride, nullptr};
    if (m->rows) return hr_upload(job, &rows->stored, m->rows + first, n_rows);
    rows->values = (const char *)m->values + first * m->row_stride * hr_dtype_size(m->dtype);
    return HR_OK;
}

/* Threads stride over the values of the output. Bound by memory. */
static __global__ void take_kernel(hr_device_matrix m, const int64_t *rows, int64_t n_values,
                                   void *out) {
    for (int64_t i = blockIdx.x * N_THREADS + threadIdx.x; i < n_values; i += N_BLOCKS * N_THREADS)
        hr_set_real(out, m.dtype, i, hr_device_at(m, rows[i / m.n_cols], i % m.n_cols));
}

static hr_status take(hr_job *job, const hr_matrix *m, const int64_t *rows, int64_t n_rows,
                      void *out) {
    const int64_t n_bytes = n_rows * m->n_cols * hr_dtype_size(m->dtype);
    hr_device_matrix all;
    int64_t *wanted = nullptr;
    char *taken = nullptr;
    HR_CHECK(hr_device_matrix_of(job, m, 0, m->n_rows, &all));
    HR_CHECK(hr_upload(job, &wanted, rows, n_rows));
    HR_CHECK(hr_job_alloc(job, &taken, n_bytes));
    HR_CHECK(hr_launch(job, "take_kernel", take_kernel, {N_BLOCKS, N_THREADS}, all, wanted,
                       n_rows * m->n_cols, taken));
    return hr_download_bytes(job, out, taken, n_bytes);
}

hr_status hr_cuda_matrix_take(const hr_worker *worker, const hr_matrix *m, const int64_t *rows,
                              int64_t n_rows, void *out) {
    return hr_job_run(worker, [&](hr_job *job) { return take(job, m, rows, n_rows, out); });
}

/* Threads stride over the values, and each block leaves its two sums. Bound by memory. */
static __global__ void moments_kernel(hr_device_matrix m, double centre, double2 *of_block) {
    const auto add = [](double a, double b) { return a + b; };
    double sum = 0.0;
    double squares = 0.0;
    for (int64_t i = blockIdx.x * N_THREADS + threadIdx.x; i < m.n_rows * m.n_cols;
         i += N_BLOCKS * N_THREADS) {
        const double x = hr_device_at(m, i / m.n_cols, i % m.n_cols) - centre;
        sum += x;
        squares += x * x;
    }
    sum = hr_block_reduce(sum, 0.0, add);
    squares = hr_block_reduce(squares, 0.0, add);
    if (threadIdx.x == 0) of_block[blockIdx.x] = {sum, squares};
}

static hr_status moments(hr_job *job, const hr_matrix *m, double centre, double sums[2]) {
    hr_device_matrix all;
    double2 *on_device = nullptr;
    double2 of_block[N_BLOCKS];
    HR_CHECK(hr_device_matrix_of(job, m, 0, m->n_rows, &all));
    HR_CHECK(hr_job_alloc(job, &on_device, N_BLOCKS));
    HR_CHECK(hr_launch(job, "moments_kernel", moments_kernel, {N_BLOCKS, N_THREADS}, all, centre,
                       on_device));
    HR_CHECK(hr_download(job, of_block, on_device, N_BLOCKS));
    sums[0] = sums[1] = 0.0;
    for (const double2 &block : of_block) {
        sums[0] += block.x;
        sums[1] += block.y;
    }
    return HR_OK;
}

hr_status hr_cuda_matrix_moments(const hr_worker *worker, const hr_matrix *m, double centre,
                                 double sums[2]) {
    return hr_job_run(worker, [&](hr_job *job) { return moments(job, m, centre, sums); });
}

static hr_status deliver(hr_job *job, const double *results, int64_t n, double *out) {
    cudaPointerAttributes where;
    HR_CUDA(job, cudaPointerGetAttributes(&where, out));
    if (where.type == cudaMemoryTypeDevice)
        return hr_upload_bytes(job, out, results, n * sizeof *out);
    HR_CUDA(job, cudaMemcpyAsync(out, results, n * sizeof *out, cudaMemcpyDefault, job->stream));
    return HR_OK;
}

hr_status hr_cuda_matrix_deliver(const hr_worker *worker, const double *results, int64_t n,
                                 double *out) {
    return hr_job_run(
        worker, [&](hr_job *job) { return deliver(job, results, n, out); }, HR_KEEP_MODEL);
}
