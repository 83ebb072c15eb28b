/* Passes over sparse rows, which are kept twice: by rows and by columns. */
#include "backend/cpu/linear/room.h"
#include "core/context.h"
#include "core/memory.h"
#include "data/sparse_build.h"

/* Layouts that pad need short pieces. A task has about so many products. */
enum { CSR_PIECE = 4096, PADDED_PIECE = 64, TASK_PRODUCTS = 1 << 18 };

static hr_status alloc_entries(hr_linear_room *room, int64_t n_entries, hr_sparse *m) {
    hr_real *values = NULL;
    m->dtype = HR_REAL_DTYPE;
    HR_CHECK(HR_ALLOC(room->ctx, &m->columns, n_entries));
    HR_CHECK(HR_ALLOC(room->ctx, &values, n_entries));
    m->values = values;
    return HR_OK;
}

static void copy_rows(const hr_linear_room *room, const hr_sparse *rows) {
    const hr_design *design = room->plan->design;
    const int64_t *starts = design->entry_starts;
    for (int64_t g = 0; g < design->n_groups; g++) {
#pragma omp parallel for schedule(dynamic, 256) num_threads(room->n_threads)
        for (int64_t row = design->group_starts[g]; row < design->group_starts[g + 1]; row++)
            hr_design_entries(design, g, row, HR_REAL_DTYPE, rows->columns + starts[row],
                              (hr_real *)rows->values + starts[row]);
    }
}

/* A counting sort, in which each part of the rows has counts of its own. */
static hr_status transpose(const hr_linear_room *room, const hr_sparse *rows, int64_t n_lines,
                           int64_t *starts, const hr_sparse *out) {
    const int64_t *row_starts = room->plan->design->entry_starts;
    const int64_t n_rows = room->rows.n_lines;
    const int n_parts = (int)hr_max(1, hr_min(room->n_threads, row_starts[n_rows] / n_lines / 4));
    int32_t *places = NULL;
    HR_CHECK(HR_ALLOC_ZERO(room->ctx, &places, n_parts * n_lines));
#pragma omp parallel for num_threads(n_parts)
    for (int64_t p = 0; p < n_parts; p++)
        for (int64_t e = row_starts[p * n_rows / n_parts];
             e < row_starts[(p + 1) * n_rows / n_parts]; e++)
            places[p * n_lines + rows->columns[e]]++;
    starts[0] = 0;
    for (int64_t line = 0; line < n_lines; line++) {
        int32_t n_before = 0;
        for (int32_t *count = places + line; count < places + n_parts * n_lines; count += n_lines) {
            n_before += *count;
            *count = n_before - *count;
        }
        starts[line + 1] = starts[line] + n_before;
    }
#pragma omp parallel for num_threads(n_parts)
    for (int64_t p = 0; p < n_parts; p++) {
        for (int64_t row = p * n_rows / n_parts; row < (p + 1) * n_rows / n_parts; row++) {
            for (int64_t e = row_starts[row]; e < row_starts[row + 1]; e++) {
                const int64_t at =
                    starts[rows->columns[e]] + places[p * n_lines + rows->columns[e]]++;
                out->columns[at] = (int32_t)row;
                ((hr_real *)out->values)[at] = ((const hr_real *)rows->values)[e];
            }
        }
    }
    hr_free(room->ctx, places);
    return HR_OK;
}

/* Replaces CSR by the design's layout. */
static hr_status lay_out(const hr_linear_room *room, hr_sparse *m) {
    hr_sparse csr = *m;
    *m = (hr_sparse){.layout = room->plan->design->layout,
                     .dtype = csr.dtype,
                     .n_rows = csr.n_rows,
                     .lengths = csr.lengths};
    csr.lengths = NULL;
    const hr_status status = hr_sparse_allocate(room->ctx, m);
#pragma omp parallel for num_threads(room->n_threads)
    for (int64_t piece = 0; piece < (status == HR_OK ? m->n_rows : 0); piece++) {
        hr_sparse_cursor cursor = hr_sparse_cursor_at(m, piece);
        for (int64_t e = csr.starts[piece]; e < csr.starts[piece + 1]; e++)
            hr_sparse_append(m, &cursor, csr.columns[e], ((const hr_real *)csr.values)[e]);
    }
    hr_sparse_clear(room->ctx, &csr);
    return status;
}

static hr_status cut(const hr_linear_room *room, const int64_t *starts, int64_t n_lines,
                     hr_lines *lines) {
    hr_context *ctx = room->ctx;
    hr_pieces *pieces = &lines->pieces;
    const bool pads = room->plan->design->layout != HR_SPARSE_CSR;
    hr_pieces_cut(starts, n_lines, pads ? PADDED_PIECE : CSR_PIECE, pieces);
    const int64_t n = pieces->entries.n_rows;
    const int64_t task_entries = hr_ceil_div(TASK_PRODUCTS, 4 + room->rows.stride);
    HR_CHECK(HR_ALLOC(ctx, &pieces->entries.starts, n + 1));
    HR_CHECK(HR_ALLOC(ctx, &pieces->entries.lengths, n));
    HR_CHECK(HR_ALLOC(ctx, &pieces->joins, pieces->n_joins));
    HR_CHECK(HR_ALLOC(ctx, &pieces->targets, n));
    HR_CHECK(HR_ALLOC(ctx, &lines->partials, pieces->n_partials * room->rows.stride));
    HR_CHECK(HR_ALLOC(ctx, &lines->tasks, (starts[n_lines] + n) / task_entries + 2));
    hr_pieces_cut(starts, n_lines, pads ? PADDED_PIECE : CSR_PIECE, pieces);
    for (int64_t piece = 0; piece < n; piece++)
        if (pieces->entries.starts[piece] + piece >= lines->n_tasks * task_entries)
            lines->tasks[lines->n_tasks++] = piece;
    lines->tasks[lines->n_tasks] = n;
    return pads ? lay_out(room, &pieces->entries) : HR_OK;
}

hr_status hr_sparse_load(hr_linear_room *room) {
    const hr_design *design = room->plan->design;
    const int64_t n_entries = design->entry_starts[room->rows.n_lines];
    const int64_t n_lines = design->n_groups * design->n_features;
    hr_sparse *rows = &room->by_rows.pieces.entries;
    hr_sparse *columns = &room->by_columns.pieces.entries;
    hr_status status = HR_OK;
    int64_t *starts = NULL;
    HR_TRY(HR_ALLOC(room->ctx, &starts, n_lines + 1));
    HR_TRY(alloc_entries(room, n_entries, rows));
    HR_TRY(alloc_entries(room, n_entries, columns));
    copy_rows(room, rows);
    HR_TRY(hr_poll(room->ctx));
    HR_TRY(transpose(room, rows, n_lines, starts, columns));
    HR_TRY(cut(room, design->entry_starts, room->rows.n_lines, &room->by_rows));
    status = cut(room, starts, n_lines, &room->by_columns);
done:
    hr_free(room->ctx, starts);
    return status;
}

typedef struct product {
    const hr_linear_room *room;
    const hr_lines *lines;
    hr_gather gather;
} product;

static void gather_task(hr_member *self, void *job, int64_t index) {
    const product *p = job;
    (void)self;
    p->room->isa->linear->gather(&p->gather, p->lines->tasks[index], p->lines->tasks[index + 1]);
}

static hr_status multiply(const hr_linear_room *room, const hr_lines *lines, const hr_real *in,
                          bool squares, hr_real *out) {
    const int64_t stride = room->rows.stride;
    product p = {
        room,
        lines,
        {&lines->pieces.entries, lines->pieces.targets, in, out, lines->partials, stride, squares}};
    HR_CHECK(hr_room_tasks(room, lines->n_tasks, gather_task, &p));
#pragma omp parallel for schedule(dynamic, 16)                                                     \
    num_threads(hr_threads_for(room->ctx, lines->pieces.n_partials *stride))
    for (int64_t j = 0; j < lines->pieces.n_joins; j++) {
        const hr_join join = lines->pieces.joins[j];
        for (int64_t i = 0; i < stride; i++) {
            double sum = 0.0;
            for (int64_t part = join.first; part < join.first + join.n; part++)
                sum += lines->partials[part * stride + i];
            out[join.line * stride + i] = (hr_real)sum;
        }
    }
    return HR_OK;
}

hr_status hr_sparse_pass(hr_linear_room *room, const hr_real *from, hr_real *to) {
    if (from)
        HR_CHECK(multiply(room, &room->by_rows, from, false, room->sheets[room->pass.scores]));
    HR_CHECK(hr_room_step(room));
    return to ? multiply(room, &room->by_columns, room->sheets[HR_SHIFTS], room->pass.squares, to)
              : HR_OK;
}
