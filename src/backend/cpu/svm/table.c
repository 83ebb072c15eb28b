/* Computes a kernel matrix: a triangle by tiles, and the rest by symmetry. */
#include "backend/cpu/svm/table.h"

#include "backend/cpu/svm/panels.h"
#include "backend/cpu/svm/rows.h"
#include "backend/cpu/team.h"
#include "backend/cpu/transpose.h"
#include "core/context.h"
#include "core/memory.h"

enum {
    STRETCH = 16 * HR_STRIP_ROWS,
    STORING_COST = 256, /* In columns: a value is written twice, to pages that are new. */
    /* Left alone, a problem computes the lines of a quarter of its variables, and tiles worth this
     * many more. */
    LINES_IN_TILES = 768
};

typedef struct tabulation {
    const hr_isa *isa;
    hr_kernel kernel;
    hr_row_list list; /* The rows of the table, in its order. */
    hr_panel_shape shape;
    hr_real *values;
    int64_t stride;
    int n_threads;
    hr_panels *rooms; /* One for each thread. */
} tabulation;

static double values_without_table(const hr_dual_batch *batch, int64_t source) {
    double n_values = 0.0;
    for (int64_t p = 0; p < batch->n_problems; p++) {
        const int64_t n = batch->problems[p].source == source ? batch->problems[p].n : 0;
        n_values += (double)n * (double)hr_min(n, LINES_IN_TILES + n / 4);
    }
    return n_values;
}

/* Numbers the rows as the problems first use them. That brings each class together, so that a
 * problem reads whole cache lines. Returns how many are in use. */
static int64_t order_rows(const hr_dual_batch *batch, int64_t source, int64_t n_rows,
                          int64_t *places, int32_t *ids) {
    for (int64_t row = 0; row < n_rows; row++) places[row] = -1;
    int64_t n_used = 0;
    for (int64_t p = 0; p < batch->n_problems && n_used < n_rows; p++) {
        const hr_dual_problem problem = batch->problems[p];
        for (int64_t v = 0; problem.source == source && v < problem.n; v++) {
            const int32_t row = batch->row[problem.first + v];
            if (places[row] >= 0) continue;
            places[row] = n_used;
            ids[n_used++] = row;
        }
    }
    return n_used;
}

/* One panel's columns down to the diagonal, and their mirror image. The longest come first. */
static void tabulate_panel(hr_member *self, void *untyped, int64_t index) {
    const tabulation *job = untyped;
    const int64_t width = job->shape.width;
    const int64_t first = (hr_ceil_div(job->list.n, width) - 1 - index) * width;
    const hr_row_list packed = hr_row_list_part(job->list, first, width);
    const hr_row_list above = hr_row_list_part(job->list, 0, first + width);
    const hr_panels panel =
        hr_panels_in(job->rooms[hr_member_index(self)], job->isa, job->shape, packed.n);
    hr_panels_fill(&panel, packed);
    for (int64_t i = 0; i < above.n && !hr_team_stopped(self); i += STRETCH) {
        hr_real *tile = job->values + i * job->stride + first;
        job->isa->tile->values(job->kernel, hr_row_list_part(above, i, STRETCH), &panel, tile,
                               job->stride);
        hr_transpose(tile, job->stride, hr_min(STRETCH, first - i), packed.n,
                     job->values + first * job->stride + i, job->stride);
    }
    hr_panels_erase(&panel, packed);
}

static hr_arena carve_rooms(tabulation *job, void *memory) {
    const hr_panel_shape shape = job->shape;
    hr_arena arena = {memory, 0};
    HR_CARVE(&arena, job->rooms, job->n_threads);
    for (int i = 0; i < job->n_threads; i++) {
        hr_panels room;
        hr_panels_carve(&room, &arena, shape.width, shape.n_cols, shape.n_mapped);
        if (!memory) continue;
        if (job->list.rows->form == HR_FORM_COMPACT) hr_panels_clear(&room);
        job->rooms[i] = room;
    }
    return arena;
}

static hr_status tabulate(hr_context *ctx, tabulation *job) {
    char *memory = NULL;
    HR_CHECK(HR_ALLOC(ctx, &memory, carve_rooms(job, NULL).n_bytes));
    carve_rooms(job, memory);
    const int64_t n_panels = hr_ceil_div(job->list.n, job->shape.width);
    const hr_plan plan = {"training", job->n_threads, job->n_threads,
                          n_panels,   tabulate_panel, job};
    const hr_status status = hr_team_run(ctx, &plan);
    hr_free(ctx, memory);
    return status;
}

static hr_arena carve_table(tabulation *job, int64_t **places, int32_t **ids, void *memory) {
    const int64_t n_rows = job->list.rows->n_rows;
    hr_arena arena = {memory, 0};
    HR_CARVE(&arena, job->values, hr_product(n_rows, job->stride));
    HR_CARVE(&arena, *places, n_rows);
    HR_CARVE(&arena, *ids, n_rows);
    return arena;
}

hr_status hr_table_share(hr_context *ctx, const hr_isa *isa, const hr_dual_batch *batch,
                         int64_t source, const hr_rows *rows, int64_t budget, int64_t reserve,
                         hr_shared_table *table) {
    const int64_t cost = hr_rows_cost(rows);
    const double triangle = (double)rows->n_rows * (double)rows->n_rows / 2;
    const double spent = triangle * (double)(cost + STORING_COST);
    const double saved = values_without_table(batch, source) * (double)(cost - HR_LOOKUP_COST);
    if (saved <= spent) return HR_OK;

    const double seconds = spent * HR_SECONDS_PER_COLUMN;
    tabulation job = {.isa = isa,
                      .kernel = batch->sources[source].kernel,
                      .list = {.rows = rows},
                      .shape = hr_panel_shape_of(isa, rows, rows->n_rows),
                      .stride = hr_odd_stride(rows->n_rows),
                      .n_threads = hr_team_size(ctx, seconds)};
    int64_t *places = NULL;
    int32_t *ids = NULL;
    const int64_t n_bytes = carve_table(&job, &places, &ids, NULL).n_bytes;
    if (n_bytes > budget || hr_now() + seconds / job.n_threads > batch->deadline) return HR_OK;
    if (!hr_team_affords(ctx, job.n_threads,
                         n_bytes + hr_max(reserve, carve_rooms(&job, NULL).n_bytes)))
        return HR_OK;

    HR_CHECK(HR_ALLOC(ctx, &table->memory, n_bytes));
    carve_table(&job, &places, &ids, table->memory);
    job.list = (hr_row_list){rows, ids, order_rows(batch, source, rows->n_rows, places, ids)};
    table->n_bytes = n_bytes;
    table->rows =
        (hr_rows){.n_rows = rows->n_rows,
                  .form = HR_FORM_TABLE,
                  .table = {job.values, HR_REAL_DTYPE, job.stride, 1, places, places, cost}};
    return tabulate(ctx, &job);
}
