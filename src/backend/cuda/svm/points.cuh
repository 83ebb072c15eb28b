/* Rows as the tensor cores read them.
 *
 * A row x is stored as scale * (hi + lo): scale is a power of two that brings its largest value
 * near the top of fp16's range, hi is the nearest fp16 and lo the nearest fp16 to the rest. That
 * keeps 22 bits or more of each value that matters, and three fp16 products give a dot product of
 * float accuracy. Each row has its own scale, so no row affects another's bits. */
#pragma once

#include <cuda_fp16.h>

#include "backend/cuda/dense.cuh"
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

/* What a product costs, in columns on the tensor cores. */
static inline int64_t hr_points_cost(const hr_points &points) {
    return (int64_t)points.pitch * (points.split ? 3 : 1);
}

/* What kernels find out about rows. Every thread that sets one of these stores the same value. */
struct hr_findings {
    int split, not_finite;
};

/* Device bytes that hr_points_new() borrows, unless one row of floats is more. */
int64_t hr_points_scratch_bytes(const hr_job *job);

/* Queues the work on at least one row and column. `split` is for the caller to set from `found`. */
hr_status hr_points_new(hr_job *job, const hr_dense_input &input, hr_findings *found,
                        hr_points *points);
