/* Where each column of a user's matrix goes: to the dense part, to the sparse part, or nowhere. */
#pragma once

#include "data/column_table.h"
#include "svm/encode.h"

/* A column of the sparse part that is stored less `shift`, so that its zeros become entries. */
typedef struct hr_shifted_column {
    int32_t position;
    double shift;
} hr_shifted_column;

typedef struct hr_column_plan {
    hr_encoding_request request;
    int64_t n_dense, n_sparse; /* The widths of the parts; a part that is absent has none. */

    /* Holds p + 1 for position p of the sparse part, and -(p + 1) for that of the dense part.
     * Without cells, the dense part is the first n_dense columns as they are. */
    hr_column_table places;

    hr_shifted_column *shifted; /* By rising position. */
    int64_t n_shifted;
} hr_column_plan;

/* The caller clears the plan, also on failure. */
hr_status hr_column_plan_make(hr_context *ctx, const hr_matrix *m, hr_encoding_request request,
                              hr_column_plan *plan);
void hr_column_plan_clear(hr_context *ctx, hr_column_plan *plan);

static inline bool hr_plan_keeps_columns(const hr_column_plan *plan) { return !plan->places.cells; }

/* A column's place, coded as in `places`, or 0 if it has none. */
static inline int64_t hr_plan_place(const hr_column_plan *plan, int64_t column) {
    if (hr_plan_keeps_columns(plan)) return column < plan->n_dense ? -(column + 1) : 0;
    return hr_column_number(&plan->places, column);
}
