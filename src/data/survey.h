/* Statistics of a matrix's values. No result depends on the number of threads. */
#pragma once

#include "data/matrix.h"

/* The variance of all rows x columns values, a CSR matrix's zeros included. */
hr_status hr_matrix_variance(hr_context *ctx, const hr_matrix *m, double *variance);

/* Each column's median over a small, evenly spaced sample of the rows. */
hr_status hr_matrix_sample_medians(hr_context *ctx, const hr_matrix *m, double *medians);

/* The same for one column of a host matrix, of any width. */
double hr_column_sample_median(const hr_matrix *m, int64_t column);
