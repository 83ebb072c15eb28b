/* Rows of any matrix, on the host or the GPU, as a plain array in device memory. */
#pragma once

#include "backend/cuda/host_array.cuh"
#include "backend/cuda/matrix.cuh"

/* Rows [first, first + n_rows) of `matrix`, read `n_cols` wide and less `shift`. */
struct hr_dense_input {
    const hr_matrix *matrix;
    int64_t first, n_rows, n_cols;
    const double *shift; /* Null for none. */

    /* Set by hr_dense_open(); the last two if the matrix is on the device. */
    hr_host_array<double> zeros;
    hr_device_matrix on_device = {};
    const double *device_shift = nullptr;

    hr_dense_input(hr_job *job, const hr_matrix *m, hr_span rows, int64_t width,
                   const double *origin = nullptr)
        : matrix(m), first(rows.first), n_rows(rows.last - rows.first), n_cols(width),
          shift(origin), zeros(job) {}
};

hr_status hr_dense_open(hr_job *job, hr_dense_input *input);

/* Writes `n` of those rows, from `at` on, `pitch` apart and padded with zeros. */
template <class Real>
hr_status hr_dense_read(hr_job *job, const hr_dense_input &input, int64_t at, int64_t n, Real *out,
                        int64_t pitch);
