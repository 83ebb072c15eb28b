/* Features as ranks: each value's place among the distinct values of its column. */
#pragma once

#include "backend/cuda/gpu.cuh"
#include "data/matrix.h"

/* Ranks are packed as tightly as a power of two of bits allows, so that more stay in cache. */
struct hr_ranked_column {
    const uint32_t *words;
    const float *values; /* Rising. */
    int32_t n_values;    /* Also the rank of a missing value. */
    uint8_t log_bits;
    bool has_missing;

    __host__ __device__ int n_ranks() const { return n_values + has_missing; }
    __host__ __device__ int log_ranks_per_word() const { return 5 - log_bits; }

    __device__ int rank(uint32_t row) const {
        const uint32_t word = __ldg(words + (row >> log_ranks_per_word()));
        return (int)(word >> (row << log_bits) % 32 & UINT32_MAX >> (32 - (1 << log_bits)));
    }
};

/* Returns HR_ERR_NUMERIC, with no message, if a value is infinite as a float. */
hr_status hr_rank_columns(hr_job *job, const hr_matrix *matrix, const hr_ranked_column **columns);
