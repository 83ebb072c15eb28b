/* Reads the rows of a matrix in the form that suits them. */
#include "backend/cpu/svm/rows.h"

#include "backend/cpu/team.h"
#include "core/context.h"
#include "core/memory.h"

enum {
    SAMPLE_ROWS = 64,
    VALUES_PER_TASK = 1 << 15,
    /* Up to this width a compact row's panel stays in the first-level cache. */
    NARROW_COLUMNS = 48,
    /* What an entry of a compact row costs, in halves of a dense column. */
    NARROW_ENTRY_COST = 3,
    WIDE_ENTRY_COST = 5,
    /* The rest are in whole columns. */
    SPARSE_ENTRY_COST = 4,
    CHI2_ENTRY_COST = 10,
    KERNEL_FUNCTION_COST = 16
};

static const double SECONDS_PER_VALUE = 1e-9;

static int64_t compact_cost(int64_t n_entries, int64_t n_cols) {
    return n_entries * (n_cols <= NARROW_COLUMNS ? NARROW_ENTRY_COST : WIDE_ENTRY_COST) / 2;
}

int64_t hr_rows_cost(const hr_rows *rows) {
    if (rows->form == HR_FORM_TABLE) return rows->table.cost;
    int64_t cost = rows->n_rows * rows->n_cols;
    if (rows->chi2) cost = CHI2_ENTRY_COST * rows->n_entries;
    else if (rows->form == HR_FORM_SPARSE) cost = SPARSE_ENTRY_COST * rows->n_entries;
    else if (rows->form == HR_FORM_COMPACT) cost = compact_cost(rows->n_entries, rows->n_cols);
    return KERNEL_FUNCTION_COST + cost / hr_max(1, rows->n_rows);
}

int64_t hr_count_entries(const hr_sparse *sparse) {
    int64_t n_entries = 0;
    for (int64_t i = 0; i < sparse->n_rows; i++) n_entries += sparse->lengths[i];
    return n_entries;
}

bool hr_all_finite(const hr_real *values, int64_t n) {
    hr_real zero = 0;
#pragma omp simd reduction(+ : zero)
    for (int64_t i = 0; i < n; i++) zero += values[i] * 0;
    return zero == 0;
}

bool hr_add_extra(const hr_svm_query *query, int64_t first, int64_t n, hr_real *norms) {
    for (int64_t i = 0; query->extra && i < n; i++) norms[i] += (hr_real)query->extra[first + i];
    return hr_all_finite(norms, n);
}

static int64_t count_entries(const hr_real *line, int64_t n_cols) {
    int64_t n_entries = 0;
#pragma omp simd reduction(+ : n_entries)
    for (int64_t c = 0; c < n_cols; c++) n_entries += line[c] != 0.0F;
    return n_entries;
}

static int64_t list_entries(const hr_real *line, int64_t n_cols, hr_nonzero *entries) {
    int64_t n_entries = 0;
    for (int64_t c = 0; c < n_cols; c++)
        if (line[c] != 0.0F) entries[n_entries++] = (hr_nonzero){(uint32_t)c, line[c]};
    return n_entries;
}

static bool measure(const hr_isa *isa, const hr_rows *rows, int64_t first, int64_t n) {
    isa->tile->measure(rows, first, n);
    return hr_all_finite(rows->norms + first, n);
}

hr_status hr_rows_choose_form(hr_context *ctx, const hr_svm_source *source, hr_row_form *form) {
    const hr_kernel_kind kind = source->kernel.kind;
    *form = source->sparse           ? HR_FORM_SPARSE
            : kind == HR_PRECOMPUTED ? HR_FORM_TABLE
                                     : HR_FORM_DENSE;
    if (*form != HR_FORM_DENSE) return HR_OK;
    const hr_matrix *matrix = source->matrix;
    const int64_t n_cols = matrix->n_cols;
    if (hr_kernel_is_chi2(kind)) {
        *form = HR_FORM_COMPACT; /* A term costs so much that skipping a zero always pays. */
        if (n_cols <= UINT32_MAX) return HR_OK;
        return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                       "a chi-square kernel takes fewer than 2^32 dense columns, not %" PRId64,
                       n_cols);
    }
    const int64_t n_sampled = hr_min(SAMPLE_ROWS, matrix->n_rows);
    hr_real *line = NULL;
    HR_CHECK(HR_ALLOC(ctx, &line, n_cols));
    int64_t n_entries = 0;
    for (int64_t i = 0; i < n_sampled; i++) {
        hr_read_line(matrix, i * matrix->n_rows / n_sampled, n_cols, source->shift, line);
        n_entries += count_entries(line, n_cols);
    }
    hr_free(ctx, line);
    if (n_cols <= UINT32_MAX && compact_cost(n_entries, n_cols) < n_sampled * n_cols)
        *form = HR_FORM_COMPACT;
    return HR_OK;
}

/* All rows */

typedef struct reading {
    const hr_isa *isa;
    const hr_svm_source *source;
    const hr_rows *rows;
    int64_t rows_per_task;
    hr_real *lines; /* One for each thread, unless the rows have `values`. */
    int64_t line_stride;
} reading;

static hr_span rows_of_task(const reading *job, int64_t task) {
    const int64_t first = task * job->rows_per_task;
    return (hr_span){first, hr_min(first + job->rows_per_task, job->rows->n_rows)};
}

static const hr_real *read_line(const hr_member *self, const reading *job, int64_t row) {
    const hr_rows *rows = job->rows;
    hr_real *line = job->lines ? job->lines + hr_member_index(self) * job->line_stride
                               : rows->values + row * rows->n_cols;
    hr_read_line(job->source->matrix, row, rows->n_cols, job->source->shift, line);
    return line;
}

static void count_task(hr_member *self, void *untyped, int64_t task) {
    const reading *job = untyped;
    const hr_span span = rows_of_task(job, task);
    for (int64_t i = span.first; i < span.last; i++)
        job->rows->starts[i + 1] = count_entries(read_line(self, job, i), job->rows->n_cols);
}

static void measure_task(hr_member *self, void *untyped, int64_t task) {
    const reading *job = untyped;
    const hr_span span = rows_of_task(job, task);
    if (!measure(job->isa, job->rows, span.first, span.last - span.first))
        hr_team_fail(self, HR_ERR_NUMERIC);
}

static void fill_task(hr_member *self, void *untyped, int64_t task) {
    const reading *job = untyped;
    const hr_rows *rows = job->rows;
    const hr_span span = rows_of_task(job, task);
    for (int64_t i = span.first; i < span.last; i++) {
        const hr_real *line = read_line(self, job, i);
        if (rows->entries) list_entries(line, rows->n_cols, rows->entries + rows->starts[i]);
    }
    measure_task(self, untyped, task);
}

/* The solver may never look at most of a table, so a value that is not finite could hide in it. */
static void check_task(hr_member *self, void *untyped, int64_t task) {
    const reading *job = untyped;
    const hr_span span = rows_of_task(job, task);
    for (int64_t i = span.first; i < span.last; i++)
        if (!hr_all_finite(read_line(self, job, i), job->rows->n_cols))
            hr_team_fail(self, HR_ERR_NUMERIC);
}

/* A plan for a pass over `n_values` in all, which the caller gives its task. */
static hr_plan plan_pass(const hr_context *ctx, const char *stage, reading *job, int64_t n_values) {
    const int64_t n_rows = job->rows->n_rows;
    const int64_t length = n_values / hr_max(1, n_rows);
    job->rows_per_task =
        hr_max(HR_STRIP_ROWS, hr_round_up(VALUES_PER_TASK / (length + 1), HR_STRIP_ROWS));
    const int n_threads = hr_team_size(ctx, (double)n_values * SECONDS_PER_VALUE);
    return (hr_plan){stage, n_threads, n_threads, hr_ceil_div(n_rows, job->rows_per_task),
                     NULL,  job};
}

static hr_status run_pass(hr_context *ctx, hr_plan plan, hr_task *task) {
    plan.task = task;
    return hr_team_run(ctx, &plan);
}

hr_status hr_rows_measure(hr_context *ctx, const hr_isa *isa, const char *stage, hr_rows *rows) {
    rows->n_entries = hr_count_entries(rows->sparse);
    reading job = {.isa = isa, .rows = rows};
    return run_pass(ctx, plan_pass(ctx, stage, &job, rows->n_entries), measure_task);
}

static hr_status read_compact(hr_context *ctx, hr_plan plan, hr_rows *rows) {
    HR_CHECK(HR_ALLOC(ctx, &rows->starts, rows->n_rows + 1));
    HR_CHECK(run_pass(ctx, plan, count_task));
    rows->starts[0] = 0;
    for (int64_t i = 0; i < rows->n_rows; i++) rows->starts[i + 1] += rows->starts[i];
    rows->n_entries = rows->starts[rows->n_rows];
    HR_CHECK(HR_ALLOC(ctx, &rows->entries, rows->n_entries));
    return run_pass(ctx, plan, fill_task);
}

/* Over the copy in `values` if there is one, or else over the matrix itself. */
static hr_status read_table(hr_context *ctx, hr_plan plan, const hr_matrix *m, hr_rows *rows) {
    rows->table = rows->values ? (hr_kernel_table){rows->values, HR_REAL_DTYPE, rows->n_cols, 1,
                                                   .cost = HR_LOOKUP_COST}
                               : (hr_kernel_table){m->values,     m->dtype, m->row_stride,
                                                   m->col_stride, m->rows,  .cost = HR_LOOKUP_COST};
    return run_pass(ctx, plan, check_task);
}

static hr_status read_matrix(hr_context *ctx, const hr_isa *isa, const hr_svm_source *source,
                             hr_rows *rows) {
    const int64_t n_values = hr_product(rows->n_rows, rows->n_cols);
    reading job = {isa, source, rows, .line_stride = hr_round_up(rows->n_cols, HR_MAX_LANES)};
    const hr_plan plan = plan_pass(ctx, "training", &job, n_values);
    const bool copied = rows->form == HR_FORM_DENSE ||
                        (rows->form == HR_FORM_TABLE && source->matrix->layout != HR_DENSE);
    HR_CHECK(copied ? HR_ALLOC(ctx, &rows->values, n_values)
                    : HR_ALLOC(ctx, &job.lines, plan.n_threads * job.line_stride));
    hr_status status = HR_OK;
    if (rows->form == HR_FORM_DENSE) status = run_pass(ctx, plan, fill_task);
    else if (rows->form == HR_FORM_COMPACT) status = read_compact(ctx, plan, rows);
    else status = read_table(ctx, plan, source->matrix, rows);
    hr_free(ctx, job.lines);
    return status;
}

hr_status hr_rows_new(hr_context *ctx, const hr_isa *isa, const hr_svm_source *source,
                      hr_rows *rows) {
    const bool chi2 = hr_kernel_is_chi2(source->kernel.kind);
    const hr_matrix *matrix = source->matrix;
    *rows = source->sparse
                ? hr_rows_over(source->sparse, chi2)
                : (hr_rows){.n_rows = matrix->n_rows, .n_cols = matrix->n_cols, .chi2 = chi2};
    HR_CHECK(hr_rows_choose_form(ctx, source, &rows->form));
    if (rows->form != HR_FORM_TABLE) HR_CHECK(HR_ALLOC(ctx, &rows->norms, rows->n_rows));
    return source->sparse ? hr_rows_measure(ctx, isa, "training", rows)
                          : read_matrix(ctx, isa, source, rows);
}

void hr_rows_free(hr_context *ctx, hr_rows *rows) {
    hr_free(ctx, rows->values);
    hr_free(ctx, rows->entries);
    hr_free(ctx, rows->starts);
    hr_free(ctx, rows->norms);
}

/* A few rows at a time */

void hr_row_window_carve(hr_row_window *window, hr_arena *arena, int64_t capacity,
                         const hr_svm_source *source, hr_row_form form) {
    const int64_t n_cols = source->matrix->n_cols;
    *window = (hr_row_window){
        .rows = {.n_cols = n_cols, .form = form, .chi2 = hr_kernel_is_chi2(source->kernel.kind)}};
    HR_CARVE(arena, window->ids, capacity);
    HR_CARVE(arena, window->rows.norms, capacity);
    if (form == HR_FORM_COMPACT) {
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
    const bool compact = rows->form == HR_FORM_COMPACT;
    if (compact) rows->starts[0] = 0;
    for (int64_t i = 0; i < n; i++) {
        hr_real *line = compact ? window->line : rows->values + i * rows->n_cols;
        hr_read_line(matrix, first + i, rows->n_cols, shift, line);
        if (compact) {
            const int64_t start = rows->starts[i];
            rows->starts[i + 1] = start + list_entries(line, rows->n_cols, rows->entries + start);
        }
        window->ids[i] = (int32_t)i;
    }
    *list = (hr_row_list){rows, window->ids, n};
    return measure(isa, rows, 0, n);
}
