/* Prediction: each thread takes a block of rows through one tree after another, so that a tree is
 * fetched once for all of them. A few rows go through all the trees one by one. */
#include <math.h>
#include <string.h>

#include "backend/cpu/arena.h"
#include "backend/cpu/team.h"
#include "backend/cpu/tree/masks.h"
#include "backend/cpu/tree/sieve.h"
#include "backend/cpu/tree/sparse_walk.h"
#include "backend/cpu/tree/tree.h"
#include "backend/cpu/tree/walk.h"
#include "core/memory.h"
#include "tree/ensemble.h"

static const double SECONDS_PER_WALK = 2e-8, SECONDS_PER_VALUE = 5e-10;

enum {
    /* A block's rows should stay in the second-level cache, unless a tree is so large that fetching
     * it costs more than fetching them. */
    BLOCK_BYTES = 512 << 10,
    BLOCK_BYTES_PER_SPLIT = 64,
    MOST_BLOCK_BYTES = 4 << 20,
    CACHE_LINE = 64,
    MOST_FETCHED_VALUES = 128, /* Of a row. A walk reads only part of a longer one. */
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
        HR_CARVE(&arena, mine->sums, hr_product(job->block, job->n_sums));
        if (job->plan.steps) hr_sieve_carve(&arena, &job->plan, &mine->sieve);
    }
    return arena;
}

/* ---- Reading rows ---- */

/* Returns false if an entry past the last column is infinite. */
static bool read_csr_row(const hr_matrix *m, int64_t row, int64_t n_cols, float *out) {
    memset(out, 0, n_cols * sizeof *out);
    const hr_span span = hr_csr_row(m, row);
    for (int64_t e = span.first; e < span.last; e++) {
        const float x = (float)hr_real_at(m->values, m->dtype, e);
        if (hr_csr_column(m, e) < n_cols) out[hr_csr_column(m, e)] = x;
        else if (isinf(x)) return false;
    }
    return true;
}

static void read_dense_row(hr_matrix m, int64_t row, float *out) {
    if (m.layout == HR_DENSE && m.col_stride == 1) {
        const int64_t first = hr_matrix_stored_row(&m, row) * m.row_stride;
        for (int64_t c = 0; c < m.n_cols; c++)
            out[c] = (float)hr_real_at(m.values, m.dtype, first + c);
    } else {
        for (int64_t c = 0; c < m.n_cols; c++) out[c] = (float)hr_matrix_at(&m, row, c);
    }
}

/* Returns false if a value is infinite. */
static bool read_rows(const prediction *job, hr_span block, float *values, hr_float_rows *rows) {
    const hr_matrix *m = job->query->matrix;
    for (int64_t row = block.first; row < block.last; row++) {
        float *out = values + (row - block.first) * job->n_values;
        if (m->layout != HR_CSR) read_dense_row(*m, row, out);
        else if (!read_csr_row(m, row, job->n_values, out)) return false;
    }
    int infinite = 0;
    int missing = 0;
    for (int64_t i = 0; i < (block.last - block.first) * job->n_values; i++) {
        infinite |= fabsf(values[i]) == INFINITY;
        missing |= isunordered(values[i], values[i]);
    }
    *rows = (hr_float_rows){values, block.last - block.first, missing, NULL};
    return !infinite;
}

/* ---- Walking ---- */

/* Notes that a row, whose sums these are, ends in a node of a tree. */
static inline void arrive(const prediction *job, int64_t row, int64_t tree, uint32_t node,
                          double *sums) {
    if (job->query->output == HR_TREE_LEAVES)
        ((int64_t *)job->query->out)[row * job->trees->n_trees + tree] = node;
    else hr_leaf_add(job->trees, tree, hr_node_link(job->trees, tree, node), sums, 1);
}

/* Reading memory in order is quicker than missing most of it line by line. */
static void fetch(const void *memory, int64_t count, int64_t size) {
    for (int64_t at = 0; at < count * size; at += CACHE_LINE)
        __builtin_prefetch((const char *)memory + at, 0, 2);
}

/* arrive() for some rows in a tree of those that take turns, whose output is the same for all. */
static void add_turn(const hr_ensemble *trees, int64_t tree, const uint32_t *nodes, int64_t n_rows,
                     double *sums) {
    const double *values = trees->values + trees->starts[tree].value;
    sums += tree % trees->n_outputs;
    for (int64_t i = 0; i < n_rows; i++)
        sums[i * trees->n_outputs] += values[~hr_node_link(trees, tree, nodes[i])];
}

/* The same for any tree and output, from row `first` on. */
static void arrive_all(const prediction *job, int64_t first, int64_t n_rows, int64_t tree,
                       const uint32_t *nodes, double *sums) {
    if (job->trees->take_turns && job->n_sums > 0) add_turn(job->trees, tree, nodes, n_rows, sums);
    else
        for (int64_t i = 0; i < n_rows; i++)
            arrive(job, first + i, tree, nodes[i], sums + i * job->n_sums);
}

static void walk_tree(const prediction *job, int64_t tree, int64_t first_row, hr_float_rows rows,
                      double *sums) {
    const hr_tree_start *start = &job->trees->starts[tree];
    const int64_t most_splits = hr_min(rows.n_rows * FETCHED_SPLITS_PER_ROW, MOST_FETCHED_SPLITS);
    fetch(job->trees->splits + start->split, hr_min(start[1].split - start->split, most_splits),
          sizeof(hr_split));
    uint32_t nodes[HR_MOST_WALKS];
    for (int64_t first = 0; first < rows.n_rows; first += HR_MOST_WALKS) {
        const hr_float_rows part = {rows.values + first * job->n_values,
                                    hr_min(HR_MOST_WALKS, rows.n_rows - first), rows.has_missing,
                                    rows.masks};
        if (job->n_values <= MOST_FETCHED_VALUES)
            fetch(part.values, part.n_rows * job->n_values, sizeof(float));
        hr_walk_rows(job->trees, tree, part, nodes);
        arrive_all(job, first_row + first, part.n_rows, tree, nodes, sums + first * job->n_sums);
    }
}

static void walk_row(const prediction *job, int64_t row, const float *values, double *sums) {
    uint32_t nodes[HR_MOST_WALKS];
    for (int64_t first = 0; first < job->trees->n_trees; first += HR_MOST_WALKS) {
        const hr_span range = {first, hr_min(job->trees->n_trees, first + HR_MOST_WALKS)};
        hr_walk_trees(job->trees, range, values, nodes);
        for (int64_t tree = first; tree < range.last; tree++)
            arrive(job, row, tree, nodes[tree - first], sums);
    }
}

/* Whether the team has stopped, which is asked before only some steps of so many walks each. */
static bool stopped_before(hr_member *self, int64_t step, int64_t n_walks) {
    return (step + 1) % hr_ceil_div(WALKS_BETWEEN_POLLS, hr_max(1, n_walks)) == 0 &&
           hr_team_stopped(self);
}

/* This and the next return false if a value is infinite. */
static bool walk_dense(hr_member *self, const prediction *job, hr_span block, const desk *mine) {
    const hr_ensemble *trees = job->trees;
    hr_float_rows rows;
    if (!read_rows(job, block, mine->values, &rows)) return false;
    if (job->plan.steps) {
        hr_sieve_load(&mine->sieve, rows.values, rows.n_rows);
        for (int64_t tree = 0; tree < trees->n_trees && !stopped_before(self, tree, rows.n_rows);
             tree++)
            hr_sieve_add(&mine->sieve, tree);
        hr_sieve_read(&mine->sieve, rows.n_rows, mine->sums);
        return true;
    }
    if (goes_row_by_row(job, rows.n_rows)) {
        for (int64_t i = 0; i < rows.n_rows && !stopped_before(self, i, trees->n_trees); i++)
            walk_row(job, block.first + i, rows.values + i * job->n_values,
                     mine->sums + i * job->n_sums);
        return true;
    }
    if (trees->categorical) hr_masks_recode(trees, mine->values, rows.n_rows);
    rows.masks = mine->masks;
    for (int64_t tree = 0; tree < trees->n_trees && !stopped_before(self, tree, rows.n_rows);
         tree++) {
        if (trees->categorical) hr_masks_make(trees, tree, mine->masks);
        walk_tree(job, tree, block.first, rows, mine->sums);
    }
    return true;
}

static bool walk_sparse(hr_member *self, const prediction *job, hr_span block, const desk *mine) {
    const hr_sparse_block rows = {job->query->matrix, block, mine->slots, job->n_slots};
    if (!hr_sparse_block_read(&rows)) return false;
    const int64_t n_rows = block.last - block.first;
    uint32_t nodes[HR_SPARSE_BLOCK_ROWS];
    for (int64_t tree = 0; tree < job->trees->n_trees && !stopped_before(self, tree, n_rows);
         tree++) {
        hr_sparse_block_walk(&rows, job->trees, tree, nodes);
        arrive_all(job, block.first, n_rows, tree, nodes, mine->sums);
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
