/* Dense matrices in device memory. */
#pragma once

#include "backend/cuda/gpu.cuh"
#include "data/matrix.h"

/* A matrix in device memory, as a kernel reads it. */
struct hr_device_matrix {
    const void *values;
    hr_dtype dtype;
    int64_t n_rows, n_cols, row_stride, col_stride;
    const int64_t *stored; /* The stored row behind each row, or null if they are the same. */
};

__device__ inline double hr_device_at(const hr_device_matrix &m, int64_t row, int64_t col) {
    const int64_t stored = m.stored ? m.stored[row] : row;
    return hr_real_at(m.values, m.dtype, stored * m.row_stride + col * m.col_stride);
}

/* Rows [first, first + n_rows) of a matrix on the job's GPU, ready for the job's stream. */
hr_status hr_device_matrix_of(hr_job *job, const hr_matrix *m, int64_t first, int64_t n_rows,
                              hr_device_matrix *rows);

hr_status hr_cuda_matrix_take(const hr_worker *worker, const hr_matrix *m, const int64_t *rows,
                              int64_t n_rows, void *out);
hr_status hr_cuda_matrix_moments(const hr_worker *worker, const hr_matrix *m, double centre,
                                 double sums[2]);
hr_status hr_cuda_matrix_deliver(const hr_worker *worker, const double *results, int64_t n,
                                 double *out);
