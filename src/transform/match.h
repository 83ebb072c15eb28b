/* Finding the columns of a transform that has a list of features among those of a data set. */
#pragma once

#include "transform/transform.h"

/* Where one of the transform's columns is in the data. */
typedef struct hr_source {
    int64_t column;
    double *codes; /* The transform's cell for each of the data's categories; NULL for numbers. */
} hr_source;

/* All zeros is empty. */
typedef struct hr_match {
    hr_matrix matrix; /* The data's, with the base of its indices settled. */
    int64_t n_cols;
    hr_source *sources;
    bool is_exact; /* The data's cells are the transform's as they stand. */
} hr_match;

/* HR_ERR_SHAPE for a column that is absent or of another kind. The caller clears `match`, also on
 * failure. */
hr_status hr_match_find(hr_context *ctx, const hr_transform *transform, const hr_data *data,
                        hr_match *match);
void hr_match_clear(hr_context *ctx, hr_match *match);

/* A row's cell in one of the transform's columns. */
static inline double hr_match_cell(const hr_match *match, int64_t row, int64_t column) {
    const hr_source *source = &match->sources[column];
    const double value = hr_matrix_value(&match->matrix, row, source->column);
    return source->codes && !isnan(value) ? source->codes[(int64_t)value] : value;
}

/* HR_ERR_UNSUPPORTED for rows on a GPU. */
hr_status hr_transform_check_host(hr_context *ctx, const hr_data *data);

/* A column as a message names it: 'age', or its number from 0. */
hr_place hr_column_label(const hr_data *data, int64_t column);
