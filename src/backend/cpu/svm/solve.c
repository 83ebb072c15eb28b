/* Spreads a batch of dual problems over the threads and the memory. Each problem belongs to one
 * solver, the largest first, and threads without a problem help those that have one. */
#include <stdlib.h>

#include "backend/cpu/svm/rows.h"
#include "backend/cpu/svm/solver.h"
#include "backend/cpu/svm/svm.h"
#include "core/context.h"
#include "core/memory.h"

/* A fit computes roughly as many kernel values as its matrix holds, at this much a column. */
static const double SECONDS_PER_COLUMN = 3e-11;

enum { SMALL_BYTES = 16 << 20 };

typedef struct queued {
    int64_t problem;
    double cost;
} queued;

typedef struct job {
    const hr_isa *isa;
    const hr_dual_batch *batch;
    hr_rows *rows; /* For each source; sources that share rows leave all but the first empty. */
    int64_t *rows_of;
    queued *queue;
    double total_cost;
    hr_gram_limits limits;
    hr_solver *solvers;
    int n_solvers;
} job;

static const hr_rows *problem_rows(const job *work, int64_t problem) {
    return &work->rows[work->rows_of[work->batch->problems[problem].source]];
}

static hr_status read_sources(hr_context *ctx, job *work) {
    const hr_svm_source *sources = work->batch->sources;
    for (int64_t s = 0; s < work->batch->n_sources; s++) {
        int64_t same = 0;
        while (sources[same].matrix != sources[s].matrix || sources[same].shift != sources[s].shift)
            same++;
        work->rows_of[s] = same;
        if (same == s) HR_CHECK(hr_rows_new(ctx, work->isa, &sources[s], &work->rows[s]));
    }
    return HR_OK;
}

static int costliest_first(const void *left, const void *right) {
    const queued *a = left;
    const queued *b = right;
    return (a->cost < b->cost) - (a->cost > b->cost);
}

/* Orders the problems, and finds what a solver needs in order to take any of them. */
static void size_up(job *work) {
    hr_gram_limits *limits = &work->limits;
    for (int64_t p = 0; p < work->batch->n_problems; p++) {
        const int64_t n = work->batch->problems[p].n;
        const hr_rows *rows = problem_rows(work, p);
        work->queue[p] = (queued){p, 1.0 + (double)n * (double)n * (double)hr_rows_cost(rows)};
        work->total_cost += work->queue[p].cost;
        limits->n_variables = hr_max(limits->n_variables, n);
        limits->n_cols = hr_max(limits->n_cols, rows->n_cols);
        limits->tile_size = hr_max(limits->tile_size, hr_solver_set_size(rows, n));
        if (hr_gram_wants_cache(rows))
            limits->n_cached_values =
                hr_max(limits->n_cached_values, n * hr_round_up(n, HR_MAX_LANES));
    }
    qsort(work->queue, work->batch->n_problems, sizeof *work->queue, costliest_first);
}

static int64_t solver_bytes(const job *work, int64_t n_cached_values) {
    hr_solver solver;
    hr_arena arena = {0};
    hr_gram_limits limits = work->limits;
    limits.n_cached_values = n_cached_values;
    hr_solver_carve(&solver, &arena, work->isa, limits, work->batch->shrinking);
    return arena.n_bytes + (int64_t)sizeof solver;
}

/* Settles the number of solvers and their caches. Short of memory, the caches go first. */
static void fit_memory(hr_context *ctx, job *work, int n_threads) {
    int64_t n_solvers = hr_min(n_threads, work->batch->n_problems);
    const int64_t allowed = hr_product(work->batch->cache_bytes, n_threads) / n_solvers;
    int64_t n_cached = hr_min(work->limits.n_cached_values, allowed / (int64_t)sizeof(float));
    if (hr_memory_cap(ctx) > 0 || solver_bytes(work, n_cached) > SMALL_BYTES / n_solvers) {
        const int64_t left = hr_team_memory(ctx, n_threads);
        n_solvers = hr_max(1, hr_min(n_solvers, left / solver_bytes(work, 0)));
        const int64_t spare = left / n_solvers - solver_bytes(work, 1);
        n_cached = hr_max(0, hr_min(n_cached, spare / (int64_t)sizeof(float)));
    }
    work->n_solvers = (int)n_solvers;
    work->limits.n_cached_values = n_cached;
}

static hr_arena carve_solvers(job *work, void *memory) {
    hr_arena arena = {memory, 0};
    hr_solver unused;
    HR_CARVE(&arena, work->solvers, work->n_solvers);
    for (int i = 0; i < work->n_solvers; i++)
        hr_solver_carve(memory ? &work->solvers[i] : &unused, &arena, work->isa, work->limits,
                        work->batch->shrinking);
    return arena;
}

static void solve_task(hr_member *self, void *untyped, int64_t index) {
    const job *work = untyped;
    const queued next = work->queue[index];
    hr_solver_run(&work->solvers[hr_member_index(self)], self, work->batch, next.problem,
                  problem_rows(work, next.problem), next.cost / work->total_cost);
}

static hr_status run_solvers(hr_context *ctx, job *work) {
    size_up(work);
    const int n_threads = hr_team_size(ctx, work->total_cost * SECONDS_PER_COLUMN);
    fit_memory(ctx, work, n_threads);
    char *memory = NULL;
    HR_CHECK(HR_ALLOC(ctx, &memory, carve_solvers(work, NULL).n_bytes));
    carve_solvers(work, memory);
    const hr_plan plan = {"training", n_threads, work->n_solvers, work->batch->n_problems,
                          solve_task, work};
    const hr_status status = hr_team_run(ctx, &plan);
    hr_free(ctx, memory);
    return status;
}

hr_status hr_cpu_svm_solve(const hr_worker *worker, hr_dual_batch *batch) {
    hr_context *ctx = worker->ctx;
    job work = {.batch = batch};
    HR_CHECK(hr_isa_choose(ctx, &work.isa));
    if (batch->n_problems == 0) return HR_OK;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &work.rows, batch->n_sources));
    hr_status status = HR_OK;
    HR_TRY(HR_ALLOC(ctx, &work.rows_of, batch->n_sources));
    HR_TRY(HR_ALLOC(ctx, &work.queue, batch->n_problems));
    HR_TRY(read_sources(ctx, &work));
    HR_TRY(run_solvers(ctx, &work));
done:
    for (int64_t s = 0; s < batch->n_sources; s++) hr_rows_free(ctx, &work.rows[s]);
    hr_free(ctx, work.queue);
    hr_free(ctx, work.rows_of);
    hr_free(ctx, work.rows);
    return status;
}
