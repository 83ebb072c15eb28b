/* Passes over dense rows. A block of them stays in the cache from the first product to the second.
 *
 * With one lane, or where few cells count, each lane takes just the rows that it needs. For that
 * its weights, and always its sums, are kept transposed. */
#include <string.h>

#include "backend/cpu/linear/room.h"
#include "backend/cpu/transpose.h"
#include "core/context.h"
#include "core/memory.h"

enum { BLOCK_BYTES = 256 << 10, LEAST_BLOCK_ROWS = 12, MOST_BLOCK_ROWS = 384, SAMPLE_STEP = 16 };

enum { LIST_SIZE = MOST_BLOCK_ROWS + HR_LISTED_ROWS };
enum { SUMMING_COST = 12 }; /* Of a vector's lanes, in multiply-adds. */

typedef struct product {
    const hr_linear_room *room;
    const hr_real *from;
    hr_real *to;
    int64_t size; /* Of a group's transposed weights, and of a stint's sums. */
} product;

hr_status hr_dense_load(hr_linear_room *room) {
    const hr_design *design = room->plan->design;
    const hr_matrix *m = &design->matrix;
    const int64_t size = room->pitch * room->rows.width;
    double *zeros = NULL;
    HR_CHECK(HR_ALLOC(room->ctx, &room->x, hr_product(m->n_rows, room->pitch)));
    HR_CHECK(HR_ALLOC(room->ctx, &room->partials, room->rows.n_stints * size));
    HR_CHECK(HR_ALLOC(room->ctx, &room->by_lane, design->n_groups * size));
    HR_CHECK(HR_ALLOC_ZERO(room->ctx, &zeros, m->n_cols));
#pragma omp parallel for num_threads(hr_threads_for(room->ctx, m->n_rows * room->pitch))
    for (int64_t row = 0; row < m->n_rows; row++) {
        hr_real *x = room->x + row * room->pitch;
        HR_BY_PRECISION(hr_matrix_read_row, hr_matrix_read_row_wide)(m, row, m->n_cols, zeros, x);
        for (int64_t c = m->n_cols; c < room->pitch; c++)
            x[c] = c == m->n_cols ? (hr_real)design->bias : 0;
    }
    hr_free(room->ctx, zeros);
    return hr_hessian_load(room);
}

static bool is_wanted(const hr_linear_room *room, int64_t group, int64_t cell) {
    const hr_grid_shape shape = hr_shape_of_step(room->plan, HR_BEND);
    return !room->pass.is_curved || room->knobs[group * shape.n_slots + cell / shape.span].a != 0.0;
}

/* Compares the cycles of a product by lanes with those of a whole one, on a sample of a block. Only
 * the cells count that are not 0 in the sheet `marks`, or without one, all. */
static bool is_better_by_lane(const hr_linear_room *room, hr_stint block, hr_sheet marks) {
    const hr_space *rows = &room->rows;
    if (rows->width == 1) return true;
    int64_t n_cells = 0;
    for (int64_t i = 0; i < rows->width; i++) {
        if (!is_wanted(room, block.group, i)) continue;
        for (int64_t row = block.first; row < block.last; row += SAMPLE_STEP)
            n_cells += !marks || room->sheets[marks][row * rows->stride + i] != 0;
    }
    const int64_t n_sampled = hr_ceil_div(block.last - block.first, SAMPLE_STEP) * rows->width;
    const double share = (double)n_cells / (double)n_sampled;
    const double n_vectors = (double)room->pitch / (double)room->isa->n_lanes;
    return 3.0 + share * (2.0 * n_vectors + 20.0) <= 1.2 * n_vectors;
}

/* The rows of a block in which a lane's cell counts, with its cells in the sheet `cells`. */
static hr_listed list_rows(const hr_linear_room *room, hr_stint block, int64_t lane, hr_sheet marks,
                           hr_sheet cells, int32_t *rows) {
    const int64_t stride = room->rows.stride;
    const int64_t at = block.first * stride + lane;
    const int64_t n = block.last - block.first;
    const hr_real *mark = marks ? room->sheets[marks] + at : NULL;
    int64_t n_rows = 0;
    for (int32_t row = 0; row < n; row++) {
        rows[n_rows] = row;
        n_rows += !mark || mark[row * stride] != 0;
    }
    for (int64_t i = 0; i < HR_LISTED_ROWS; i++)
        rows[n_rows + i] = (int32_t)hr_min(n + i, room->rows.n_lines - 1 - block.first);
    return (hr_listed){room->x + block.first * room->pitch,
                       room->pitch,
                       rows,
                       n_rows,
                       room->sheets[cells] + at,
                       stride};
}

static const hr_real *weights_of(const product *p, int64_t group, int64_t lane) {
    return p->room->by_lane + group * p->size + lane * p->room->pitch;
}

/* Vectors that run along the lanes waste their padding, and those along a row must be summed. */
static bool is_better_along_rows(const hr_linear_room *room) {
    const int64_t n_vectors = room->pitch / room->isa->n_lanes;
    return room->rows.width * (n_vectors + SUMMING_COST) < room->rows.stride * n_vectors;
}

static void score_by_lane(const product *p, hr_stint block) {
    const hr_linear_room *room = p->room;
    int32_t rows[LIST_SIZE];
    for (int64_t i = 0; i < room->rows.width; i++) {
        if (!is_wanted(room, block.group, i)) continue;
        const hr_listed listed = list_rows(room, block, i, HR_CURVATURES, room->pass.scores, rows);
        room->isa->linear->dot_listed(&listed, weights_of(p, block.group, i), 1);
    }
}

static void score_whole(const product *p, hr_stint block) {
    const hr_linear_room *room = p->room;
    const int64_t stride = room->rows.stride;
    if (stride == 1 || is_better_along_rows(room)) {
        int32_t rows[LIST_SIZE];
        const hr_listed all = list_rows(room, block, 0, HR_NO_SHEET, room->pass.scores, rows);
        room->isa->linear->dot_listed(&all, weights_of(p, block.group, 0), room->rows.width);
    } else {
        room->isa->linear->gemm(
            &(hr_gemm){.a = room->x + block.first * room->pitch,
                       .n_lines = block.last - block.first,
                       .depth = room->features.n_lines,
                       .m_stride = room->pitch,
                       .t_stride = 1,
                       .b = p->from + block.group * room->pitch * stride,
                       .c = room->sheets[room->pass.scores] + block.first * stride,
                       .stride = stride});
    }
}

/* Where a cell bends on its own, a few rows go through the whole pass in the first-level cache. */
static bool bends_by_cell(const hr_linear_room *room) {
    return room->pass.is_curved && room->pass.step == HR_BEND && room->plan->loss.span == 1;
}

static void add_by_lane(const product *p, hr_stint block, hr_sheet marks, hr_real *sums) {
    const hr_linear_room *room = p->room;
    const hr_linear_routines *routines = room->isa->linear;
    const bool bends = bends_by_cell(room);
    int32_t rows[LIST_SIZE];
    for (int64_t i = 0; i < room->rows.width; i++, sums += room->pitch) {
        if (!is_wanted(room, block.group, i)) continue;
        const hr_listed listed =
            list_rows(room, block, i, marks, bends ? HR_CURVATURES : HR_SHIFTS, rows);
        if (bends) routines->bend_listed(&listed, weights_of(p, block.group, i), sums);
        else routines->add_listed(&listed, room->pass.squares, sums);
    }
}

static void add_whole(const hr_linear_room *room, hr_stint block, hr_real *sums) {
    room->isa->linear->gemm(
        &(hr_gemm){.a = room->sheets[HR_SHIFTS] + block.first * room->rows.stride,
                   .n_lines = room->rows.width,
                   .depth = block.last - block.first,
                   .m_stride = 1,
                   .t_stride = room->rows.stride,
                   .b = room->x + block.first * room->pitch,
                   .c = sums,
                   .stride = room->pitch,
                   .adds = true,
                   .squares = room->pass.squares});
}

static void pass_curved(const product *p, const hr_sweep *sweep, hr_stint block, hr_real *sums) {
    const hr_linear_room *room = p->room;
    if (!bends_by_cell(room)) {
        if (p->from) score_by_lane(p, block);
        room->isa->linear->sweep(sweep, block.first, block.last);
    }
    add_by_lane(p, block, HR_CURVATURES, sums);
}

static void pass_block(const product *p, const hr_sweep *sweep, hr_stint block, hr_real *sums) {
    const hr_linear_room *room = p->room;
    const hr_pass *pass = &room->pass;
    if (pass->is_curved && is_better_by_lane(room, block, HR_CURVATURES)) {
        pass_curved(p, sweep, block, sums);
        return;
    }
    if (p->from) score_whole(p, block);
    room->isa->linear->sweep(sweep, block.first, block.last);
    if (!p->to) return;
    /* The squares also look for values that are not finite, so they skip no row. */
    const hr_sheet marks = pass->squares ? HR_NO_SHEET : HR_SHIFTS;
    if (!pass->is_curved && is_better_by_lane(room, block, marks))
        add_by_lane(p, block, marks, sums);
    else add_whole(room, block, sums);
}

static void pass_stint(hr_member *self, void *job, int64_t index) {
    const product *p = job;
    const hr_linear_room *room = p->room;
    const hr_stint *stint = &room->rows.stints[index];
    const int64_t n_fitting = BLOCK_BYTES / (room->pitch * (int64_t)sizeof(hr_real));
    const int64_t step = hr_min(hr_round_up(n_fitting + 1, LEAST_BLOCK_ROWS), MOST_BLOCK_ROWS);
    const hr_sweep sweep = hr_sweep_begin(room, self, stint);
    hr_real *sums = room->partials + index * p->size;
    if (p->to) memset(sums, 0, p->size * sizeof *sums);
    for (int64_t first = stint->first; first < stint->last; first += step)
        pass_block(p, &sweep, (hr_stint){stint->group, first, hr_min(first + step, stint->last)},
                   sums);
    hr_sweep_end(room, &sweep, index);
}

enum { JOINED_VALUES = 1024 };

/* Adds up a run of the values of one group's stints. */
static void join_run(hr_member *self, void *job, int64_t index) {
    const product *p = job;
    const hr_linear_room *room = p->room;
    const int64_t n_runs = hr_ceil_div(p->size, JOINED_VALUES);
    const int64_t first = index % n_runs * JOINED_VALUES;
    const int64_t n = hr_min(JOINED_VALUES, p->size - first);
    double sums[JOINED_VALUES];
    (void)self;
    memset(sums, 0, n * sizeof *sums);
    for (int64_t s = 0; s < room->rows.n_stints; s++) {
        const hr_real *part = room->partials + s * p->size + first;
        if (room->rows.stints[s].group != index / n_runs) continue;
        for (int64_t i = 0; i < n; i++) sums[i] += part[i];
    }
    hr_real *out = room->by_lane + index / n_runs * p->size + first;
    for (int64_t i = 0; i < n; i++) out[i] = (hr_real)sums[i];
}

hr_status hr_dense_pass(hr_linear_room *room, const hr_real *from, hr_real *to) {
    const int64_t n_groups = room->plan->design->n_groups;
    const int64_t pitch = room->pitch;
    const int64_t width = room->rows.width;
    const int64_t stride = room->rows.stride;
    product p = {room, from, to, width * pitch};
    for (int64_t g = 0; from && g < n_groups; g++)
        hr_transpose(from + g * pitch * stride, stride, pitch, width, room->by_lane + g * p.size,
                     pitch);
    HR_CHECK(hr_room_tasks(room, room->rows.n_stints, pass_stint, &p));
    if (!to) return HR_OK;
    HR_CHECK(hr_room_tasks(room, n_groups * hr_ceil_div(p.size, JOINED_VALUES), join_run, &p));
    for (int64_t g = 0; g < n_groups; g++)
        hr_transpose(room->by_lane + g * p.size, pitch, width, pitch, to + g * pitch * stride,
                     stride);
    return HR_OK;
}
