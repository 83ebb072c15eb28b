/* Opening and closing a room, and copying its sheets. */
#include "backend/cpu/linear/room.h"

#include "core/context.h"
#include "core/memory.h"
#include "data/sparse_build.h"

/* A stint is worth handing out with this many values. With too few rows for each lane, its part of
 * a dense product would be as large as the rows themselves. */
enum { LEAST_STINT_VALUES = 1 << 15, LEAST_ROWS_PER_LANE = 32, MOST_STINTS = 64 };

static const double SECONDS_PER_PRODUCT = 5e-10;

hr_status hr_room_tasks(const hr_linear_room *room, int64_t n_tasks, hr_task *task, void *job) {
    const int n_threads = (int)hr_min(room->n_threads, n_tasks);
    const hr_plan plan = {NULL, n_threads, n_threads, n_tasks, task, job};
    return n_tasks > 0 ? hr_team_run(room->ctx, &plan) : HR_OK;
}

/* Scattered lines are whole lines of the cache. */
static hr_space space_of(const hr_linear_room *room, int64_t n_lines, int64_t width) {
    const int64_t unit = room->plan->design->entry_starts ? HR_LINE_REALS : room->isa->n_lanes;
    return (hr_space){
        .n_lines = n_lines, .width = width, .stride = width == 1 ? 1 : hr_round_up(width, unit)};
}

static hr_status divide(hr_context *ctx, hr_space *space, int64_t n_groups, const int64_t *starts,
                        int64_t least_lines) {
    const int64_t step = hr_max(least_lines, hr_ceil_div(space->n_lines, MOST_STINTS));
    const int64_t most = n_groups + space->n_lines / step;
    HR_CHECK(HR_ALLOC(ctx, &space->stints, most));
    for (int64_t g = 0; g < n_groups; g++)
        for (int64_t first = starts[g]; first < starts[g + 1]; first += step)
            space->stints[space->n_stints++] =
                (hr_stint){g, first, hr_min(first + step, starts[g + 1])};
    return HR_ALLOC(ctx, &space->sums, space->n_stints * space->width);
}

static int64_t count_cells(const hr_linear_room *room, hr_sheet sheet) {
    return hr_sheet_is_of_rows(sheet) ? hr_product(room->rows.n_lines, room->rows.stride)
                                      : hr_product(room->pitch, room->features.stride);
}

void hr_room_clear_through(hr_linear_room *room, hr_sheet last) {
    for (; room->first_uncleared <= last; room->first_uncleared++) {
        const hr_sheet sheet = room->first_uncleared;
        const int64_t n = room->plan->sheets >> sheet & 1U ? count_cells(room, sheet) : 0;
#pragma omp parallel for num_threads(hr_threads_for(room->ctx, n))
        for (int64_t i = 0; i < n; i++) room->sheets[sheet][i] = 0;
    }
}

static hr_status alloc_sheets(hr_linear_room *room) {
    const int64_t n_groups = room->plan->design->n_groups;
    for (hr_sheet s = HR_COSTS; s < HR_OPERAND; s++) {
        if (room->plan->sheets >> s & 1U)
            HR_CHECK(HR_ALLOC(room->ctx, &room->sheets[s], count_cells(room, s)));
        else room->sheets[s] = room->sheets[hr_sheet_is_of_rows(s) ? HR_COSTS : HR_WEIGHTS];
    }
    hr_room_clear_through(room, HR_SCALES);
    if (n_groups == 1) return HR_OK;
    return HR_ALLOC_ZERO(room->ctx, &room->spread, n_groups * room->pitch * room->rows.stride);
}

static hr_status open_room(const hr_worker *worker, const hr_linear_plan *plan,
                           hr_linear_room **opened) {
    hr_context *ctx = worker->ctx;
    const hr_design *design = plan->design;
    const int64_t n_rows = design->matrix.n_rows;
    HR_CHECK(HR_ALLOC_ZERO(ctx, opened, 1));
    hr_linear_room *room = *opened;
    room->ctx = ctx;
    room->plan = plan;
    HR_CHECK(hr_isa_choose(ctx, &room->isa));
    room->rows = space_of(room, n_rows, plan->width);
    room->features = space_of(room, design->n_features, plan->n_lanes);
    room->pitch = design->entry_starts ? design->n_features
                                       : hr_round_up(design->n_features, room->isa->n_lanes);

    const int64_t stride = room->rows.stride;
    const int64_t n_values = design->entry_starts ? design->entry_starts[n_rows] + room->pitch
                                                  : hr_product(n_rows, room->pitch);
    const int64_t least_rows = design->entry_starts ? hr_ceil_div(LEAST_STINT_VALUES, stride)
                                                    : hr_max(LEAST_ROWS_PER_LANE * stride,
                                                             LEAST_STINT_VALUES / room->pitch);
    const int64_t feature_starts[] = {0, design->matrix.n_cols, design->n_features};
    room->n_threads =
        hr_team_size(ctx, (double)n_values * (double)(4 + stride) * SECONDS_PER_PRODUCT);
    HR_CHECK(divide(ctx, &room->rows, design->n_groups, design->group_starts, least_rows));
    HR_CHECK(divide(ctx, &room->features, 2, feature_starts,
                    hr_ceil_div(LEAST_STINT_VALUES, room->features.stride)));
    HR_CHECK(HR_ALLOC(ctx, &room->desks, room->n_threads * hr_desk_size(room)));
    HR_CHECK(alloc_sheets(room));
    return design->entry_starts ? hr_sparse_load(room) : hr_dense_load(room);
}

static void clear_lines(hr_context *ctx, hr_lines *lines) {
    void *arrays[] = {lines->pieces.targets, lines->pieces.joins, lines->tasks, lines->partials};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(ctx, arrays[i]);
    hr_sparse_clear(ctx, &lines->pieces.entries);
}

static void close_room(hr_linear_room *room) {
    hr_context *ctx = room->ctx;
    for (hr_sheet s = HR_COSTS; s < HR_OPERAND; s++)
        if (room->plan->sheets >> s & 1U) hr_free(ctx, room->sheets[s]);
    clear_lines(ctx, &room->by_rows);
    clear_lines(ctx, &room->by_columns);
    void *arrays[] = {room->rows.stints,
                      room->rows.sums,
                      room->features.stints,
                      room->features.sums,
                      room->spread,
                      room->desks,
                      room->x,
                      room->partials,
                      room->by_lane,
                      room->hessian.curvatures,
                      room->hessian.parts,
                      room->hessian.whole,
                      room};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(ctx, arrays[i]);
}

static hr_status write_sheet(hr_linear_room *room, hr_sheet sheet, const double *values) {
    const hr_space s = hr_sheet_is_of_rows(sheet) ? room->rows : room->features;
    hr_real *cells = room->sheets[sheet];
    hr_room_clear_through(room, sheet);
    room->hessian.is_current = false;
#pragma omp parallel for num_threads(hr_threads_for(room->ctx, s.n_lines *s.width))
    for (int64_t line = 0; line < s.n_lines; line++)
        for (int64_t i = 0; i < s.width; i++)
            cells[line * s.stride + i] = (hr_real)values[line * s.width + i];
    return HR_OK;
}

static hr_status read_sheet(hr_linear_room *room, hr_sheet sheet, double *values) {
    const hr_space s = hr_sheet_is_of_rows(sheet) ? room->rows : room->features;
    const hr_real *cells = room->sheets[sheet];
    hr_room_clear_through(room, sheet);
#pragma omp parallel for num_threads(hr_threads_for(room->ctx, s.n_lines *s.width))
    for (int64_t line = 0; line < s.n_lines; line++)
        for (int64_t i = 0; i < s.width; i++)
            values[line * s.width + i] = cells[line * s.stride + i];
    return HR_OK;
}

const hr_room_backend hr_cpu_rooms = {open_room,  close_room,  write_sheet,
                                      read_sheet, hr_room_run, hr_room_descend};
