/* The entries are turned from rows to columns by counting, and threads then rank the columns. */
#include "backend/cpu/tree/sparse_ranks.h"

#include <string.h>

#include "backend/cpu/team.h"
#include "core/context.h"
#include "core/memory.h"

static const double SECONDS_PER_ENTRY = 1e-8;

enum { LISTS_PER_TASK = 64, ROWS_BETWEEN_POLLS = 256 };

typedef struct ranking {
    const hr_sparse_ranks *ranks;
    int64_t longest;    /* Of the lists. */
    hr_ranker *rankers; /* One for each thread. */
} ranking;

/* Every array lies in the allocation of the first. */
static hr_arena carve_ranks(hr_sparse_ranks *ranks, int64_t n_rows, void *memory) {
    hr_arena arena = {memory, 0};
    const int64_t n_lists = ranks->used.n;
    const int64_t n_entries = ranks->used.n_nonzeros;
    HR_CARVE(&arena, ranks->starts, n_lists + 2);
    HR_CARVE(&arena, ranks->rows, n_entries);
    HR_CARVE(&arena, ranks->cells, n_entries);
    HR_CARVE(&arena, ranks->zeros, n_lists);
    HR_CARVE(&arena, ranks->missing, n_lists);
    HR_CARVE(&arena, ranks->values, n_entries + 2 * n_lists);
    HR_CARVE(&arena, ranks->row_starts, n_rows + 1);
    HR_CARVE(&arena, ranks->row_lists, n_entries);
    return arena;
}

/* Lists each row's non-zeros, and counts those of list l in starts[l + 2]. */
static hr_status list_rows(hr_context *ctx, const hr_matrix *m, hr_sparse_ranks *ranks) {
    memset(ranks->starts, 0, (ranks->used.n + 2) * sizeof *ranks->starts);
    int64_t n = ranks->row_starts[0] = 0;
    for (int64_t row = 0; row < m->n_rows; row++) {
        if (row % ROWS_BETWEEN_POLLS == 0) HR_CHECK(hr_poll(ctx));
        const hr_span span = hr_csr_row(m, row);
        for (int64_t e = span.first; e < span.last; e++) {
            if (hr_real_at(m->values, m->dtype, e) == 0.0) continue;
            const int64_t list = hr_sparse_ranks_list(ranks, hr_csr_column(m, e));
            ranks->row_lists[n++] = (int32_t)list;
            ranks->starts[list + 2]++;
        }
        ranks->row_starts[row + 1] = n;
    }
    return HR_OK;
}

/* Gives each list its rows, with values in place of ranks. Meanwhile starts[l + 1] moves from the
 * start of list l to its end. */
static hr_status fill_lists(hr_context *ctx, const hr_matrix *m, hr_sparse_ranks *ranks) {
    for (int64_t list = 0; list < ranks->used.n; list++)
        ranks->starts[list + 2] += ranks->starts[list + 1];
    const int32_t *next_list = ranks->row_lists;
    for (int64_t row = 0; row < m->n_rows; row++) {
        if (row % ROWS_BETWEEN_POLLS == 0) HR_CHECK(hr_poll(ctx));
        const hr_span span = hr_csr_row(m, row);
        for (int64_t e = span.first; e < span.last; e++) {
            const double x = hr_real_at(m->values, m->dtype, e);
            if (x == 0.0) continue;

            const int64_t at = ranks->starts[*next_list++ + 1]++;
            ranks->rows[at] = (int32_t)row;
            ranks->cells[at].value = (float)x;
        }
    }
    return HR_OK;
}

static void rank_lists(hr_member *self, void *untyped, int64_t index) {
    const ranking *job = untyped;
    const hr_sparse_ranks *ranks = job->ranks;
    const hr_ranker *mine = &job->rankers[hr_member_index(self)];
    const int64_t last = hr_min(ranks->used.n, (index + 1) * LISTS_PER_TASK);
    for (int64_t list = index * LISTS_PER_TASK; list < last; list++) {
        hr_rank_cell *entries = ranks->cells + ranks->starts[list];
        const int64_t n = ranks->starts[list + 1] - ranks->starts[list];
        memcpy(mine->cells, entries, n * sizeof *entries);
        mine->cells[n].value = 0.0F;
        const hr_ranking found =
            hr_rank(mine->cells, n + 1, mine->scratch, hr_sparse_ranks_values(ranks, list));
        if (found.has_infinite) hr_team_fail(self, HR_ERR_NUMERIC);
        memcpy(entries, mine->cells, n * sizeof *entries);
        ranks->zeros[list] = mine->cells[n].rank;
        ranks->missing[list] = found.missing;
    }
}

static int64_t carve_rankers(const ranking *job, int n_threads) {
    return hr_rankers_carve(job->rankers, n_threads, job->longest + 1, job->longest + 1);
}

static hr_status rank_all(hr_context *ctx, const hr_sparse_ranks *ranks) {
    ranking job = {.ranks = ranks};
    for (int64_t list = 0; list < ranks->used.n; list++)
        job.longest = hr_max(job.longest, ranks->starts[list + 1] - ranks->starts[list]);
    int n_threads = hr_team_size(ctx, (double)ranks->used.n_nonzeros * SECONDS_PER_ENTRY);
    while (n_threads > 1 && !hr_team_affords(ctx, n_threads, carve_rankers(&job, n_threads)))
        n_threads--;
    HR_CHECK(hr_alloc(ctx, carve_rankers(&job, n_threads), 1, false, &job.rankers));
    carve_rankers(&job, n_threads);
    const hr_plan plan = {
        NULL, n_threads, n_threads, hr_ceil_div(ranks->used.n, LISTS_PER_TASK), rank_lists, &job};
    const hr_status status = hr_team_run_exact(ctx, &plan);
    hr_free(ctx, job.rankers);
    return status;
}

hr_status hr_sparse_ranks_new(hr_context *ctx, const hr_matrix *m, hr_sparse_ranks *ranks) {
    *ranks = (hr_sparse_ranks){0};
    HR_CHECK(hr_column_table_find(ctx, m, &ranks->table, &ranks->used));
    for (int64_t list = 0; list < ranks->used.n; list++)
        *hr_column_cell(&ranks->table, ranks->used.columns[list]) = (int32_t)list + 1;
    char *memory = NULL;
    HR_CHECK(HR_ALLOC(ctx, &memory, carve_ranks(ranks, m->n_rows, NULL).n_bytes));
    carve_ranks(ranks, m->n_rows, memory);
    HR_CHECK(list_rows(ctx, m, ranks));
    HR_CHECK(fill_lists(ctx, m, ranks));
    return rank_all(ctx, ranks);
}

void hr_sparse_ranks_clear(hr_context *ctx, hr_sparse_ranks *ranks) {
    hr_column_table_clear(ctx, &ranks->table);
    hr_free(ctx, ranks->used.columns);
    hr_free(ctx, ranks->starts);
    *ranks = (hr_sparse_ranks){0};
}
