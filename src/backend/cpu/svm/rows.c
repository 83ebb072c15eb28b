/* Reads the rows of a matrix in float, dense or without their zeros. */
#include "backend/cpu/svm/rows.h"

#include "backend/cpu/team.h"
#include "core/memory.h"

enum {
    SAMPLE_ROWS = 64,
    VALUES_PER_TASK = 1 << 15,
    /* Up to this width a sparse panel stays in the first-level cache. */
    NARROW_COLUMNS = 48,
    /* What an entry of a sparse row costs, in halves of a dense column. */
    NARROW_ENTRY_COST = 3,
    WIDE_ENTRY_COST = 5,
    KERNEL_FUNCTION_COST = 16
};

static const double SECONDS_PER_VALUE = 1e-9;

static int64_t sparse_cost(int64_t n_entries, int64_t n_cols) {
    return n_entries * (n_cols <= NARROW_COLUMNS ? NARROW_ENTRY_COST : WIDE_ENTRY_COST) / 2;
}

int64_t hr_rows_cost(const hr_rows *rows) {
    if (!rows->sparse) return KERNEL_FUNCTION_COST + rows->n_cols;
    const int64_t n_entries = rows->starts[rows->n_rows];
    return KERNEL_FUNCTION_COST + sparse_cost(n_entries, rows->n_cols) / rows->n_rows;
}

static int64_t count_entries(const float *line, int64_t n_cols) {
    int64_t n_entries = 0;
#pragma omp simd reduction(+ : n_entries)
    for (int64_t c = 0; c < n_cols; c++) n_entries += line[c] != 0.0F;
    return n_entries;
}

static int64_t list_entries(const float *line, int64_t n_cols, hr_entry *entries) {
    int64_t n_entries = 0;
    for (int64_t c = 0; c < n_cols; c++)
        if (line[c] != 0.0F) entries[n_entries++] = (hr_entry){(uint32_t)c, line[c]};
    return n_entries;
}

static bool measure(const hr_isa *isa, const hr_rows *rows, int64_t first, int64_t n) {
    isa->tile->measure(rows, first, n);
    for (int64_t i = first; i < first + n; i++)
        if (!isfinite(rows->norms[i])) return false;
    return true;
}

hr_status hr_rows_choose_form(hr_context *ctx, const hr_svm_source *source, bool *sparse) {
    const hr_matrix *matrix = source->matrix;
    const int64_t n_cols = matrix->n_cols;
    const int64_t n_sampled = hr_min(SAMPLE_ROWS, matrix->n_rows);
    float *line = NULL;
    HR_CHECK(HR_ALLOC(ctx, &line, n_cols));
    int64_t n_entries = 0;
    for (int64_t i = 0; i < n_sampled; i++) {
        hr_matrix_read_row(matrix, i * matrix->n_rows / n_sampled, n_cols, source->shift, line);
        n_entries += count_entries(line, n_cols);
    }
    hr_free(ctx, line);
    *sparse = n_cols <= UINT32_MAX && sparse_cost(n_entries, n_cols) < n_sampled * n_cols;
    return HR_OK;
}

/* All rows */

typedef struct reading {
    const hr_isa *isa;
    const hr_svm_source *source;
    const hr_rows *rows;
    int64_t rows_per_task;
    float *lines; /* One for each thread, if the rows are sparse. */
    int64_t line_stride;
} reading;

static hr_span rows_of_task(const reading *job, int64_t task) {
    const int64_t first = task * job->rows_per_task;
    return (hr_span){first, hr_min(first + job->rows_per_task, job->rows->n_rows)};
}

static const float *read_line(const hr_member *self, const reading *job, int64_t row) {
    const hr_rows *rows = job->rows;
    float *line = rows->sparse ? job->lines + hr_member_index(self) * job->line_stride
                               : rows->values + row * rows->n_cols;
    hr_matrix_read_row(job->source->matrix, row, rows->n_cols, job->source->shift, line);
    return line;
}

static void count_task(hr_member *self, void *untyped, int64_t task) {
    const reading *job = untyped;
    const hr_span span = rows_of_task(job, task);
    for (int64_t i = span.first; i < span.last; i++)
        job->rows->starts[i + 1] = count_entries(read_line(self, job, i), job->rows->n_cols);
}

static void fill_task(hr_member *self, void *untyped, int64_t task) {
    const reading *job = untyped;
    const hr_rows *rows = job->rows;
    const hr_span span = rows_of_task(job, task);
    for (int64_t i = span.first; i < span.last; i++) {
        const float *line = read_line(self, job, i);
        if (rows->sparse) list_entries(line, rows->n_cols, rows->entries + rows->starts[i]);
    }
    if (!measure(job->isa, rows, span.first, span.last - span.first))
        hr_team_fail(self, HR_ERR_NUMERIC);
}

static hr_status make_room_for_entries(hr_context *ctx, hr_plan plan, hr_rows *rows) {
    HR_CHECK(HR_ALLOC(ctx, &rows->starts, rows->n_rows + 1));
    plan.task = count_task;
    HR_CHECK(hr_team_run(ctx, &plan));
    rows->starts[0] = 0;
    for (int64_t i = 0; i < rows->n_rows; i++) rows->starts[i + 1] += rows->starts[i];
    return HR_ALLOC(ctx, &rows->entries, rows->starts[rows->n_rows]);
}

hr_status hr_rows_new(hr_context *ctx, const hr_isa *isa, const hr_svm_source *source,
                      hr_rows *rows) {
    *rows = (hr_rows){.n_rows = source->matrix->n_rows, .n_cols = source->matrix->n_cols};
    const int64_t n_values = hr_product(rows->n_rows, rows->n_cols);
    const int64_t rows_per_task =
        hr_round_up(hr_ceil_div(VALUES_PER_TASK, rows->n_cols + 1), HR_STRIP_ROWS);
    reading job = {isa, source, rows, rows_per_task, NULL, hr_round_up(rows->n_cols, HR_MAX_LANES)};
    const int n_threads = hr_team_size(ctx, (double)n_values * SECONDS_PER_VALUE);
    const hr_plan plan = {"training", n_threads,
                          n_threads,  hr_ceil_div(rows->n_rows, rows_per_task),
                          fill_task,  &job};
    hr_status status = HR_OK;
    HR_TRY(hr_rows_choose_form(ctx, source, &rows->sparse));
    HR_TRY(HR_ALLOC(ctx, &rows->norms, rows->n_rows));
    if (rows->sparse) {
        HR_TRY(HR_ALLOC(ctx, &job.lines, n_threads * job.line_stride));
        HR_TRY(make_room_for_entries(ctx, plan, rows));
    } else {
        HR_TRY(HR_ALLOC(ctx, &rows->values, n_values));
    }
    HR_TRY(hr_team_run(ctx, &plan));
done:
    hr_free(ctx, job.lines);
    return status;
}

void hr_rows_free(hr_context *ctx, hr_rows *rows) {
    hr_free(ctx, rows->values);
    hr_free(ctx, rows->entries);
    hr_free(ctx, rows->starts);
    hr_free(ctx, rows->norms);
}

/* A few rows at a time */

void hr_row_window_carve(hr_row_window *window, hr_arena *arena, int64_t capacity, int64_t n_cols,
                         bool sparse) {
    *window = (hr_row_window){.rows = {.n_cols = n_cols, .sparse = sparse}};
    HR_CARVE(arena, window->ids, capacity);
    HR_CARVE(arena, window->rows.norms, capacity);
    if (sparse) {
        HR_CARVE(arena, window->line, n_cols);
        HR_CARVE(arena, window->rows.starts, capacity + 1);
        HR_CARVE(arena, window->rows.entries, hr_product(capacity, n_cols));
    } else {
        HR_CARVE(arena, window->rows.values, hr_product(capacity, n_cols));
    }
}

bool hr_row_window_read(hr_row_window *window, const hr_isa *isa, const hr_matrix *matrix,
                        const double *shift, int64_t first, int64_t n, hr_row_list *list) {
    hr_rows *rows = &window->rows;
    rows->n_rows = n;
    if (rows->sparse) rows->starts[0] = 0;
    for (int64_t i = 0; i < n; i++) {
        float *line = rows->sparse ? window->line : rows->values + i * rows->n_cols;
        hr_matrix_read_row(matrix, first + i, rows->n_cols, shift, line);
        if (rows->sparse) {
            const int64_t start = rows->starts[i];
            rows->starts[i + 1] = start + list_entries(line, rows->n_cols, rows->entries + start);
        }
        window->ids[i] = (int32_t)i;
    }
    *list = (hr_row_list){rows, window->ids, n};
    return measure(isa, rows, 0, n);
}
