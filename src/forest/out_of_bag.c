/* The draws are made again, for a few trees at a time, and each row adds its trees in order. */
#include "forest/out_of_bag.h"

#include "core/context.h"
#include "core/memory.h"
#include "core/unit.h"
#include "forest/draw.h"
#include "tree/ensemble.h"

enum { TREES_AT_ONCE = 16, MOST_ROWS_AT_ONCE = 8192 };

typedef struct tally {
    const hr_forest_plan *plan;
    const hr_ensemble *trees;
    int64_t n_rows, width;
    double *sums;     /* rows x width; in the end the means. */
    int32_t *n_votes; /* For each row. */
    bool *drawn;      /* TREES_AT_ONCE x rows. */
} tally;

int64_t hr_forest_draws_hash(const hr_forest_plan *plan) {
    const int64_t n_rows = plan->matrix->n_rows;
    uint64_t hash = hr_random(hr_sample_key(plan->seed, n_rows), (uint64_t)plan->n_draws);
    for (int64_t row = 0; plan->chances && row < n_rows; row++)
        hash += hr_random(plan->chances[row], (uint64_t)row);
    return (int64_t)hash;
}

static void mark_drawn(const hr_forest_plan *plan, int64_t tree, bool *drawn) {
    const int64_t n_rows = plan->matrix->n_rows;
    const uint64_t key = hr_sample_key(plan->seed, tree);
    memset(drawn, 0, n_rows);
    for (int64_t j = 0; j < plan->n_draws; j++)
        drawn[hr_drawn_row(key, j, n_rows, plan->chances)] = true;
}

static void add_tree(const tally *t, int64_t number, const bool *drawn, hr_span rows) {
    const hr_tree tree = hr_ensemble_tree(t->trees, number);
    for (int64_t row = rows.first; row < rows.last; row++) {
        if (drawn[row]) continue;
        const hr_link leaf = hr_tree_walk(&tree, t->plan->categorical, t->plan->matrix, row);
        hr_leaf_add(t->trees, number, leaf, t->sums + row * t->width, 1);
        t->n_votes[row]++;
    }
}

static hr_status add_trees(hr_context *ctx, const tally *t, int64_t first, int64_t n_trees) {
    enum { STEPS_PER_WALK = 16 };
    const int n_threads = hr_threads_for(ctx, t->n_rows * n_trees * STEPS_PER_WALK);
    const int64_t n_at_once = hr_min(hr_ceil_div(t->n_rows, n_threads), MOST_ROWS_AT_ONCE);
#pragma omp parallel num_threads(n_threads)
    {
#pragma omp for
        for (int64_t i = 0; i < n_trees; i++)
            mark_drawn(t->plan, first + i, t->drawn + i * t->n_rows);
#pragma omp for schedule(dynamic)
        for (int64_t row = 0; row < t->n_rows; row += n_at_once)
            for (int64_t i = 0; i < n_trees && hr_poll(ctx) == HR_OK; i++)
                add_tree(t, first + i, t->drawn + i * t->n_rows,
                         (hr_span){row, hr_min(row + n_at_once, t->n_rows)});
    }
    return hr_poll(ctx);
}

/* Like scikit-learn's, both scores ignore the rows' weights. */
static double accuracy(const tally *t, int64_t output, int64_t n_scored) {
    int64_t n_right = 0;
    for (int64_t row = 0; row < t->n_rows; row++)
        n_right += t->n_votes[row] > 0 &&
                   hr_likeliest_class(t->trees, output, t->sums + row * t->width, 1) ==
                       t->plan->labels[row * t->plan->n_outputs + output];
    return (double)n_right / (double)n_scored;
}

/* Welford's recurrence gives a constant target a spread of exactly 0. */
static double r_squared(const tally *t, const double *targets, int64_t output) {
    double largest = 0.0;
    for (int64_t row = 0; row < t->n_rows; row++)
        if (t->n_votes[row] > 0) largest = fmax(largest, fabs(targets[row * t->width + output]));
    const double unit = hr_unit_for(largest);
    double n = 0.0;
    double mean = 0.0;
    double spread = 0.0;
    double error = 0.0;
    for (int64_t row = 0; row < t->n_rows; row++) {
        if (t->n_votes[row] == 0) continue;
        const double y = targets[row * t->width + output] / unit;
        const double miss = y - t->sums[row * t->width + output] / unit;
        const double offset = y - mean;
        mean += offset / ++n;
        spread += offset * (y - mean);
        error += miss * miss;
    }
    return spread > 0.0 ? 1.0 - error / spread : (double)(error == 0.0);
}

static double score(hr_context *ctx, const hr_training *training, const tally *t) {
    int64_t n_scored = 0;
    for (int64_t row = 0; row < t->n_rows; row++) {
        n_scored += t->n_votes[row] > 0;
        for (double *sum = t->sums + row * t->width; sum < t->sums + (row + 1) * t->width; sum++)
            *sum = t->n_votes[row] > 0 ? *sum / t->n_votes[row] : NAN;
    }
    if (n_scored < t->n_rows)
        hr_warn(ctx, HR_WARN_DATA,
                "%" PRId64 " of %" PRId64 " rows were drawn by every tree, and have no "
                "out-of-bag (OOB) score; raise n_estimators",
                t->n_rows - n_scored, t->n_rows);
    if (n_scored == 0) return NAN;
    double total = 0.0;
    for (int64_t o = 0; o < training->n_outputs; o++)
        total += training->classes ? accuracy(t, o, n_scored) : r_squared(t, training->targets, o);
    return total / (double)training->n_outputs;
}

hr_status hr_forest_out_of_bag(hr_context *ctx, const hr_training *training,
                               const hr_forest_plan *plan, const hr_ensemble *trees, int64_t first,
                               hr_arrays *arrays) {
    tally t = {.plan = plan,
               .trees = trees,
               .n_rows = plan->matrix->n_rows,
               .width = hr_ensemble_width(trees)};
    hr_status status = HR_OK;
    HR_TRY(hr_arrays_add(ctx, arrays, "report/oob_prediction", HR_F64, HR_MATRIX(t.n_rows, t.width),
                         &t.sums));
    memset(t.sums, 0, t.n_rows * t.width * sizeof *t.sums);
    HR_TRY(HR_ALLOC_ZERO(ctx, &t.n_votes, t.n_rows));
    HR_TRY(HR_ALLOC(ctx, &t.drawn, TREES_AT_ONCE * t.n_rows));
    for (; first < trees->n_trees; first += TREES_AT_ONCE)
        HR_TRY(add_trees(ctx, &t, first, hr_min(TREES_AT_ONCE, trees->n_trees - first)));
    const double mean_score = score(ctx, training, &t);
    status = hr_arrays_put(ctx, arrays, "report/oob_score", HR_F64, HR_SCALAR, &mean_score);
done:
    hr_free(ctx, t.drawn);
    hr_free(ctx, t.n_votes);
    return status;
}
