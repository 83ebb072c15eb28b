/* Prediction: each thread takes a block of rows through one tree after another, so that a tree is
 * fetched once for all of them. A few rows go through all the trees one by one. */
#include <math.h>
#include <string.h>

#include "backend/cpu/arena.h"
#include "backend/cpu/team.h"
#include "backend/cpu/tree/leads.h"
#include "backend/cpu/tree/masks.h"
#include "backend/cpu/tree/sieve.h"
#include "backend/cpu/tree/sparse_walk.h"
#include "backend/cpu/tree/tree.h"
#include "backend/cpu/tree/walk.h"
#include "core/memory.h"
#include "tree/ensemble.h"
#include "tree/floats.h"

static const double SECONDS_PER_WALK = 2e-8, SECONDS_PER_VALUE = 5e-10;

enum {
    /* A block's rows should stay in the second-level cache, unless a tree is so large that longer
       lists for its splits gain more. */
    BLOCK_BYTES = 512 << 10,
    BLOCK_BYTES_PER_SPLIT = 512,
    MOST_BLOCK_BYTES = 4 << 20,
    CACHE_LINE = 64,
    FETCHED_SPLITS_PER_ROW = 16,
    MOST_FETCHED_SPLITS = 1 << 16,

    FEW_ROWS = 16,
    MASKS_PER_ROW = 8, /* More are not worth making. */
    WALKS_BETWEEN_POLLS = 1 << 15
};

/* A thread's memory for a block. */
typedef struct desk {
    float *values;
    uint64_t *slots, *masks;
    uint32_t *listed, *scratch;
    hr_walk_end *ends;
    double *sums;
    hr_sieve sieve;
} desk;

typedef struct prediction {
    const hr_tree_query *query;
    const hr_ensemble *trees;
    bool sparse;
    int64_t n_values, n_sums; /* That a desk has for each row. */
    int64_t n_slots;          /* That it has for sparse rows. */
    int64_t most_splits;      /* Of a tree, if there are categorical columns. */
    hr_sieve_plan plan;       /* If it has steps, rows are sieved and not walked. */
    int64_t block;
    desk *desks; /* One for each thread. */
} prediction;

static bool goes_row_by_row(const prediction *job, int64_t n_rows) {
    return n_rows < FEW_ROWS || n_rows * MASKS_PER_ROW < job->most_splits;
}

static hr_arena carve_desks(prediction *job, int n_threads, void *memory) {
    hr_arena arena = {memory, 0};
    desk unused;
    HR_CARVE(&arena, job->desks, n_threads);
    for (int i = 0; i < n_threads; i++) {
        desk *mine = memory ? &job->desks[i] : &unused;
        HR_CARVE(&arena, mine->values, hr_product(job->block, job->n_values));
        HR_CARVE(&arena, mine->slots, job->n_slots);
        HR_CARVE(&arena, mine->masks, goes_row_by_row(job, job->block) ? 0 : job->most_splits);
        HR_CARVE(&arena, mine->listed, job->block);
        HR_CARVE(&arena, mine->scratch, hr_walk_scratch(job->block));
        HR_CARVE(&arena, mine->ends, job->block);
        HR_CARVE(&arena, mine->sums, hr_product(job->block, job->n_sums));
        if (job->plan.steps) hr_sieve_carve(&arena, &job->plan, &mine->sieve);
    }
    return arena;
}

static bool wants_nodes(const prediction *job) { return job->query->output == HR_TREE_LEAVES; }

/* Returns false if a value is infinite. */
static bool read_rows(const prediction *job, hr_span block, const desk *mine, hr_float_rows *rows) {
    const int64_t n_rows = block.last - block.first;
    int infinite = 0;
    int missing = 0;
    for (int64_t row = 0; row < n_rows; row++) {
        float *x = mine->values + row * job->n_values;
        infinite |= !hr_read_float_row(*job->query->matrix, block.first + row, job->n_values, x);
        for (int64_t c = 0; c < job->n_values; c++) {
            infinite |= fabsf(x[c]) == INFINITY;
            missing |= isunordered(x[c], x[c]);
        }
    }
    *rows =
        (hr_float_rows){mine->values, mine->listed, n_rows, missing, wants_nodes(job), mine->masks};
    return !infinite;
}

/* ---- Walking ---- */

/* Notes where a row, whose sums these are, ends in a tree. */
static inline void arrive(const prediction *job, int64_t row, int64_t tree, hr_walk_end end,
                          double *sums) {
    if (wants_nodes(job)) ((int64_t *)job->query->out)[row * job->trees->n_trees + tree] = end;
    else hr_leaf_add(job->trees, tree, end, sums, 1);
}

/* The same for the listed rows of a block. If trees take turns, all add to the same output. */
static void arrive_all(const prediction *job, int64_t first_row, int64_t n_listed, int64_t tree,
                       const desk *mine) {
    const hr_ensemble *trees = job->trees;
    const uint32_t *end = mine->listed + n_listed;
    if (trees->take_turns && !wants_nodes(job)) {
        const double *values = trees->values + trees->starts[tree].value;
        double *sums = mine->sums + tree % trees->n_outputs;
        for (const uint32_t *row = mine->listed; row < end; row++)
            sums[*row * job->n_sums] += values[~mine->ends[*row]];
        return;
    }
    for (const uint32_t *row = mine->listed; row < end; row++)
        arrive(job, first_row + *row, tree, mine->ends[*row], mine->sums + *row * job->n_sums);
}

/* Reading a tree's top in order is quicker than missing most of it line by line. */
static void fetch_top(const hr_ensemble *trees, int64_t tree, int64_t n_rows) {
    const hr_tree_start *start = &trees->starts[tree];
    const int64_t most = hr_min(n_rows * FETCHED_SPLITS_PER_ROW, MOST_FETCHED_SPLITS);
    const int64_t last = hr_min(start[1].split, start->split + most);
    for (int64_t s = start->split; s < last; s += CACHE_LINE / sizeof(hr_split))
        __builtin_prefetch(&trees->splits[s], 0, 2);
}

static void walk_row(const prediction *job, int64_t row, const float *values, double *sums) {
    hr_walk_end ends[HR_MOST_WALKS];
    for (int64_t first = 0; first < job->trees->n_trees; first += HR_MOST_WALKS) {
        const hr_span range = {first, hr_min(job->trees->n_trees, first + HR_MOST_WALKS)};
        hr_walk_trees(job->trees, range, values, wants_nodes(job), ends);
        for (int64_t tree = first; tree < range.last; tree++)
            arrive(job, row, tree, ends[tree - first], sums);
    }
}

/* Whether the team has stopped, which is asked before only some steps of so many walks each. */
static bool stopped_before(hr_member *self, int64_t step, int64_t n_walks) {
    return (step + 1) % hr_ceil_div(WALKS_BETWEEN_POLLS, hr_max(1, n_walks)) == 0 &&
           hr_team_stopped(self);
}

static void walk_block(hr_member *self, const prediction *job, int64_t first_row,
                       hr_float_rows rows, const desk *mine) {
    const hr_ensemble *trees = job->trees;
    const int64_t n_rows = rows.n_listed;
    if (trees->categorical) hr_masks_recode(trees, mine->values, n_rows);
    for (int64_t tree = 0; tree < trees->n_trees && !stopped_before(self, tree, n_rows); tree++) {
        if (job->query->output == HR_TREE_CLASSES && hr_leads_are_due(trees, tree))
            rows.n_listed = hr_leads_drop(trees, tree, mine->sums, mine->listed, rows.n_listed);
        if (rows.n_listed == 0) return;
        if (trees->categorical) hr_masks_make(trees, tree, mine->masks);
        fetch_top(trees, tree, rows.n_listed);
        hr_walk_rows(trees, tree, rows, mine->scratch, mine->ends);
        arrive_all(job, first_row, rows.n_listed, tree, mine);
    }
}

/* This and the next return false if a value is infinite. */
static bool walk_dense(hr_member *self, const prediction *job, hr_span block, const desk *mine) {
    const hr_ensemble *trees = job->trees;
    const int64_t n_rows = block.last - block.first;
    hr_float_rows rows;
    if (!read_rows(job, block, mine, &rows)) return false;
    if (job->plan.steps) {
        hr_sieve_load(&mine->sieve, rows.values, n_rows);
        for (int64_t tree = 0; tree < trees->n_trees && !stopped_before(self, tree, n_rows); tree++)
            hr_sieve_add(&mine->sieve, tree);
        hr_sieve_read(&mine->sieve, n_rows, mine->sums);
    } else if (goes_row_by_row(job, n_rows)) {
        for (int64_t i = 0; i < n_rows && !stopped_before(self, i, trees->n_trees); i++)
            walk_row(job, block.first + i, rows.values + i * job->n_values,
                     mine->sums + i * job->n_sums);
    } else {
        walk_block(self, job, block.first, rows, mine);
    }
    return true;
}

static bool walk_sparse(hr_member *self, const prediction *job, hr_span block, const desk *mine) {
    const hr_sparse_block rows = {job->query->matrix, block, mine->slots, job->n_slots};
    if (!hr_sparse_block_read(&rows)) return false;
    const int64_t n_rows = block.last - block.first;
    for (int64_t tree = 0; tree < job->trees->n_trees && !stopped_before(self, tree, n_rows);
         tree++) {
        hr_sparse_block_walk(&rows, job->trees, tree, wants_nodes(job), mine->ends);
        arrive_all(job, block.first, n_rows, tree, mine);
    }
    return true;
}

static void write_answers(const prediction *job, hr_span block, double *sums) {
    const hr_ensemble *trees = job->trees;
    const int64_t n_rows = block.last - block.first;
    double *out = job->query->out;
    double *means = job->query->output == HR_TREE_MEANS ? out + block.first * job->n_sums : sums;
    for (int64_t i = 0; i < n_rows * job->n_sums; i++) means[i] = sums[i] / trees->divisor;
    if (job->query->output != HR_TREE_CLASSES) return;
    for (int64_t i = 0; i < n_rows; i++)
        for (int64_t o = 0; o < trees->n_outputs; o++)
            out[(block.first + i) * trees->n_outputs + o] =
                (double)hr_likeliest_class(trees, o, means + i * job->n_sums, 1);
}

static void predict_block(hr_member *self, void *untyped, int64_t index) {
    const prediction *job = untyped;
    const int64_t n_rows = job->query->matrix->n_rows;
    const hr_span block = {index * job->block, hr_min(n_rows, (index + 1) * job->block)};
    const desk *mine = &job->desks[hr_member_index(self)];
    memset(mine->sums, 0, (block.last - block.first) * job->n_sums * sizeof *mine->sums);
    for (int64_t i = 0; i < block.last - block.first; i++) mine->listed[i] = (uint32_t)i;
    const bool finite =
        job->sparse ? walk_sparse(self, job, block, mine) : walk_dense(self, job, block, mine);
    if (finite) write_answers(job, block, mine->sums);
    else hr_team_fail(self, HR_ERR_NUMERIC);
    hr_team_advance(self, (double)(block.last - block.first) / (double)n_rows);
}

/* ---- Dividing the work ---- */

/* Blocks of one size, and equally many for each thread. */
static int64_t fastest_block(const prediction *job, int n_threads) {
    const hr_ensemble *trees = job->trees;
    const int64_t n_rows = job->query->matrix->n_rows;
    const int64_t n_splits = trees->starts[trees->n_trees].split / hr_max(1, trees->n_trees);
    const int64_t n_bytes =
        hr_min(MOST_BLOCK_BYTES, hr_max(BLOCK_BYTES, n_splits * BLOCK_BYTES_PER_SPLIT));
    const int64_t row_bytes =
        job->n_values * (int64_t)sizeof(float) + job->n_sums * (int64_t)sizeof(double);
    int64_t most = hr_ceil_div(n_bytes, hr_max(1, row_bytes));
    if (job->sparse) most = hr_min(most, HR_SPARSE_BLOCK_ROWS);
    if (job->plan.steps) most = HR_SIEVE_ROWS;
    return hr_ceil_div(n_rows, hr_round_up(hr_ceil_div(n_rows, most), n_threads));
}

static int useful_threads(hr_context *ctx, const prediction *job) {
    const int64_t n_rows = job->query->matrix->n_rows;
    const double row_seconds = (double)job->trees->n_trees * SECONDS_PER_WALK +
                               (double)(job->n_values + job->n_sums) * SECONDS_PER_VALUE;
    return (int)hr_min(n_rows, hr_team_size(ctx, (double)n_rows * row_seconds));
}

/* Gives the job a plan if sieving is faster than walking, and memory allows it. */
static hr_status plan_sieve(hr_context *ctx, prediction *job, int n_threads) {
    if (job->sparse || job->n_sums == 0) return HR_OK;
    const int64_t most = hr_sieve_most_questions(job->trees, job->query->matrix->n_rows, n_threads);
    if (most < 0) return HR_OK;
    HR_CHECK(hr_sieve_plan_make(ctx, job->trees, most, &job->plan));
    job->block = fastest_block(job, n_threads);
    if (!hr_team_affords(ctx, n_threads, carve_desks(job, n_threads, NULL).n_bytes))
        hr_sieve_plan_clear(ctx, &job->plan);
    return HR_OK;
}

/* Settles the size of a block, and returns the number of threads. Neither changes any result. */
static int divide_work(hr_context *ctx, prediction *job, int n_threads) {
    job->block = fastest_block(job, n_threads);
    while (!hr_team_affords(ctx, n_threads, carve_desks(job, n_threads, NULL).n_bytes)) {
        if (job->block > 1) job->block /= 2;
        else if (n_threads > 1) n_threads--;
        else break;
    }
    return n_threads;
}

hr_status hr_cpu_tree_predict(const hr_worker *worker, const hr_tree_query *query) {
    hr_context *ctx = worker->ctx;
    const hr_ensemble *trees = query->trees;
    const bool sparse = hr_matrix_is_sparse(query->matrix, trees->n_cols);
    prediction job = {.query = query,
                      .trees = trees,
                      .sparse = sparse,
                      .n_values = sparse ? 0 : trees->n_cols,
                      .n_slots = sparse ? hr_sparse_block_slots(query->matrix) : 0,
                      .n_sums = query->output == HR_TREE_LEAVES ? 0 : hr_ensemble_width(trees)};
    if (trees->categorical && !sparse) job.most_splits = hr_ensemble_most_splits(trees);
    hr_status status = HR_OK;
    char *memory = NULL;
    int n_threads = useful_threads(ctx, &job);
    HR_TRY(plan_sieve(ctx, &job, n_threads));
    n_threads = divide_work(ctx, &job, n_threads);
    HR_TRY(HR_ALLOC(ctx, &memory, carve_desks(&job, n_threads, NULL).n_bytes));
    carve_desks(&job, n_threads, memory);
    const int64_t n_blocks = hr_ceil_div(query->matrix->n_rows, job.block);
    const hr_plan plan = {"predicting", n_threads, n_threads, n_blocks, predict_block, &job};
    status = hr_team_run_exact(ctx, &plan);
done:
    hr_free(ctx, memory);
    hr_sieve_plan_clear(ctx, &job.plan);
    return status;
}
