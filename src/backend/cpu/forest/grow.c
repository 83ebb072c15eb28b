/* The columns are ranked once, and then each thread grows whole trees from the queue. */
#include "backend/cpu/forest/forest.h"
#include "backend/cpu/forest/grower.h"
#include "core/memory.h"

static const double SECONDS_PER_ROW_AND_COLUMN = 3e-8; /* Over all the levels of a tree. */

enum { MOST_ENTROPY_TERMS = 1 << 16 };

static int64_t grower_bytes(const hr_ground *ground) {
    hr_arena arena = {0};
    hr_grower_carve(&(hr_grower){.ground = ground}, &arena);
    return arena.n_bytes;
}

static void grow_trees(hr_member *self, void *untyped, int64_t index) {
    (void)index;
    const hr_ground *ground = untyped;
    hr_tree_queue *queue = ground->queue;
    hr_status status = HR_OK;
    hr_grower g = {.ground = ground, .self = self};
    hr_arena arena = {0};
    HR_TRY(HR_ALLOC(ground->ctx, &arena.memory, grower_bytes(ground)));
    hr_grower_carve(&g, &arena);
    for (int64_t number = 0; !hr_team_stopped(self) && queue->take(queue, 1, &number) > 0;)
        HR_TRY(hr_grower_grow(&g, number));
done:
    if (status != HR_OK) hr_team_fail(self, status);
    hr_draft_free(ground->ctx, &g.draft);
    hr_free(ground->ctx, arena.memory);
}

static hr_status list_entropy_terms(hr_ground *ground) {
    const hr_forest_plan *plan = ground->plan;
    const int64_t n = hr_min(MOST_ENTROPY_TERMS, hr_max(plan->n_draws, plan->matrix->n_rows) + 1);
    HR_CHECK(HR_ALLOC(ground->ctx, &ground->entropy_terms, n));
    for (int64_t i = 0; i < n; i++) ground->entropy_terms[i] = hr_entropy_term(i);
    ground->n_entropy_terms = n;
    return HR_OK;
}

/* Whether there is room for these threads and `n_bytes` more. The size of the trees is not known
 * yet, so most of the memory is left for them. */
static bool affords(const hr_ground *ground, int n_threads, int64_t n_bytes) {
    enum { SHARE = 4 };
    const int64_t most = INT64_MAX / 2 / SHARE;
    const int64_t growers = hr_min(hr_product(grower_bytes(ground), n_threads), most);
    return hr_team_affords(ground->ctx, n_threads, SHARE * (growers + n_bytes));
}

static int count_threads(const hr_ground *ground) {
    const int64_t n_trees = ground->queue->n_trees;
    const double seconds = (double)n_trees * (double)ground->most_rows *
                           (double)ground->plan->max_features * SECONDS_PER_ROW_AND_COLUMN;
    int n_threads = (int)hr_min(hr_team_size(ground->ctx, seconds), hr_max(1, n_trees));
    while (n_threads > 1 && !affords(ground, n_threads, 0)) n_threads--;
    return n_threads;
}

hr_status hr_cpu_forest_grow(const hr_worker *worker, const hr_forest_plan *plan,
                             hr_tree_queue *queue) {
    hr_context *ctx = worker->ctx;
    const hr_matrix *m = plan->matrix;
    hr_status status = HR_OK;
    hr_ground ground = {.ctx = ctx,
                        .plan = plan,
                        .queue = queue,
                        .kind = hr_tally_kind_of(plan),
                        .grid = hr_column_grid_of(m->n_cols),
                        .most_rows = plan->n_draws ? hr_min(plan->n_draws, m->n_rows) : m->n_rows};
    HR_TRY(plan->sparse ? hr_sparse_ranks_new(ctx, m, &ground.sparse)
                        : hr_dense_ranks_new(ctx, m, &ground.dense));
    if (plan->criterion == HR_ENTROPY) HR_TRY(list_entropy_terms(&ground));
    const int n_threads = count_threads(&ground);
    if (!plan->sparse && affords(&ground, n_threads, hr_row_copies_bytes(&ground.dense)))
        HR_TRY(hr_row_copies_new(ctx, &ground.dense, &ground.copies));
    const hr_plan growing = {NULL, n_threads, n_threads, n_threads, grow_trees, &ground};
    HR_TRY(hr_team_run_exact(ctx, &growing));
done:
    hr_free(ctx, ground.entropy_terms);
    hr_sparse_ranks_clear(ctx, &ground.sparse);
    hr_row_copies_clear(ctx, &ground.copies);
    hr_dense_ranks_clear(ctx, &ground.dense);
    return status;
}
