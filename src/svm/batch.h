/* The memory of a batch of dual problems. */
#pragma once

#include "svm/backend.h"

/* One problem's part of the arrays of a batch. */
typedef struct hr_variables {
    int64_t n;
    int32_t *row;
    double *bound, *beta, *f;
} hr_variables;

/* Makes an empty batch with room for this much. The caller clears it, also on failure. */
hr_status hr_dual_batch_new(hr_context *ctx, int64_t n_problems, int64_t n_variables,
                            hr_dual_batch *batch);
void hr_dual_batch_clear(hr_context *ctx, hr_dual_batch *batch);

/* Appends a problem, whose variables and state are for the caller to set. */
void hr_dual_batch_add(hr_dual_batch *batch, int64_t n_variables, int64_t source);

/* Leaves every problem without variables, so that it takes no more part. */
void hr_dual_batch_empty(const hr_dual_batch *batch);

hr_variables hr_dual_batch_variables(const hr_dual_batch *batch, int64_t problem);
