/* Passes over dense rows. A block of them stays in the cache from the first product to the second.
 *
 * With one lane, or where few cells have curvature, each lane takes just the rows that it needs.
 * Its weights and sums are then kept transposed. */
#include <string.h>

#include "backend/cpu/linear/room.h"
#include "core/context.h"
#include "core/memory.h"

enum { BLOCK_BYTES = 128 << 10, LEAST_BLOCK_ROWS = 12, MOST_BLOCK_ROWS = 384, SAMPLE_ROWS = 256 };

typedef struct product {
    const hr_linear_room *room;
    const hr_real *from;
    hr_real *to;
    bool is_by_lane;
    int64_t size; /* Of a group's weights, and of a stint's sums. */
} product;

hr_status hr_dense_load(hr_linear_room *room) {
    const hr_design *design = room->plan->design;
    const hr_matrix *m = &design->matrix;
    const int64_t size = room->pitch * room->rows.stride;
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
    return HR_OK;
}

static bool is_wanted(const hr_linear_room *room, int64_t group, int64_t cell) {
    const hr_grid_shape shape = hr_shape_of_step(room->plan, HR_BEND);
    return !room->pass.is_curved || room->knobs[group * shape.n_slots + cell / shape.span].a != 0.0;
}

/* Compares the cycles of the two ways, on a sample of the rows. */
static bool is_better_by_lane(const hr_linear_room *room) {
    const hr_space *rows = &room->rows;
    const double n_vectors = (double)room->pitch / (double)room->isa->n_lanes;
    const int64_t step = hr_ceil_div(rows->n_lines, SAMPLE_ROWS);
    double by_lane = 0.0;
    double together = 0.0;
    for (int64_t row = 0, group = 0; row < rows->n_lines && rows->stride > 1; row += step) {
        const hr_real *curvatures = room->sheets[HR_CURVATURES] + row * rows->stride;
        while (row >= room->plan->design->group_starts[group + 1]) group++;
        for (int64_t i = 0; i < rows->width; i++) {
            const bool is_flat = room->pass.is_curved && curvatures[i] == 0;
            by_lane += 3.0 + (is_flat || !is_wanted(room, group, i) ? 0.0 : 2.5 * n_vectors + 20.0);
        }
        together += 1.2 * n_vectors * (double)rows->stride;
    }
    return by_lane <= together;
}

/* One of the two products for a block, a lane at a time. */
static void multiply_by_lane(const product *p, hr_stint block, hr_real *sums) {
    const hr_linear_room *room = p->room;
    const int64_t stride = room->rows.stride;
    int32_t rows[MOST_BLOCK_ROWS];
    hr_listed listed = {room->x + block.first * room->pitch, room->pitch, rows, 0, NULL, stride};
    for (int64_t i = 0; i < room->rows.width; i++) {
        if (!is_wanted(room, block.group, i)) continue;
        const hr_real *curvatures = room->sheets[HR_CURVATURES] + block.first * stride + i;
        listed.cells =
            room->sheets[sums ? HR_SHIFTS : room->pass.scores] + block.first * stride + i;
        listed.n_rows = 0;
        for (int32_t row = 0; row < block.last - block.first; row++) {
            rows[listed.n_rows] = row;
            listed.n_rows += !room->pass.is_curved | (curvatures[row * stride] != 0);
        }
        if (sums)
            room->isa->linear->add_listed(&listed, room->pass.squares, sums + i * room->pitch);
        else
            room->isa->linear->dot_listed(&listed,
                                          p->from + block.group * p->size + i * room->pitch);
    }
}

/* The scores of a block or, if there are `sums`, its part of those. */
static void multiply(const product *p, hr_stint block, hr_real *sums) {
    const hr_linear_room *room = p->room;
    const int64_t n_rows = block.last - block.first;
    const int64_t n_features = room->features.n_lines;
    const int64_t stride = room->rows.stride;
    const hr_real *x = room->x + block.first * room->pitch;
    if (p->is_by_lane) multiply_by_lane(p, block, sums);
    else if (sums)
        room->isa->linear->gemm(&(hr_gemm){x, n_features, n_rows, 1, room->pitch,
                                           room->sheets[HR_SHIFTS] + block.first * stride, sums,
                                           stride, true, room->pass.squares});
    else
        room->isa->linear->gemm(&(hr_gemm){
            x, n_rows, n_features, room->pitch, 1, p->from + block.group * p->size,
            room->sheets[room->pass.scores] + block.first * stride, stride, false, false});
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
    for (int64_t first = stint->first; first < stint->last; first += step) {
        const hr_stint block = {stint->group, first, hr_min(first + step, stint->last)};
        if (p->from) multiply(p, block, NULL);
        room->isa->linear->sweep(&sweep, block.first, block.last);
        if (p->to) multiply(p, block, sums);
    }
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
    hr_real *out = (p->is_by_lane ? room->by_lane : p->to) + index / n_runs * p->size + first;
    for (int64_t i = 0; i < n; i++) out[i] = (hr_real)sums[i];
}

/* Of each group's matrix. */
static void transpose(const hr_linear_room *room, const hr_real *in, int64_t n_lines, int64_t width,
                      hr_real *out) {
    for (int64_t g = 0; g < room->plan->design->n_groups; g++, out += n_lines * width)
        for (int64_t line = 0; line < n_lines; line++)
            for (int64_t i = 0; i < width; i++) out[i * n_lines + line] = *in++;
}

hr_status hr_dense_pass(hr_linear_room *room, const hr_real *from, hr_real *to) {
    const int64_t stride = room->rows.stride;
    product p = {room, from, to, is_better_by_lane(room), room->pitch * stride};
    if (from && p.is_by_lane) {
        transpose(room, from, room->pitch, stride, room->by_lane);
        p.from = room->by_lane;
    }
    HR_CHECK(hr_room_tasks(room, room->rows.n_stints, pass_stint, &p));
    if (!to) return HR_OK;
    HR_CHECK(hr_room_tasks(room, room->plan->design->n_groups * hr_ceil_div(p.size, JOINED_VALUES),
                           join_run, &p));
    if (p.is_by_lane) transpose(room, room->by_lane, stride, room->pitch, to);
    return HR_OK;
}
