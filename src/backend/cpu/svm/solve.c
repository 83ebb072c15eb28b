/* Spreads a batch of dual problems over the threads and the memory. Each problem belongs to one
 * solver, the largest first, and threads without a problem help those that have one. */
#include <stdlib.h>

#include "backend/cpu/svm/rows.h"
#include "backend/cpu/svm/solver.h"
#include "backend/cpu/svm/svm.h"
#include "backend/cpu/svm/table.h"
#include "core/context.h"
#include "core/memory.h"

typedef struct queued {
    int64_t problem;
    double cost;
} queued;

/* A source, ready for the solvers. */
typedef struct prepared {
    hr_rows own; /* Empty if an earlier source has the same rows. */
    hr_shared_table table;
    const hr_rows *rows; /* The rows, or the table that stands in for them. */
    hr_panel_shape shape;
} prepared;

/* All sources of a batch, as a shelf holds them. */
typedef struct stock {
    int64_t n_sources;
    prepared sources[];
} stock;

typedef struct job {
    const hr_isa *isa;
    const hr_dual_batch *batch;
    prepared *sources;
    bool from_shelf;
    queued *queue;
    double total_cost;
    int64_t cache_bytes; /* For all threads, less what tables have taken. */
    hr_gram_limits limits;
    hr_solver *solvers;
    int n_solvers;
} job;

static const prepared *source_of(const job *work, int64_t problem) {
    return &work->sources[work->batch->problems[problem].source];
}

/* The norms and the form of rows depend on the product, but not on the rest of the kernel. */
static bool have_same_rows(const hr_svm_source *a, const hr_svm_source *b) {
    return a->matrix == b->matrix && a->shift == b->shift && a->sparse == b->sparse &&
           hr_kernel_is_chi2(a->kernel.kind) == hr_kernel_is_chi2(b->kernel.kind) &&
           (a->kernel.kind == HR_PRECOMPUTED) == (b->kernel.kind == HR_PRECOMPUTED);
}

static void use_rows(const job *work, prepared *source, const hr_rows *rows) {
    source->rows = rows;
    source->shape = hr_panel_shape_of(work->isa, rows, HR_MAX_WORKING_SET);
}

static hr_status read_sources(hr_context *ctx, job *work) {
    const hr_svm_source *sources = work->batch->sources;
    for (int64_t s = 0; s < work->batch->n_sources; s++) {
        int64_t same = 0;
        while (!have_same_rows(&sources[same], &sources[s])) same++;
        hr_rows *rows = &work->sources[same].own;
        if (same == s) HR_CHECK(hr_rows_new(ctx, work->isa, &sources[s], rows));
        use_rows(work, &work->sources[s], rows);
    }
    return HR_OK;
}

static int costliest_first(const void *left, const void *right) {
    const queued *a = left;
    const queued *b = right;
    return (a->cost < b->cost) - (a->cost > b->cost);
}

static void order_problems(job *work) {
    for (int64_t p = 0; p < work->batch->n_problems; p++) {
        const double n = (double)work->batch->problems[p].n;
        work->queue[p] = (queued){p, 1.0 + n * n * (double)hr_rows_cost(source_of(work, p)->rows)};
        work->total_cost += work->queue[p].cost;
    }
    qsort(work->queue, work->batch->n_problems, sizeof *work->queue, costliest_first);
}

/* Finds what a solver needs in order to take any of the problems. */
static void size_up(job *work) {
    hr_gram_limits limits = {0};
    for (int64_t p = 0; p < work->batch->n_problems; p++) {
        const int64_t n = work->batch->problems[p].n;
        const prepared *source = source_of(work, p);
        const hr_set_sizes sizes = hr_solver_set_sizes(source->rows, n, work->batch->warm);
        const int64_t n_panels = hr_ceil_div(sizes.n_packed, source->shape.width);
        limits.n_variables = hr_max(limits.n_variables, n);
        limits.n_cols = hr_max(limits.n_cols, source->shape.n_cols);
        limits.n_slots = hr_max(limits.n_slots, n_panels * source->shape.n_mapped);
        limits.n_packed = hr_max(limits.n_packed, sizes.n_packed);
        limits.set_size = hr_max(limits.set_size, sizes.limit);
        if (hr_gram_wants_cache(source->rows) && !source->table.memory)
            limits.n_cached_values =
                hr_max(limits.n_cached_values, n * hr_round_up(n, HR_MAX_LANES));
    }
    work->limits = limits;
}

static int64_t solver_bytes(const job *work, int64_t n_cached_values) {
    hr_solver solver;
    hr_arena arena = {0};
    hr_gram_limits limits = work->limits;
    limits.n_cached_values = n_cached_values;
    hr_solver_carve(&solver, &arena, work->isa, limits, work->batch->shrinking);
    return arena.n_bytes + (int64_t)sizeof solver;
}

/* Tables come out of the caches' budget, and never cost a thread its solver. */
static hr_status share_tables(hr_context *ctx, job *work, int n_threads) {
    const int64_t n_solvers = hr_min(n_threads, work->batch->n_problems);
    const int64_t reserve = hr_product(n_solvers, solver_bytes(work, 0));
    for (int64_t s = 0; s < work->batch->n_sources; s++) {
        prepared *source = &work->sources[s];
        if (!work->from_shelf)
            HR_CHECK(hr_table_share(ctx, work->isa, work->batch, s, source->rows, work->cache_bytes,
                                    reserve, &source->table));
        work->cache_bytes -= source->table.n_bytes;
        if (source->table.memory) use_rows(work, source, &source->table.rows);
    }
    return HR_OK;
}

/* Settles the number of solvers and their caches. Short of memory, the caches go first. */
static void fit_memory(hr_context *ctx, job *work, int n_threads) {
    int64_t n_solvers = hr_min(n_threads, work->batch->n_problems);
    const int64_t allowed = work->cache_bytes / n_solvers;
    int64_t n_cached = hr_min(work->limits.n_cached_values, allowed / (int64_t)sizeof(hr_real));
    if (!hr_team_affords(ctx, n_threads, hr_product(n_solvers, solver_bytes(work, n_cached)))) {
        const int64_t left = hr_team_memory(ctx, n_threads);
        n_solvers = hr_max(1, hr_min(n_solvers, left / solver_bytes(work, 0)));
        const int64_t spare = left / n_solvers - solver_bytes(work, 1);
        n_cached = hr_max(0, hr_min(n_cached, spare / (int64_t)sizeof(hr_real)));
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
    const prepared *source = source_of(work, next.problem);
    hr_solver_run(&work->solvers[hr_member_index(self)], self, work->batch, next.problem,
                  source->rows, source->shape, next.cost / work->total_cost);
}

static hr_status run_solvers(hr_context *ctx, job *work) {
    order_problems(work);
    /* A fit computes roughly as many kernel values as its matrix holds. */
    const int n_threads = hr_team_size(ctx, work->total_cost * HR_SECONDS_PER_COLUMN);
    work->cache_bytes = hr_product(work->batch->cache_bytes, n_threads);
    size_up(work);
    HR_CHECK(share_tables(ctx, work, n_threads));
    size_up(work);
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

static void free_stock(const hr_worker *worker, void *untyped) {
    stock *all = untyped;
    for (int64_t s = 0; s < all->n_sources; s++) {
        hr_rows_free(worker->ctx, &all->sources[s].own);
        hr_free(worker->ctx, all->sources[s].table.memory);
    }
    hr_free(worker->ctx, all);
}

static hr_status fill_shelf(hr_context *ctx, job *work, hr_shelf *shelf) {
    const hr_dual_batch *batch = work->batch;
    stock *all = NULL;
    HR_CHECK(hr_alloc(ctx, 1, sizeof *all + batch->n_sources * sizeof *all->sources, true, &all));
    all->n_sources = batch->n_sources;
    shelf->contents = all;
    shelf->clear = free_stock;
    work->sources = all->sources;
    HR_CHECK(read_sources(ctx, work));
    for (int64_t i = 0; batch->norms && i < all->sources->own.n_rows; i++)
        batch->norms[i] = (float)all->sources->own.norms[i];
    return HR_OK;
}

hr_status hr_cpu_svm_solve(const hr_worker *worker, hr_dual_batch *batch) {
    hr_context *ctx = worker->ctx;
    hr_shelf own = {0};
    hr_shelf *shelf = batch->shelf ? batch->shelf : &own;
    stock *kept = shelf->contents;
    job work = {.batch = batch, .from_shelf = kept != NULL};
    HR_CHECK(hr_isa_choose(ctx, &work.isa));
    if (batch->n_problems == 0) return HR_OK;
    hr_status status = HR_OK;
    HR_TRY(HR_ALLOC(ctx, &work.queue, batch->n_problems));
    if (kept) work.sources = kept->sources;
    else HR_TRY(fill_shelf(ctx, &work, shelf));
    HR_TRY(run_solvers(ctx, &work));
done:
    if (own.contents) free_stock(worker, own.contents);
    hr_free(ctx, work.queue);
    return status;
}
