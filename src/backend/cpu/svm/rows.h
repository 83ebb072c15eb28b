/* Turns a caller's matrix into the rows that tiles read. */
#pragma once

#include "backend/cpu/arena.h"
#include "backend/cpu/svm/tile.h"
#include "svm/backend.h"

/* Whether skipping zeros will pay, judged from a sample of the source's rows. */
hr_status hr_rows_choose_form(hr_context *ctx, const hr_svm_source *source, bool *sparse);

/* All the rows of a source, read on all threads. HR_ERR_NUMERIC if a norm is not finite.
 * The caller frees them, whatever the outcome. */
hr_status hr_rows_new(hr_context *ctx, const hr_isa *isa, const hr_svm_source *source,
                      hr_rows *rows);
void hr_rows_free(hr_context *ctx, hr_rows *rows);

/* What one kernel value costs, in columns of a dense product. */
int64_t hr_rows_cost(const hr_rows *rows);

/* Room for a few rows at a time, for one thread. */
typedef struct hr_row_window {
    hr_rows rows;
    float *line;
    int32_t *ids;
} hr_row_window;

void hr_row_window_carve(hr_row_window *window, hr_arena *arena, int64_t capacity, int64_t n_cols,
                         bool sparse);

/* Reads rows [first, first + n) of `matrix`, and lists them. False if a norm is not finite. */
bool hr_row_window_read(hr_row_window *window, const hr_isa *isa, const hr_matrix *matrix,
                        const double *shift, int64_t first, int64_t n, hr_row_list *list);
