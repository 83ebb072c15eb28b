/* Threads rank a few neighbouring columns at a time, which share their cache lines in a row. */
#include "backend/cpu/tree/dense_ranks.h"

#include "backend/cpu/specialise.h"
#include "backend/cpu/team.h"
#include "backend/cpu/tree/rank.h"
#include "core/memory.h"

static const double SECONDS_TO_RANK = 5e-9, SECONDS_TO_COPY = 5e-10; /* One cell. */

enum {
    MOST_GROUP = 16,
    GROUP_BYTES = 16 << 20,
    GROUPS_PER_THREAD = 3,
    CACHE_BYTES = 1 << 20, /* About a core's second-level cache. */
    COPIED_ROWS = 256,
    ROWS_BETWEEN_POLLS = 1 << 14
};

/* A thread's memory for a group of columns. */
typedef struct desk {
    uint32_t *keys;
    float *values;
    hr_sorter sorter;
} desk;

typedef struct ranking {
    hr_context *ctx;
    const hr_matrix *matrix;
    hr_dense_column *columns;
    int64_t group, stride; /* The columns of a task, and the distance between their keys. */
    desk *desks;
} ranking;

HR_SPECIALISED uint32_t load_rank(const char *at, int width) {
    return width == 1   ? *(const uint8_t *)at
           : width == 2 ? *(const uint16_t *)at
                        : *(const uint32_t *)at;
}

HR_SPECIALISED void store_rank(char *at, int width, uint32_t rank) {
    if (width == 1) *(uint8_t *)at = (uint8_t)rank;
    else if (width == 2) *(uint16_t *)at = (uint16_t)rank;
    else *(uint32_t *)at = rank;
}

/* ---- By columns ---- */

static hr_arena carve_desks(ranking *job, int n_threads, void *memory) {
    hr_arena arena = {memory, 0};
    desk unused;
    HR_CARVE(&arena, job->desks, n_threads);
    for (int i = 0; i < n_threads; i++) {
        desk *mine = memory ? &job->desks[i] : &unused;
        HR_CARVE(&arena, mine->keys, job->group * job->stride);
        HR_CARVE(&arena, mine->values, job->matrix->n_rows + 1);
        hr_sorter_carve(&mine->sorter, &arena, job->matrix->n_rows);
    }
    return arena;
}

/* Returns false if a value is infinite. */
static bool read_keys(const ranking *job, hr_span rows, hr_span columns, uint32_t *keys) {
    const hr_matrix m = *job->matrix;
    bool infinite = false;
    for (int64_t row = rows.first; row < rows.last; row++) {
        for (int64_t c = columns.first; c < columns.last; c++) {
            const float x = (float)hr_matrix_value(&m, row, c);
            infinite |= isinf(x) != 0;
            keys[(c - columns.first) * job->stride + row] = hr_float_key(x);
        }
    }
    return !infinite;
}

static hr_status rank_column(const ranking *job, const desk *mine, uint32_t *keys,
                             hr_dense_column *column) {
    const int64_t n_rows = job->matrix->n_rows;
    column->missing = hr_rank(&mine->sorter, keys, n_rows, mine->values);
    const uint32_t highest = keys[hr_keyed_position(mine->sorter.sorted[n_rows - 1])];
    const int width = highest <= UINT8_MAX ? 1 : highest <= UINT16_MAX ? 2 : 4;
    const int64_t value_bytes = (column->missing + 1) * (int64_t)sizeof(float);
    HR_CHECK(hr_alloc(job->ctx, value_bytes + n_rows * width, 1, false, &column->values));
    memcpy(column->values, mine->values, value_bytes);
    char *ranks = (char *)column->values + value_bytes;
    for (int64_t row = 0; row < n_rows; row++) store_rank(ranks + row * width, width, keys[row]);
    column->ranks = ranks;
    column->width = width;
    return HR_OK;
}

static void rank_group(hr_member *self, void *untyped, int64_t index) {
    const ranking *job = untyped;
    const hr_matrix *m = job->matrix;
    const desk *mine = &job->desks[hr_member_index(self)];
    const hr_span columns = {index * job->group, hr_min(m->n_cols, (index + 1) * job->group)};
    for (int64_t row = 0; row < m->n_rows && !hr_team_stopped(self); row += ROWS_BETWEEN_POLLS) {
        const hr_span rows = {row, hr_min(m->n_rows, row + ROWS_BETWEEN_POLLS)};
        if (!read_keys(job, rows, columns, mine->keys)) hr_team_fail(self, HR_ERR_NUMERIC);
    }
    for (int64_t c = columns.first; c < columns.last && !hr_team_stopped(self); c++) {
        uint32_t *keys = mine->keys + (c - columns.first) * job->stride;
        const hr_status status = rank_column(job, mine, keys, &job->columns[c]);
        if (status != HR_OK) hr_team_fail(self, status);
    }
}

/* Settles the size of a group, and returns the number of threads. */
static int divide_work(ranking *job) {
    const hr_matrix *m = job->matrix;
    const int64_t n_cells = hr_product(m->n_rows, m->n_cols);
    int n_threads =
        (int)hr_min(m->n_cols, hr_team_size(job->ctx, (double)n_cells * SECONDS_TO_RANK));
    job->stride = (hr_ceil_div(m->n_rows, MOST_GROUP) | 1) * MOST_GROUP; /* Spreads cache sets. */
    job->group = hr_min(MOST_GROUP, hr_ceil_div(GROUP_BYTES / sizeof(uint32_t), m->n_rows));
    job->group = hr_min(job->group, hr_ceil_div(m->n_cols, n_threads * GROUPS_PER_THREAD));
    /* The desks leave room for the ranks, at their widest and with a value for each. */
    const int64_t most_result = hr_min(hr_product(n_cells, 8), INT64_MAX / 2);
    for (;;) {
        const int64_t n_bytes = carve_desks(job, n_threads, NULL).n_bytes;
        if (hr_team_affords(job->ctx, n_threads, n_bytes + hr_min(most_result, 3 * n_bytes))) break;
        if (job->group > 1) job->group /= 2;
        else if (n_threads > 1) n_threads--;
        else break;
    }
    return n_threads;
}

/* Wider ranks come first in a row, so that each is aligned. */
static void lay_out_row(hr_dense_ranks *ranks) {
    int widest = 1;
    for (int width = 4; width > 0; width /= 2) {
        for (int64_t c = 0; c < ranks->n_cols; c++) {
            if (ranks->columns[c].width != width) continue;
            if (ranks->row_bytes == 0) widest = width;
            ranks->columns[c].offset = ranks->row_bytes;
            ranks->row_bytes += width;
        }
    }
    ranks->row_bytes = hr_round_up(ranks->row_bytes, widest);
}

hr_status hr_dense_ranks_new(hr_context *ctx, const hr_matrix *m, hr_dense_ranks *ranks) {
    *ranks = (hr_dense_ranks){.n_rows = m->n_rows, .n_cols = m->n_cols};
    HR_CHECK(HR_ALLOC_ZERO(ctx, &ranks->columns, m->n_cols));
    ranking job = {.ctx = ctx, .matrix = m, .columns = ranks->columns};
    const int n_threads = divide_work(&job);
    char *memory = NULL;
    HR_CHECK(HR_ALLOC(ctx, &memory, carve_desks(&job, n_threads, NULL).n_bytes));
    carve_desks(&job, n_threads, memory);
    const hr_plan plan = {NULL,       n_threads, n_threads, hr_ceil_div(m->n_cols, job.group),
                          rank_group, &job};
    const hr_status status = hr_team_run_exact(ctx, &plan);
    hr_free(ctx, memory);
    if (status == HR_OK) lay_out_row(ranks);
    return status;
}

void hr_dense_ranks_clear(hr_context *ctx, hr_dense_ranks *ranks) {
    for (int64_t c = 0; ranks->columns && c < ranks->n_cols; c++)
        hr_free(ctx, ranks->columns[c].values);
    hr_free(ctx, ranks->columns);
    hr_free(ctx, ranks->by_rows);
    *ranks = (hr_dense_ranks){0};
}

/* ---- By rows ---- */

int64_t hr_dense_ranks_copy_bytes(const hr_dense_ranks *ranks) {
    const int64_t n_bytes = ranks->n_rows * ranks->row_bytes;
    return n_bytes > CACHE_BYTES ? n_bytes : 0;
}

static void copy_rows(hr_member *self, void *untyped, int64_t index) {
    (void)self;
    const hr_dense_ranks ranks = *(const hr_dense_ranks *)untyped;
    const int64_t first = index * COPIED_ROWS;
    const int64_t last = hr_min(ranks.n_rows, first + COPIED_ROWS);
    for (int64_t c = 0; c < ranks.n_cols; c++) {
        const hr_dense_column column = ranks.columns[c];
        for (int64_t row = first; row < last; row++)
            store_rank(ranks.by_rows + row * ranks.row_bytes + column.offset, column.width,
                       load_rank((const char *)column.ranks + row * column.width, column.width));
    }
}

hr_status hr_dense_ranks_copy(hr_context *ctx, hr_dense_ranks *ranks) {
    HR_CHECK(HR_ALLOC(ctx, &ranks->by_rows, ranks->n_rows * ranks->row_bytes));
    ranks->few_rows = CACHE_BYTES / ranks->row_bytes;
    const int n_threads =
        hr_team_size(ctx, (double)(ranks->n_rows * ranks->n_cols) * SECONDS_TO_COPY);
    const hr_plan plan = {NULL,      n_threads, n_threads, hr_ceil_div(ranks->n_rows, COPIED_ROWS),
                          copy_rows, ranks};
    return hr_team_run_exact(ctx, &plan);
}

/* ---- Reading ---- */

HR_SPECIALISED void gather(const char *ranks, int64_t stride, int width, const int32_t *rows,
                           hr_keys *keys) {
    uint32_t *out = keys->keys;
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    for (int64_t i = 0, n = keys->n; i < n; i++) {
        const uint32_t rank = load_rank(ranks + rows[i] * stride, width);
        out[i] = rank;
        low = rank < low ? rank : low;
        high = rank > high ? rank : high;
    }
    keys->low = low;
    keys->high = high;
}

void hr_dense_ranks_read(const hr_dense_ranks *ranks, int64_t column, const int32_t *rows,
                         hr_keys *keys) {
    const hr_dense_column *c = &ranks->columns[column];
    const bool few = keys->n <= ranks->few_rows;
    const char *first = few ? ranks->by_rows + c->offset : c->ranks;
    const int64_t stride = few ? ranks->row_bytes : c->width;
    if (c->width == 1) gather(first, stride, 1, rows, keys);
    else if (c->width == 2) gather(first, stride, 2, rows, keys);
    else gather(first, stride, 4, rows, keys);
}
