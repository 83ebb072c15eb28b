/* The sums of svm/vote.h, for a batch of query rows against a machine on the device. */
#pragma once

#include "backend/cuda/svm/supply.cuh"

struct hr_device_machine {
    const hr_svm_machine *host;
    hr_kernel kernel;
    int64_t n_classes, n_vectors;
    const int64_t *class_starts, *class_order;
    const double *intercept, *calibration;

    hr_rows vectors;
    hr_list chosen; /* Which of those rows are the machine's. */
    hr_spread spread;
    const int64_t *columns; /* In place of those three, for a precomputed kernel. */

    /* Fused vectors have theirs as floats, followed by a tile of zeros that is read but unused. */
    const double *coef;
    const float *narrow_coef;
};

/* The rows lie side by side. Each half of a fused tile adds to a copy of its own, so that every
 * sum has one owner and no atomic is needed. */
struct hr_sums {
    double *values;
    int64_t n_rows, n_sums;
    int n_copies;

    __device__ double *at(int copy, int64_t sum, int64_t row) const {
        return values + (copy * n_sums + sum) * n_rows + row;
    }
};

hr_status hr_device_machine_new(hr_job *job, const hr_svm_machine *host,
                                hr_device_machine *machine);

/* The same with rows of a supply for its vectors, whose numbers are in host memory. */
hr_status hr_device_machine_within(hr_job *job, const hr_svm_machine *host, const hr_supply &supply,
                                   const int32_t *vectors, hr_device_machine *machine);

/* Device bytes that hr_sums_compute() takes for a row. */
int64_t hr_sums_row_bytes(const hr_device_machine &machine);

/* Allocates the sums of the `asked` rows, and queues their work. */
hr_status hr_sums_compute(hr_job *job, const hr_device_machine &machine, const hr_rows &rows,
                          hr_list asked, hr_sums *sums);
