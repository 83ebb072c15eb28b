/* Data for a precomputed kernel, as the matrices that back ends look kernel values up in.
 *
 * An array is n x n for training and m x n for queries, where n counts the training rows. A line
 * of LIBSVM text is `label 0:serial 1:K(x, x_1) ... n:K(x, x_n)`, with absent values 0. In
 * training, the serial says which of x_1 ... x_n the line's own row is, so the lines may be any of
 * them; in a query it means nothing. */
#pragma once

#include "data/data.h"

/* Clear it with hr_precomputed_clear(), also after a failure. */
typedef struct hr_precomputed {
    hr_matrix matrix; /* Never CSR. It borrows the data's values, unless those were CSR. */
    void *values;
    int64_t *columns; /* NULL, or each training row's serial less one. */
} hr_precomputed;

/* The square matrix with K(row i, row j) at [i][j]. */
hr_status hr_precomputed_for_training(hr_context *ctx, const hr_data *data, hr_precomputed *kernel);

/* The column of a query that holds its kernel value with a training row: for a support vector,
 * what hr_svm_machine's `columns` needs, and so what a model must keep. */
static inline int64_t hr_precomputed_column(const hr_precomputed *training, int64_t row) {
    return training->columns ? training->columns[row] : row;
}

/* Fails unless queries have a column for each of `n_training_rows`. */
hr_status hr_precomputed_check_width(hr_context *ctx, const hr_data *data, int64_t n_training_rows);

/* The `n` listed columns of CSR data, or the first `n` if `columns` is NULL. */
hr_status hr_precomputed_gather(hr_context *ctx, const hr_data *data, const int64_t *columns,
                                int64_t n, hr_precomputed *kernel);

void hr_precomputed_clear(hr_context *ctx, hr_precomputed *kernel);
