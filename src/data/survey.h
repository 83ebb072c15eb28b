/* What a pass over the values of a data set finds. No result depends on the number of threads. */
#pragma once

#include "data/data.h"

/* The variance of all rows x columns values, a CSR matrix's zeros included. */
hr_status hr_matrix_variance(hr_context *ctx, const hr_matrix *m, double *variance);

/* Each column's median over a small, evenly spaced sample of the rows. */
hr_status hr_matrix_sample_medians(hr_context *ctx, const hr_matrix *m, double *medians);

/* The same for one column of a host matrix, of any width. */
double hr_column_sample_median(const hr_matrix *m, int64_t column);

/* HR_ERR_DATA, naming the row and column, for the first value that is NaN or infinite. */
hr_status hr_data_check_finite(hr_context *ctx, const hr_data *data);

/* The same for the first that is infinite as a float. NaN passes. */
hr_status hr_data_check_floats(hr_context *ctx, const hr_data *data);

/* The same for the first that is not finite, or is below zero. */
hr_status hr_data_check_not_negative(hr_context *ctx, const hr_data *data);
