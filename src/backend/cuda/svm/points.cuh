/* Rows as the tensor cores read them.
 *
 * A row x is stored as scale * (hi + lo): scale is a power of two that brings its largest value
 * near the top of fp16's range, hi is the nearest fp16 and lo the nearest fp16 to the rest. That
 * keeps 22 bits or more of each value that matters, and three fp16 products give a dot product of
 * float accuracy. Each row has its own scale, so no row affects another's bits. */
#pragma once

#include <cuda_fp16.h>

#include "backend/cuda/gpu.cuh"
#include "svm/backend.h"

enum { HR_POINT_ALIGN = 32 }; /* Rows are padded with zeros to a multiple of so many columns. */

struct __align__(8) hr_norm {
    float squared, scale;
};

struct hr_points {
    __half *hi, *lo; /* n_rows x pitch each. */
    hr_norm *norms;
    int n_rows, n_cols, pitch;
    bool split; /* Whether any lo is not zero. If none is, one product gives the same bits. */
};

/* Device bytes that a row keeps. */
static inline int64_t hr_point_bytes(int64_t n_cols) {
    return 2 * hr_round_up(n_cols, HR_POINT_ALIGN) * sizeof(__half) + sizeof(hr_norm);
}

/* Device bytes that hr_points_new() borrows, unless one row of floats is more. */
int64_t hr_points_scratch_bytes(const hr_job *job);

/* Rows [first, first + n_rows) of `matrix`, read with the width and shift of `like`.
 * HR_ERR_NUMERIC if a squared norm is not finite. */
hr_status hr_points_new(hr_job *job, const hr_matrix *matrix, int64_t first, int64_t n_rows,
                        const hr_svm_source *like, hr_points *points);
