/* Binning the rows in two passes: one counts their cells, and the other stores them. */
#include "backend/cpu/boost/bins.h"

#include <math.h>
#include <string.h>

#include "backend/cpu/team.h"
#include "core/memory.h"
#include "data/entries.h"

enum { BLOCK_ROWS = 1024, COLUMN_BYTES_PER_CELL = 32 };
static const double SECONDS_PER_VALUE = 4e-9;

typedef struct binning {
    const hr_boost_plan *plan;
    hr_binned *bins;
    bool stores;
} binning;

/* Notes the bin of a value as cell `at` of all, and returns where the next goes. */
static inline int64_t note(const binning *job, int64_t row, int64_t f, float x, int64_t at) {
    const hr_feature feature = job->plan->features[f];
    const hr_binned *bins = job->bins;
    if (!job->stores && feature.common == HR_NO_BIN) return at + 1;
    const int bin = hr_bin_of(feature, job->plan->edges, x);
    if (bin == feature.common) return at;
    if (!job->stores) return at + 1;
    if (bins->is_wide) ((uint32_t *)bins->cells)[at] = feature.first_cell + bin;
    else ((uint16_t *)bins->cells)[at] = (uint16_t)(feature.first_cell + bin);
    if (bins->columns) bins->columns[f * job->plan->n_rows + row] = (uint8_t)bin;
    return at + 1;
}

/* Where the training rows are sparse, an absent entry is in a common bin. */
static int64_t note_row(const binning *job, int64_t row, const hr_matrix *m, int64_t own,
                        int64_t at) {
    const hr_boost_plan *plan = job->plan;
    if (m->layout != HR_CSR || plan->matrices[0]->layout != HR_CSR) {
        for (int64_t f = 0; f < plan->n_features; f++)
            at = note(job, row, f, (float)hr_matrix_value(m, own, plan->features[f].column), at);
        return at;
    }
    const hr_span span = hr_csr_row(m, own);
    for (int64_t e = span.first; e < span.last; e++) {
        const hr_entry entry = hr_entry_at(m, own, e);
        for (int64_t f = hr_feature_from(plan, entry.column);
             f < plan->n_features && plan->features[f].column == entry.column; f++)
            at = note(job, row, f, (float)entry.value, at);
    }
    return at;
}

static bool has_infinite(const hr_matrix *m, int64_t row) {
    const hr_span span = hr_row_entries(m, row);
    bool infinite = false;
    for (int64_t e = span.first; e < span.last; e++)
        infinite |= fabsf((float)hr_entry_at(m, row, e).value) == INFINITY;
    return infinite;
}

static void bin_block(hr_member *self, void *untyped, int64_t index) {
    const binning *job = untyped;
    const hr_boost_plan *plan = job->plan;
    const hr_span block = {index * BLOCK_ROWS, hr_min(plan->n_rows, (index + 1) * BLOCK_ROWS)};
    for (int64_t f = 0; job->bins->columns && f < plan->n_features; f++)
        memset(job->bins->columns + f * plan->n_rows + block.first,
               (uint8_t)plan->features[f].common, block.last - block.first);
    for (int64_t row = block.first; row < block.last; row++) {
        const bool trains = row < plan->n_training_rows;
        const hr_matrix *m = plan->matrices[!trains];
        const int64_t own = trains ? row : row - plan->n_training_rows;
        if (job->stores) note_row(job, row, m, own, job->bins->starts[row]);
        else if (has_infinite(m, own)) hr_team_fail(self, HR_ERR_NUMERIC);
        else job->bins->starts[row + 1] = note_row(job, row, m, own, 0);
    }
}

hr_status hr_binned_new(hr_context *ctx, const hr_boost_plan *plan, hr_binned *bins) {
    const int64_t n_values = plan->n_rows * plan->n_features;
    const int n_threads = hr_team_size(ctx, (double)n_values * SECONDS_PER_VALUE);
    binning job = {plan, bins, false};
    const hr_plan pass = {NULL,      n_threads, n_threads, hr_ceil_div(plan->n_rows, BLOCK_ROWS),
                          bin_block, &job};
    HR_CHECK(HR_ALLOC_ZERO(ctx, &bins->starts, plan->n_rows + 1));
    HR_CHECK(hr_team_run_exact(ctx, &pass));
    for (int64_t row = 0; row < plan->n_rows; row++) bins->starts[row + 1] += bins->starts[row];

    const int64_t n_cells = bins->starts[plan->n_rows];
    bins->is_wide = plan->n_cells > UINT16_MAX;
    HR_CHECK(hr_alloc(ctx, n_cells, bins->is_wide ? 4 : 2, false, &bins->cells));
    if (n_values <= (n_cells + plan->n_rows) * COLUMN_BYTES_PER_CELL)
        HR_CHECK(HR_ALLOC(ctx, &bins->columns, n_values));
    job.stores = true;
    return hr_team_run_exact(ctx, &pass);
}

void hr_binned_clear(hr_context *ctx, hr_binned *bins) {
    hr_free(ctx, bins->starts);
    hr_free(ctx, bins->cells);
    hr_free(ctx, bins->columns);
    *bins = (hr_binned){0};
}
