/* Turns a caller's matrix into the rows that tiles read. */
#pragma once

#include "backend/cpu/arena.h"
#include "backend/cpu/svm/tile.h"
#include "svm/backend.h"

static inline void hr_read_line(const hr_matrix *matrix, int64_t row, int64_t n_cols,
                                const double *shift, hr_real *line) {
    HR_BY_PRECISION(hr_matrix_read_row, hr_matrix_read_row_wide)(matrix, row, n_cols, shift, line);
}

bool hr_all_finite(const hr_real *values, int64_t n);

/* Adds its `extra` to the norms of rows [first, first + n) of a query, which start at `norms`.
 * False if one is then not finite. */
bool hr_add_extra(const hr_svm_query *query, int64_t first, int64_t n, hr_real *norms);

/* The form for a source's rows. Whether skipping zeros will pay is judged from a sample. */
hr_status hr_rows_choose_form(hr_context *ctx, const hr_svm_source *source, hr_row_form *form);

/* Sparse rows where they lie, as yet without norms or a count of entries. */
static inline hr_rows hr_rows_over(const hr_sparse *sparse, bool chi2) {
    return (hr_rows){.n_rows = sparse->n_rows,
                     .n_cols = sparse->n_cols,
                     .form = HR_FORM_SPARSE,
                     .chi2 = chi2,
                     .sparse = sparse};
}

int64_t hr_count_entries(const hr_sparse *sparse);

/* Fills in the norms of such rows, on all threads. HR_ERR_NUMERIC if one is not finite. */
hr_status hr_rows_measure(hr_context *ctx, const hr_isa *isa, const char *stage, hr_rows *rows);

/* All the rows of a source, read on all threads. HR_ERR_NUMERIC if a norm is not finite.
 * The caller frees them, whatever the outcome. */
hr_status hr_rows_new(hr_context *ctx, const hr_isa *isa, const hr_svm_source *source,
                      hr_rows *rows);
void hr_rows_free(hr_context *ctx, hr_rows *rows);

/* What one kernel value costs, in columns of a dense product. */
int64_t hr_rows_cost(const hr_rows *rows);
enum { HR_LOOKUP_COST = 48 }; /* For one from a table. */
#define HR_SECONDS_PER_COLUMN 3e-11

/* Room for a few rows at a time, for one thread. */
typedef struct hr_row_window {
    hr_rows rows;
    hr_real *line;
    int32_t *ids;
} hr_row_window;

void hr_row_window_carve(hr_row_window *window, hr_arena *arena, int64_t capacity,
                         const hr_svm_source *source, hr_row_form form);

/* Reads rows [first, first + n) of `matrix`, and lists them. False if a norm is not finite. */
bool hr_row_window_read(hr_row_window *window, const hr_isa *isa, const hr_matrix *matrix,
                        const double *shift, int64_t first, int64_t n, hr_row_list *list);
