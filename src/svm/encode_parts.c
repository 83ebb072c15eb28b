/* Dividing rows into their parts, in two passes that share one walk: to measure, and to store. */
#include "svm/encode_parts.h"

#include "core/context.h"
#include "core/memory.h"
#include "data/entries.h"
#include "data/sparse_build.h"

/* Takes the entries of one part of a row: counts them and, given a `part`, stores them. */
typedef struct sink {
    const hr_sparse *part;
    hr_sparse_cursor cursor;
    int32_t length;
} sink;

typedef struct row_sinks {
    sink dense, sparse;
    double extra;
    bool valid;
} row_sinks;

static inline void emit(sink *to, int64_t position, double value) {
    if (value == 0.0) return;
    if (to->part) hr_sparse_append(to->part, &to->cursor, (int32_t)position, value);
    to->length++;
}

/* Emits the shifted columns from `next` up to `position`, where the row has no entry. */
static inline int64_t emit_absent(const hr_column_plan *plan, int64_t next, int64_t position,
                                  sink *to) {
    for (; next < plan->n_shifted && plan->shifted[next].position < position; next++)
        emit(to, plan->shifted[next].position, -plan->shifted[next].shift);
    return next;
}

/* Always inlined, so that each pass loses the work that only the other needs. */
static inline __attribute__((always_inline)) row_sinks
walk_row(const hr_column_plan *plan, const hr_matrix *m, int64_t row, row_sinks to) {
    const hr_kernel_kind kind = plan->request.kernel.kind;
    const hr_span span = hr_row_entries(m, row);
    int64_t next = 0;
    to.valid = true;
    for (int64_t e = span.first; e < span.last; e++) {
        hr_entry entry = hr_entry_at(m, row, e);
        const int64_t place = hr_plan_place(plan, entry.column);
        to.valid &= hr_kernel_takes(kind, entry.value);
        if (place < 0) {
            emit(&to.dense, -place - 1, entry.value);
        } else if (place == 0) {
            to.extra += hr_kernel_norm_term(kind, entry.value);
        } else {
            next = emit_absent(plan, next, place - 1, &to.sparse);
            if (next < plan->n_shifted && plan->shifted[next].position == place - 1)
                entry.value -= plan->shifted[next++].shift;
            emit(&to.sparse, place - 1, entry.value);
        }
    }
    emit_absent(plan, next, plan->n_sparse, &to.sparse);
    return to;
}

typedef struct division {
    const hr_column_plan *plan;
    const hr_matrix *matrix;
    int64_t first_row, n_rows;
    int n_threads;
} division;

static hr_status measure_rows(const division *job, const hr_row_parts *parts, double *extra) {
    bool valid = true;
#pragma omp parallel for num_threads(job->n_threads) schedule(dynamic, 256) reduction(&& : valid)
    for (int64_t i = 0; i < job->n_rows; i++) {
        const row_sinks row = walk_row(job->plan, job->matrix, job->first_row + i, (row_sinks){0});
        if (parts->dense.lengths) parts->dense.lengths[i] = row.dense.length;
        if (parts->sparse.lengths) parts->sparse.lengths[i] = row.sparse.length;
        if (extra) extra[i] = row.extra;
        valid = valid && row.valid;
    }
    return valid ? HR_OK : HR_ERR_NUMERIC;
}

static sink sink_into(const hr_sparse *part, int64_t row) {
    return part->lengths ? (sink){part, hr_sparse_cursor_at(part, row), 0} : (sink){0};
}

static void store_rows(const division *job, const hr_row_parts *parts) {
#pragma omp parallel for num_threads(job->n_threads) schedule(dynamic, 256)
    for (int64_t i = 0; i < job->n_rows; i++) {
        const row_sinks to = {.dense = sink_into(&parts->dense, i),
                              .sparse = sink_into(&parts->sparse, i)};
        walk_row(job->plan, job->matrix, job->first_row + i, to);
    }
}

static hr_sparse_layout choose_layout(hr_svm_layout layout, hr_sparse_layout preferred,
                                      const hr_sparse *m) {
    if (layout != HR_LAYOUT_AUTO) return (hr_sparse_layout)(layout - HR_LAYOUT_CSR);
    const int64_t n_entries = hr_sparse_count_slots(HR_SPARSE_CSR, m->lengths, m->n_rows);
    const int64_t padding = hr_sparse_count_slots(preferred, m->lengths, m->n_rows) - n_entries;
    return padding > n_entries / 2 ? HR_SPARSE_CSR : preferred;
}

static hr_status begin_part(hr_context *ctx, hr_dtype dtype, int64_t n_rows, int64_t n_cols,
                            hr_sparse *part) {
    if (n_cols == 0) return HR_OK;
    *part =
        (hr_sparse){.layout = HR_SPARSE_CSR, .dtype = dtype, .n_rows = n_rows, .n_cols = n_cols};
    return HR_ALLOC(ctx, &part->lengths, n_rows);
}

static hr_matrix without_columns(int64_t n_rows) {
    static const float nothing = 0.0F;
    return (hr_matrix){.n_rows = n_rows,
                       .layout = HR_DENSE,
                       .dtype = HR_F32,
                       .values = &nothing,
                       .col_stride = 1,
                       .gpu = HR_ON_HOST};
}

hr_status hr_row_parts_make(hr_context *ctx, const hr_column_plan *plan, hr_svm_layout layout,
                            const hr_matrix *m, hr_span rows, hr_row_parts *parts, double *extra) {
    const division job = {plan, m, rows.first, rows.last - rows.first,
                          hr_threads_for(ctx, hr_count_entries(m, rows))};
    const hr_dtype precision = plan->request.wide ? HR_F64 : HR_F32;
    *parts = (hr_row_parts){.matrix = without_columns(job.n_rows)};
    HR_CHECK(begin_part(ctx, m->dtype, job.n_rows, plan->n_dense, &parts->dense));
    HR_CHECK(begin_part(ctx, precision, job.n_rows, plan->n_sparse, &parts->sparse));
    HR_CHECK(measure_rows(&job, parts, extra));
    if (plan->n_dense > 0) {
        HR_CHECK(hr_sparse_allocate(ctx, &parts->dense));
        parts->matrix = hr_sparse_as_matrix(&parts->dense);
    }
    if (plan->n_sparse > 0) {
        parts->sparse.layout = choose_layout(layout, plan->request.rule.layout, &parts->sparse);
        HR_CHECK(hr_sparse_allocate(ctx, &parts->sparse));
    }
    HR_CHECK(hr_poll(ctx));
    store_rows(&job, parts);
    return HR_OK;
}

void hr_row_parts_clear(hr_context *ctx, hr_row_parts *parts) {
    hr_sparse_clear(ctx, &parts->dense);
    hr_sparse_clear(ctx, &parts->sparse);
}
