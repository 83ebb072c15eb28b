/* Kernel values for the solver. The few variables of a tile or a move are copied into panels, and
 * the many targets are read where they lie, so shrinking moves no data. */
#include "backend/cpu/svm/gram.h"

#include <string.h>

#include "backend/cpu/svm/rows.h"
#include "backend/cpu/svm/smo.h"
#include "backend/cpu/transpose.h"

enum {
    CACHE_PAYS_FROM_COST = 160,
    /* A piece of work is a block of targets: enough to repay fetching the panels, and few enough
     * to stay in the second-level cache beside one of them. */
    MAX_BLOCK = 96,
    BLOCK_COLUMNS = 1 << 17,
    /* Rows of entries use little of a panel each, so it takes many more of them to repay that. */
    ENTRY_BLOCKS = 16,
    MAX_ENTRY_BLOCK = ENTRY_BLOCKS * MAX_BLOCK,
    BLOCKS_PER_THREAD = 4,
    SHARED_PACKING_FROM_COST = 256
};

bool hr_gram_wants_cache(const hr_rows *rows) { return hr_rows_cost(rows) >= CACHE_PAYS_FROM_COST; }

void hr_gram_carve(hr_gram *gram, hr_arena *arena, const hr_isa *isa, hr_gram_limits limits) {
    *gram = (hr_gram){.isa = isa, .limits = limits};
    hr_panels_carve(&gram->room, arena, limits.n_packed, limits.n_cols, limits.n_slots);
    hr_cache_carve(&gram->cache, arena, limits.n_variables, limits.n_cached_values);
}

void hr_gram_bind(hr_gram *gram, const hr_rows *rows, hr_panel_shape shape, hr_kernel kernel,
                  const int32_t *row_of, int64_t n_packed) {
    const bool compact = rows->form == HR_FORM_COMPACT;
    if (compact && !gram->panels_are_zero) hr_panels_clear(&gram->room);
    gram->panels_are_zero = compact;
    gram->shape = shape;
    gram->rows = rows;
    gram->kernel = kernel;
    gram->row_of = row_of;
    gram->n_packed = n_packed;
}

void hr_gram_retarget(hr_gram *gram, int64_t n_targets) { hr_cache_reset(&gram->cache, n_targets); }

/* What every operation has: variables in panels, and targets in blocks. */
typedef struct product {
    const hr_gram *gram;
    hr_row_list packed;
    hr_panels panels;
    hr_gram_variables targets;
    int64_t block;
} product;

static hr_row_list list_rows(const hr_gram *gram, hr_gram_variables variables, int32_t *ids) {
    for (int64_t i = 0; i < variables.n; i++) ids[i] = gram->row_of[variables.at[i]];
    return (hr_row_list){gram->rows, ids, variables.n};
}

static hr_gram_variables part_of(hr_gram_variables variables, int64_t first, int64_t n) {
    return (hr_gram_variables){variables.at + first, hr_min(n, variables.n - first)};
}

static void pack_piece(hr_member *self, void *job, int64_t index) {
    (void)self;
    const product *work = job;
    const int64_t width = work->panels.width;
    const hr_panels panel = hr_panels_part(&work->panels, index * width, width);
    hr_panels_fill(&panel, hr_row_list_part(work->packed, index * width, width));
}

/* A number of whole vectors. It changes no result, though it decides which values of a square are
 * mirrored, since a kernel gives the same bits for its rows in either order. */
static int64_t block_size(const hr_member *self, const hr_rows *rows, int64_t n_targets) {
    const int64_t fitting = hr_ceil_div(BLOCK_COLUMNS, hr_rows_cost(rows));
    const int64_t block = hr_min(MAX_BLOCK, hr_round_up(fitting, HR_MAX_LANES));
    if (rows->form == HR_FORM_DENSE || rows->form == HR_FORM_TABLE) return block;
    const int64_t share = n_targets / ((int64_t)hr_team_count(self) * BLOCKS_PER_THREAD);
    const int64_t most = hr_min(share, ENTRY_BLOCKS * hr_min(MAX_BLOCK, fitting));
    return block * hr_max(1, most / block);
}

/* Packs `variables`, and runs `piece` on each block of the targets. `work` begins the job. */
static void multiply(hr_member *self, product *work, hr_gram_variables variables, hr_task *piece) {
    const hr_gram *gram = work->gram;
    const int64_t cost = hr_rows_cost(gram->rows);
    int32_t ids[HR_MAX_WORKING_SET];
    work->packed = list_rows(gram, variables, ids);
    work->panels = hr_panels_in(gram->room, gram->isa, gram->shape, variables.n);
    if (cost < SHARED_PACKING_FROM_COST) hr_panels_fill(&work->panels, work->packed);
    else hr_team_share(self, hr_ceil_div(variables.n, work->panels.width), pack_piece, work);

    hr_team_share(self, hr_ceil_div(work->targets.n, work->block), piece, work);
    hr_panels_erase(&work->panels, work->packed);
}

static hr_gram_variables block_of(const product *work, int64_t index) {
    return part_of(work->targets, index * work->block, work->block);
}

/* Tiles */

typedef struct tiling {
    product work; /* Its targets are the rows that are not known. */
    int64_t n_known, first_column;
    hr_real *tile;
    int64_t stride;
} tiling;

static hr_span rows_of_block(const tiling *job, int64_t index) {
    const int64_t first = job->n_known + index * job->work.block;
    return (hr_span){first, first + block_of(&job->work, index).n};
}

/* A block's rows against the panels, up to the diagonal. */
static void tile_piece(hr_member *self, void *untyped, int64_t index) {
    (void)self;
    const tiling *job = untyped;
    const product *work = &job->work;
    const hr_span rows = rows_of_block(job, index);
    const int64_t n_columns = rows.last - job->first_column;
    if (n_columns <= 0) return;
    const hr_panels columns =
        hr_panels_part(&work->panels, 0, hr_round_up(n_columns, work->panels.width));
    int32_t ids[MAX_ENTRY_BLOCK];
    work->gram->isa->tile->values(
        work->gram->kernel, list_rows(work->gram, block_of(work, index), ids), &columns,
        job->tile + rows.first * job->stride + job->first_column, job->stride);
}

static void mirror_piece(hr_member *self, void *untyped, int64_t index) {
    (void)self;
    const tiling *job = untyped;
    const hr_span rows = rows_of_block(job, index);
    hr_transpose(job->tile + rows.first * job->stride, job->stride, rows.last - rows.first,
                 rows.first, job->tile + rows.first, job->stride);
}

void hr_gram_tile(hr_gram *gram, hr_member *self, hr_gram_variables set, int64_t n_known,
                  hr_real *tile, int64_t stride) {
    if (n_known == set.n) return;
    tiling job = {.work = {.gram = gram, .targets = part_of(set, n_known, set.n)},
                  .n_known = n_known,
                  .stride = stride};
    job.tile = tile;
    /* A block computes its whole square on the diagonal, so small ones waste less. */
    job.work.block = block_size(self, gram->rows, job.work.targets.n);
    if (job.work.block == MAX_BLOCK) job.work.block /= 2;
    for (; job.first_column < set.n; job.first_column += gram->n_packed)
        multiply(self, &job.work, part_of(set, job.first_column, gram->n_packed), tile_piece);
    hr_team_share(self, hr_ceil_div(job.work.targets.n, job.work.block), mirror_piece, &job);
}

/* Updates that keep nothing */

typedef struct update {
    product work;
    double *f;
    _Alignas(HR_ARENA_ALIGNMENT) double weights[HR_MAX_WORKING_SET];
} update;

static void update_piece(hr_member *self, void *untyped, int64_t index) {
    (void)self;
    const update *job = untyped;
    const hr_gram *gram = job->work.gram;
    const hr_gram_variables targets = block_of(&job->work, index);
    int32_t ids[MAX_ENTRY_BLOCK];
    _Alignas(HR_ARENA_ALIGNMENT) double scratch[MAX_ENTRY_BLOCK * HR_MAX_LANES / 2];
    double sums[MAX_ENTRY_BLOCK];
    gram->isa->tile->weigh(gram->kernel, list_rows(gram, targets, ids), &job->work.panels,
                           (hr_weights){job->weights, 1, 0}, scratch, sums);
    for (int64_t i = 0; i < targets.n; i++) job->f[targets.at[i]] += sums[i];
}

void hr_gram_update(hr_gram *gram, hr_member *self, hr_moves moves, hr_gram_variables targets,
                    double *f) {
    const int64_t chunk = gram->n_packed;
    for (int64_t first = 0; first < moves.variables.n && !hr_team_stopped(self); first += chunk) {
        const hr_gram_variables moved = part_of(moves.variables, first, chunk);
        update job = {.work = {.gram = gram, .targets = targets}};
        job.work.block = block_size(self, gram->rows, targets.n);
        job.f = f;
        memcpy(job.weights, moves.delta + first, moved.n * sizeof(double));
        multiply(self, &job.work, moved, update_piece);
    }
}

/* Updates through the cache */

typedef struct cached_update {
    product work; /* Its panels hold the moved variables that the cache lacks. */
    hr_moves moves;
    double *f;
    hr_real *lines[HR_MAX_WORKING_SET];  /* For each move; NULL where the cache has no room. */
    int32_t lacking[HR_MAX_WORKING_SET]; /* For each row of the panels, its move. */
} cached_update;

/* The move at which the panel that starts at `first` takes over from the one before. */
static int64_t first_move(const cached_update *job, int64_t first) {
    if (first == 0) return 0;
    return first < job->work.packed.n ? job->lacking[first] : job->moves.variables.n;
}

/* Computes up to MAX_BLOCK values of each line of the panel that starts at `first`, into the cache
 * or else into `spare`, and points `lines` at them. */
static void compute_lines(const cached_update *job, int64_t first, hr_row_list targets,
                          int64_t offset, hr_real (*spare)[MAX_BLOCK], const hr_real **lines) {
    const product *work = &job->work;
    const hr_panels panel = hr_panels_part(&work->panels, first, work->panels.width);
    const int64_t n_lines = hr_min(panel.n, work->packed.n - first);
    _Alignas(HR_ARENA_ALIGNMENT) hr_real tile[MAX_BLOCK * HR_MAX_PANEL_WIDTH];
    work->gram->isa->tile->values(work->gram->kernel, targets, &panel, tile, panel.n);
    for (int64_t j = 0; j < n_lines; j++) {
        const int32_t move = job->lacking[first + j];
        hr_real *line = job->lines[move] ? job->lines[move] + offset : spare[j];
        for (int64_t i = 0; i < targets.n; i++) line[i] = tile[i * panel.n + j];
        for (int64_t i = targets.n; i % HR_MAX_LANES != 0; i++) line[i] = 0.0F;
        lines[move] = line;
    }
}

/* Adds, for as many targets, the lines of that panel and the cached ones up to the next panel. */
static void add_panel(const cached_update *job, int64_t first, hr_row_list targets, int64_t offset,
                      double *sums) {
    const int64_t from = first_move(job, first);
    const int64_t to = first_move(job, first + job->work.panels.width);
    const hr_real *lines[HR_MAX_WORKING_SET];
    for (int64_t j = from; j < to; j++) lines[j] = job->lines[j] ? job->lines[j] + offset : NULL;
    _Alignas(HR_ARENA_ALIGNMENT) hr_real spare[HR_MAX_PANEL_WIDTH][MAX_BLOCK];
    if (job->work.packed.n > 0) compute_lines(job, first, targets, offset, spare, lines);
    job->work.gram->isa->tile->add_lines(lines + from, job->moves.delta + from, to - from,
                                         targets.n, sums);
}

/* Adds the lines in the order of the moves, wherever each comes from. */
static void cached_update_piece(hr_member *self, void *untyped, int64_t index) {
    const cached_update *job = untyped;
    const product *work = &job->work;
    const hr_gram_variables targets = block_of(work, index);
    int32_t ids[MAX_ENTRY_BLOCK];
    const hr_row_list list = list_rows(work->gram, targets, ids);
    _Alignas(HR_ARENA_ALIGNMENT) double sums[MAX_ENTRY_BLOCK];
    memset(sums, 0, hr_round_up(targets.n, HR_MAX_LANES) * sizeof *sums);
    for (int64_t first = 0; first < hr_max(1, work->packed.n); first += work->panels.width) {
        if (work->block > MAX_BLOCK && hr_team_stopped(self)) return;
        for (int64_t i = 0; i < targets.n; i += MAX_BLOCK)
            add_panel(job, first, hr_row_list_part(list, i, MAX_BLOCK), index * work->block + i,
                      sums + i);
    }
    for (int64_t i = 0; i < targets.n; i++) job->f[targets.at[i]] += sums[i];
}

void hr_gram_update_cached(hr_gram *gram, hr_member *self, hr_moves moves,
                           hr_gram_variables targets, double *f) {
    if (!hr_gram_wants_cache(gram->rows)) {
        hr_gram_update(gram, self, moves, targets, f);
        return;
    }
    cached_update job = {.work = {.gram = gram, .targets = targets}, .moves = moves};
    job.work.block = block_size(self, gram->rows, targets.n);
    job.f = f;
    const int32_t *moved = moves.variables.at;
    hr_cache_next_turn(&gram->cache);
    /* All finds come first, so that no claim evicts a line that is about to be used. */
    for (int32_t j = 0; j < moves.variables.n; j++)
        job.lines[j] = hr_cache_find(&gram->cache, moved[j]);
    int32_t lacking[HR_MAX_WORKING_SET];
    int64_t n_lacking = 0;
    for (int32_t j = 0; j < moves.variables.n; j++) {
        if (job.lines[j]) continue;
        job.lines[j] = hr_cache_claim(&gram->cache, moved[j]);
        job.lacking[n_lacking] = j;
        lacking[n_lacking++] = moved[j];
    }
    multiply(self, &job.work, (hr_gram_variables){lacking, n_lacking}, cached_update_piece);
}
