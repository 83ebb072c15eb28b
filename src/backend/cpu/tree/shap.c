/* SHAP values: a thread takes a block of rows through all passes, one row to a vector lane. */
#include "backend/cpu/arena.h"
#include "backend/cpu/specialise.h"
#include "backend/cpu/team.h"
#include "backend/cpu/tree/tree.h"
#include "core/memory.h"

static const double SECONDS_PER_POINT = 1e-9;

enum { STEPS_BETWEEN_POLLS = 1 << 12 };

/* A thread's memory for a block. */
typedef struct desk {
    hr_shap_frame *frames;
    float *values; /* HR_SHAP_LANES for each column. */
} desk;

typedef struct job {
    const hr_shap_query *query;
    desk *desks;
} job;

static hr_arena carve_desks(job *j, int n_threads, void *memory) {
    hr_arena arena = {memory, 0};
    desk unused;
    HR_CARVE(&arena, j->desks, n_threads);
    for (int i = 0; i < n_threads; i++) {
        desk *mine = memory ? &j->desks[i] : &unused;
        HR_CARVE(&arena, mine->frames, j->query->plan->n_frames);
        HR_CARVE(&arena, mine->values, j->query->trees->n_cols * HR_SHAP_LANES);
    }
    return arena;
}

static void read_row(const hr_matrix *m, int64_t row, int64_t n_cols, float *lane) {
    for (int64_t c = 0; c < n_cols; c++)
        lane[c * HR_SHAP_LANES] = m->layout == HR_CSR ? 0.0F : (float)hr_matrix_at(m, row, c);
    if (m->layout != HR_CSR) return;
    const hr_span span = hr_csr_row(m, row);
    for (int64_t e = span.first; e < span.last && hr_csr_column(m, e) < n_cols; e++)
        lane[hr_csr_column(m, e) * HR_SHAP_LANES] = (float)hr_real_at(m->values, m->dtype, e);
}

/* The same rows, with their count and strides where the compiler sees them. */
HR_SPECIALISED hr_shap_rows in_lanes(hr_shap_rows rows, int n) {
    return (hr_shap_rows){0, n, rows.frames, rows.values, 1, HR_SHAP_LANES, rows.sums};
}

HR_VECTORISED static void walk(const hr_shap_plan *plan, const hr_shap_pass *pass, int32_t first,
                               int32_t last, hr_shap_rows rows) {
    if (rows.n == HR_SHAP_LANES)
        hr_shap_walk(plan, pass, first, last, in_lanes(rows, HR_SHAP_LANES));
    else hr_shap_walk(plan, pass, first, last, in_lanes(rows, rows.n));
}

static void add_block(hr_member *self, void *untyped, int64_t index) {
    const job *j = untyped;
    const hr_shap_plan *plan = j->query->plan;
    const hr_matrix *m = j->query->matrix;
    const desk *mine = &j->desks[hr_member_index(self)];
    const int64_t first_row = index * HR_SHAP_LANES;
    const int n_rows = (int)hr_min(HR_SHAP_LANES, m->n_rows - first_row);
    const hr_shap_rows rows = {.n = n_rows,
                               .frames = mine->frames,
                               .values = mine->values,
                               .sums = j->query->sums + first_row * plan->n_outputs * plan->run};
    for (int i = 0; i < n_rows; i++)
        read_row(m, first_row + i, j->query->trees->n_cols, mine->values + i);
    hr_shap_prepare(rows);

    int64_t n_unpolled = 0;
    for (const hr_shap_pass *pass = plan->passes; pass < plan->passes + plan->n_passes; pass++)
        for (int64_t first = 0; first < pass->n_steps; first += STEPS_BETWEEN_POLLS) {
            const int64_t last = hr_min(pass->n_steps, first + STEPS_BETWEEN_POLLS);
            walk(plan, pass, (int32_t)first, (int32_t)last, rows);
            n_unpolled += last - first;
            if (n_unpolled < STEPS_BETWEEN_POLLS) continue;
            if (hr_team_stopped(self)) return;
            n_unpolled = 0;
        }
    hr_team_advance(self, (double)n_rows / (double)m->n_rows);
}

hr_status hr_cpu_tree_shap(const hr_worker *worker, const hr_shap_query *query) {
    hr_context *ctx = worker->ctx;
    const int64_t n_rows = query->matrix->n_rows;
    const int64_t n_blocks = hr_ceil_div(n_rows, HR_SHAP_LANES);
    const double seconds = (double)n_rows * (double)query->plan->work * SECONDS_PER_POINT;
    job j = {.query = query};
    int n_threads = (int)hr_min(n_blocks, hr_team_size(ctx, seconds));
    while (n_threads > 1 &&
           !hr_team_affords(ctx, n_threads, carve_desks(&j, n_threads, NULL).n_bytes))
        n_threads--;
    char *memory = NULL;
    HR_CHECK(HR_ALLOC(ctx, &memory, carve_desks(&j, n_threads, NULL).n_bytes));
    carve_desks(&j, n_threads, memory);
    const hr_plan plan = {"predicting", n_threads, n_threads, n_blocks, add_block, &j};
    const hr_status status = hr_team_run_exact(ctx, &plan);
    hr_free(ctx, memory);
    return status;
}
