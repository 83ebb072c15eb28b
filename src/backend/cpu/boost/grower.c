/* Opening and closing a fit. */
#include "backend/cpu/boost/grower.h"

#include "backend/cpu/arena.h"
#include "backend/cpu/boost/boost.h"
#include "core/context.h"
#include "core/memory.h"

/* In a round, for a row of a lane and for a cell of its histograms. */
static const double SECONDS_PER_ROW = 4e-8, SECONDS_PER_CELL = 2e-8;

enum { SUBTREES_PER_THREAD = 2, MAX_WALK_ROWS = 1 << 15 };

hr_status hr_grower_run(hr_boost_grower *grower, int64_t n_tasks, hr_task *task) {
    const hr_plan plan = {NULL, grower->n_threads, grower->n_threads, n_tasks, task, grower};
    return n_tasks > 0 ? hr_team_run_exact(grower->ctx, &plan) : HR_OK;
}

typedef struct pass {
    hr_boost_grower *grower;
    int64_t n_tasks;
    hr_task *task;
} pass;

static void work_through(hr_member *self, void *job, int64_t index) {
    const pass *p = job;
    const int n_threads = p->grower->n_threads;
    (void)index;
    for (int step = 0; step < n_threads; step++) {
        const int owner = (hr_member_index(self) + step) % n_threads;
        _Atomic int64_t *next = &p->grower->desks[owner].next_task;
        const int64_t end = p->n_tasks * (owner + 1) / n_threads;
        for (int64_t task = 0; *next < end && (task = (*next)++) < end && !hr_team_stopped(self);)
            p->task(self, p->grower, task);
    }
}

hr_status hr_grower_pass(hr_boost_grower *grower, int64_t n_tasks, hr_task *task) {
    const int n_threads = grower->n_threads;
    for (int i = 0; i < n_threads; i++) grower->desks[i].next_task = n_tasks * i / n_threads;
    pass job = {grower, n_tasks, task};
    const hr_plan plan = {NULL, n_threads, n_threads, n_threads, work_through, &job};
    return hr_team_run_exact(grower->ctx, &plan);
}

/* A subtree's stack grows only by the smaller child, which has half the rows at most. */
static int64_t count_stacked(const hr_boost_plan *plan) {
    const int64_t n_halvings = 64 - __builtin_clzll(plan->n_training_rows);
    return 1 + hr_min(n_halvings, HR_MAX_DEPTH);
}

/* Whole trees keep the threads busy if they go round evenly, or there are many. */
static bool needs_waves(const hr_boost_grower *g) {
    return g->n_lanes % g->n_threads != 0 && g->n_lanes < SUBTREES_PER_THREAD * g->n_threads;
}

static int32_t wave_size(const hr_boost_grower *grower) {
    return needs_waves(grower) ? 2 * SUBTREES_PER_THREAD * grower->n_threads : 0;
}

static int64_t carve(hr_boost_grower *g, void *memory) {
    const hr_boost_plan *plan = g->plan;
    const int64_t n_values = g->n_lanes * plan->n_rows;
    hr_arena arena = {memory, 0};
    HR_CARVE(&arena, g->scores, n_values);
    HR_CARVE(&arena, g->g, 2 * n_values);
    g->h = memory ? g->g + n_values : NULL;
    for (int i = 0; i < 2; i++) HR_CARVE(&arena, g->rows[i], g->n_lanes * plan->n_training_rows);
    const int64_t n_blocks = hr_ceil_div(plan->n_rows, MAX_WALK_ROWS);
    g->walk_rows =
        hr_ceil_div(plan->n_rows, needs_waves(g) ? hr_round_up(n_blocks, g->n_threads) : n_blocks);
    HR_CARVE(&arena, g->desks, g->n_threads);
    for (int i = 0; i < g->n_threads; i++) {
        hr_desk desk = {0};
        HR_CARVE(&arena, desk.histogram, plan->n_cells);
        for (hr_profile *at = desk.profiles; at < desk.profiles + count_stacked(plan); at++) {
            HR_CARVE(&arena, at->runs, plan->n_features);
            HR_CARVE(&arena, at->bins, plan->n_cells);
            HR_CARVE(&arena, at->lefts, plan->n_cells);
        }
        HR_CARVE(&arena, desk.rows, hr_min(plan->n_rows, HR_CHUNK_ROWS));
        HR_CARVE(&arena, desk.integers, 2 * HR_CHUNK_ROWS);
        HR_CARVE(&arena, desk.floats, 2 * HR_CHUNK_ROWS);
        HR_CARVE(&arena, desk.crops, g->walk_rows);
        HR_CARVE(&arena, desk.walkers, 2 * g->walk_rows);
        if (memory) g->desks[i] = desk;
    }
    return arena.n_bytes;
}

/* With the two waves that the learner will keep. */
static int64_t count_bytes(hr_boost_grower *g) {
    return carve(g, NULL) + 2 * (int64_t)sizeof(hr_gh) * wave_size(g) * g->plan->n_cells;
}

static void set_first_scores(hr_boost_grower *g) {
    const hr_boost_plan *plan = g->plan;
    for (int32_t l = 0; l < g->n_lanes; l++)
        for (int64_t at = l * plan->n_rows; at < (l + 1) * plan->n_rows; at++)
            g->scores[at] = plan->scores ? plan->scores[at] : plan->bases[l % plan->n_scores];
}

static hr_status open_grower(const hr_worker *worker, const hr_boost_plan *plan,
                             hr_boost_grower **grower) {
    hr_context *ctx = worker->ctx;
    HR_CHECK(HR_ALLOC(ctx, grower, 1));
    hr_boost_grower *g = *grower;
    *g = (hr_boost_grower){.ctx = ctx,
                           .plan = plan,
                           .n_lanes = hr_count_lanes(plan),
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    HR_CHECK(hr_binned_new(ctx, plan, &g->bins));
    g->n_threads = hr_team_size(ctx, g->n_lanes * ((double)plan->n_rows * SECONDS_PER_ROW +
                                                   plan->n_cells * SECONDS_PER_CELL));
    /* Half of what is left is for the trees. */
    while (g->n_threads > 1 && !hr_team_affords(ctx, g->n_threads, 2 * count_bytes(g)))
        g->n_threads--;
    HR_CHECK(HR_ALLOC(ctx, &g->memory, carve(g, NULL)));
    carve(g, g->memory);
    set_first_scores(g);
    return HR_OK;
}

static void close_grower(hr_boost_grower *grower) {
    hr_binned_clear(grower->ctx, &grower->bins);
    hr_free(grower->ctx, grower->memory);
    hr_free(grower->ctx, grower);
}

static hr_status read_scores(hr_boost_grower *grower, float *scores) {
    memcpy(scores, grower->scores, grower->n_lanes * grower->plan->n_rows * sizeof *scores);
    return HR_OK;
}

const hr_boost_backend hr_cpu_boost = {.open = open_grower,
                                       .close = close_grower,
                                       .read_scores = read_scores,
                                       .measure = hr_cpu_boost_measure,
                                       .draw = hr_cpu_boost_draw,
                                       .build = hr_cpu_boost_build,
                                       .search = hr_cpu_boost_search,
                                       .part = hr_cpu_boost_part,
                                       .weigh_residuals = hr_cpu_boost_weigh_residuals,
                                       .harvest = hr_cpu_boost_harvest,
                                       .wave_size = wave_size,
                                       .grow_subtrees = hr_cpu_boost_grow_subtrees};
