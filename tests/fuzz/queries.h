/* Rows that suit a model, whatever columns it claims to have. */
#pragma once

#include "fuzz/fuzzer.h"

enum { MOST_DENSE_COLUMNS = 512 };

/* Both have the model's categories. Dense rows also have its names and dates, and are NULL for a
 * model of more than MOST_DENSE_COLUMNS. */
hr_data *dense_query(hr_context *ctx, const hr_model *model, int64_t n_rows, bool has_gaps);
hr_data *sparse_query(hr_context *ctx, const hr_model *model);

/* Rows read from a table, by the model's schema, or else from LIBSVM text. NULL if the
 * reader refuses them. */
hr_data *file_query(hr_context *ctx, const hr_model *model);

/* One row, as hr_row_predict() takes it. */
typedef struct row_query {
    double *numbers;
    const char **texts;
} row_query;

row_query row_query_of(const hr_model *model);
