/* Rows of any matrix as a plain array in device memory. */
#include "backend/cuda/dense.cuh"

#include "backend/cuda/ptx.cuh"
#include "backend/cuda/transfer.cuh"

enum { ROWS_PER_BLOCK = 8 };

hr_status hr_dense_open(hr_job *job, hr_dense_input *input) {
    if (!input->shift) {
        HR_CHECK(input->zeros.alloc_zero(input->n_cols));
        input->shift = input->zeros.items;
    }
    if (input->matrix->gpu == HR_ON_HOST) return HR_OK;
    HR_CHECK(
        hr_device_matrix_of(job, input->matrix, input->first, input->n_rows, &input->on_device));
    return hr_upload(job, &input->device_shift, input->shift, input->n_cols);
}

/* A warp owns a row. Bound by memory. */
template <class Real>
static __global__ void shift_kernel(hr_device_matrix m, const double *shift, int64_t at, int64_t n,
                                    Real *out, int64_t pitch) {
    const int64_t i = (int64_t)blockIdx.x * ROWS_PER_BLOCK + threadIdx.y;
    if (i >= n) return;
    for (int64_t c = threadIdx.x; c < pitch; c += WARP)
        out[i * pitch + c] = c < m.n_cols ? (Real)(hr_device_at(m, at + i, c) - shift[c]) : 0;
}

static void read_row(const hr_dense_input &input, int64_t i, float *out) {
    hr_matrix_read_row(input.matrix, input.first + i, input.n_cols, input.shift, out);
}

static void read_row(const hr_dense_input &input, int64_t i, double *out) {
    hr_matrix_read_row_wide(input.matrix, input.first + i, input.n_cols, input.shift, out);
}

/* The threads that fill a stage also shift and convert, so every layout crosses the bus alike. */
template <class Real>
static hr_status read_from_host(hr_job *job, const hr_dense_input &input, int64_t at, int64_t n,
                                Real *out, int64_t pitch) {
    const int64_t row_bytes = pitch * sizeof(Real);
    const int64_t step = hr_max(1, HR_STAGE_BYTES / row_bytes);
    for (int64_t done = 0; done < n; done += step) {
        const int64_t n_staged = hr_min(step, n - done);
        hr_stage *stage = nullptr;
        HR_CHECK(hr_stage_take(job, n_staged * row_bytes, &stage));
#pragma omp parallel for num_threads(hr_stage_threads(job, n_staged *row_bytes))
        for (int64_t i = 0; i < n_staged; i++) {
            Real *row = (Real *)stage->memory + i * pitch;
            read_row(input, at + done + i, row);
            for (int64_t c = input.n_cols; c < pitch; c++) row[c] = 0;
        }
        HR_CHECK(hr_stage_send(job, stage, out + done * pitch, n_staged * row_bytes));
    }
    return HR_OK;
}

template <class Real>
hr_status hr_dense_read(hr_job *job, const hr_dense_input &input, int64_t at, int64_t n, Real *out,
                        int64_t pitch) {
    if (input.matrix->gpu == HR_ON_HOST) return read_from_host(job, input, at, n, out, pitch);
    const hr_grid grid = {(unsigned)hr_ceil_div(n, ROWS_PER_BLOCK), dim3(WARP, ROWS_PER_BLOCK)};
    return hr_launch(job, "shift_kernel", shift_kernel<Real>, grid, input.on_device,
                     input.device_shift, at, n, out, pitch);
}

template hr_status hr_dense_read(hr_job *, const hr_dense_input &, int64_t, int64_t, float *,
                                 int64_t);
template hr_status hr_dense_read(hr_job *, const hr_dense_input &, int64_t, int64_t, double *,
                                 int64_t);
