/* Threads rank a few neighbouring columns at a time, which share their cache lines in a row. */
#include "backend/cpu/tree/dense_ranks.h"

#include <string.h>

#include "backend/cpu/team.h"
#include "backend/cpu/tree/rank.h"
#include "core/memory.h"
#include "tree/floats.h"

static const double SECONDS_PER_CELL = 5e-9;

enum {
    CELLS_PER_LINE = 16,
    MOST_GROUP = 2 * CELLS_PER_LINE,
    GROUP_BYTES = 16 << 20,
    GROUPS_PER_THREAD = 3,
    TILE_ROWS = 64,
    ROWS_BETWEEN_POLLS = 128 * TILE_ROWS,
    SAMPLED_ROWS = 512,
    COMMON_ONE_IN = 3
};

typedef struct ranking {
    hr_context *ctx;
    const hr_matrix *matrix;
    hr_dense_column *columns;
    int64_t group, stride; /* The columns of a task, and the distance between their cells. */
    hr_ranker *rankers;    /* One for each thread. */
} ranking;

static int64_t carve_rankers(const ranking *job, int n_threads) {
    return hr_rankers_carve(job->rankers, n_threads, job->group * job->stride, job->matrix->n_rows);
}

/* Judged by a sample, since it changes no tree. `counts` is scratch, for each present rank. */
static uint32_t find_common(const hr_rank_cell *cells, int64_t n_rows, uint32_t missing,
                            hr_keyed *counts) {
    const int64_t step = hr_ceil_div(n_rows, SAMPLED_ROWS);
    memset(counts, 0, missing * sizeof *counts);
    uint32_t common = HR_NO_RANK;
    uint64_t most = n_rows / step / COMMON_ONE_IN;
    for (int64_t row = 0; row < n_rows; row += step) {
        const uint32_t rank = cells[row].rank;
        if (rank == missing || ++counts[rank] <= most) continue;
        most = counts[rank];
        common = rank;
    }
    return common;
}

static hr_status rank_column(const ranking *job, const hr_ranker *mine, hr_rank_cell *cells,
                             hr_dense_column *column) {
    const int64_t n_rows = job->matrix->n_rows;
    const hr_ranking found = hr_rank(cells, n_rows, mine->scratch, mine->values);
    if (found.has_infinite) return HR_ERR_NUMERIC;
    const int64_t n_ranks = found.missing + found.has_missing;
    int width = 1;
    while (n_ranks > INT64_C(1) << 8 * width) width *= 2;
    const int64_t value_bytes = (found.missing + 1) * (int64_t)sizeof(float);
    float *values = NULL;
    HR_CHECK(hr_alloc(job->ctx, value_bytes + n_rows * width, 1, false, &values));
    memcpy(values, mine->values, value_bytes);
    char *ranks = (char *)values + value_bytes;
    for (int64_t row = 0; row < n_rows; row++)
        hr_store_rank(ranks + row * width, width, cells[row].rank);
    *column =
        (hr_dense_column){.values = values,
                          .ranks = ranks,
                          .width = width,
                          .missing = found.missing,
                          .common = find_common(cells, n_rows, found.missing, mine->scratch.items),
                          .has_missing = found.has_missing};
    return HR_OK;
}

static void rank_group(hr_member *self, void *untyped, int64_t index) {
    const ranking *job = untyped;
    const hr_matrix *m = job->matrix;
    const hr_ranker *mine = &job->rankers[hr_member_index(self)];
    const int64_t first = index * job->group;
    const int64_t n_cols = hr_min(job->group, m->n_cols - first);
    for (int64_t row = 0; row < m->n_rows; row += TILE_ROWS) {
        if (row % ROWS_BETWEEN_POLLS == 0 && hr_team_stopped(self)) return;
        const hr_span rows = {row, hr_min(m->n_rows, row + TILE_ROWS)};
        for (int64_t c = 0; c < n_cols; c++)
            hr_read_floats(m, rows, first + c, &mine->cells[c * job->stride + row].value);
    }
    for (int64_t c = 0; c < n_cols && !hr_team_stopped(self); c++) {
        const hr_status status =
            rank_column(job, mine, mine->cells + c * job->stride, &job->columns[first + c]);
        if (status != HR_OK) hr_team_fail(self, status);
    }
}

/* Settles the size of a group, and returns the number of threads. Most of the memory is left for
 * the ranks, whose size is not known yet. */
static int divide_work(ranking *job) {
    enum { SHARE = 4 };
    const hr_matrix *m = job->matrix;
    const double seconds = (double)m->n_rows * (double)m->n_cols * SECONDS_PER_CELL;
    int n_threads = (int)hr_min(m->n_cols, hr_team_size(job->ctx, seconds));
    job->stride =
        (hr_ceil_div(m->n_rows, CELLS_PER_LINE) | 1) * CELLS_PER_LINE; /* Spreads cache sets. */
    job->group = hr_min(MOST_GROUP, hr_ceil_div(GROUP_BYTES / sizeof(hr_rank_cell), m->n_rows));
    job->group = hr_min(job->group, hr_ceil_div(m->n_cols, n_threads * GROUPS_PER_THREAD));
    while (!hr_team_affords(job->ctx, n_threads, SHARE * carve_rankers(job, n_threads))) {
        if (job->group > 1) job->group /= 2;
        else if (n_threads > 1) n_threads--;
        else break;
    }
    return n_threads;
}

hr_status hr_dense_ranks_new(hr_context *ctx, const hr_matrix *m, hr_dense_ranks *ranks) {
    *ranks = (hr_dense_ranks){.n_rows = m->n_rows, .n_cols = m->n_cols};
    HR_CHECK(HR_ALLOC_ZERO(ctx, &ranks->columns, m->n_cols));
    ranking job = {.ctx = ctx, .matrix = m, .columns = ranks->columns};
    const int n_threads = divide_work(&job);
    HR_CHECK(hr_alloc(ctx, carve_rankers(&job, n_threads), 1, false, &job.rankers));
    carve_rankers(&job, n_threads);
    const int64_t n_groups = hr_ceil_div(m->n_cols, job.group);
    const hr_plan plan = {NULL, n_threads, n_threads, n_groups, rank_group, &job};
    const hr_status status = hr_team_run_exact(ctx, &plan);
    hr_free(ctx, job.rankers);
    return status;
}

void hr_dense_ranks_clear(hr_context *ctx, hr_dense_ranks *ranks) {
    for (int64_t c = 0; ranks->columns && c < ranks->n_cols; c++)
        hr_free(ctx, ranks->columns[c].values);
    hr_free(ctx, ranks->columns);
    *ranks = (hr_dense_ranks){0};
}
