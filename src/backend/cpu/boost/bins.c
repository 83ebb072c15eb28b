/* Binning the rows in two passes: one counts their cells, and the other stores them. */
#include "backend/cpu/boost/bins.h"

#include <math.h>
#include <string.h>

#include "backend/cpu/team.h"
#include "core/memory.h"
#include "data/entries.h"
#include "tree/floats.h"

enum {
    BLOCK_ROWS = 256,
    COLUMN_BYTES_PER_CELL = 32,
    SPARE_CELLS_PER_ROW = 4 /* They cost as much as a wrong guess of where a list ends. */
};

static const double SECONDS_PER_VALUE = 4e-9;

typedef struct binning {
    const hr_boost_plan *plan;
    hr_binned *bins;
    bool stores;
} binning;

/* Some rows of one matrix, while their lists are counted or stored. */
typedef struct block {
    const hr_matrix *matrix;
    hr_span own;                 /* Their numbers in it. */
    int64_t first_row, n_rows;   /* In the plan. */
    int64_t ends[BLOCK_ROWS];    /* Of the lists so far: from 0 while they are counted. */
    int64_t n_spare[BLOCK_ROWS]; /* The cells of common bins that each is still to take. */
} block;

/* Puts a cell on the list of row `i` of the block. */
static inline void append(const binning *job, block *b, int64_t i, int32_t cell) {
    const int64_t at = b->ends[i]++;
    if (!job->stores) return;
    if (job->bins->is_wide) ((uint32_t *)job->bins->offsets)[at] = 2 * (uint32_t)cell;
    else ((uint16_t *)job->bins->offsets)[at] = (uint16_t)(2 * cell);
}

/* Where the bins of a feature go, if anywhere. */
static uint8_t *column_to_fill(const binning *job, const block *b, int64_t f) {
    return job->bins->columns ? job->bins->columns + f * job->plan->n_rows + b->first_row : NULL;
}

/* An absent entry is in a common bin. */
static void list_sparse_rows(const binning *job, block *b) {
    const hr_boost_plan *plan = job->plan;
    for (int64_t f = 0; job->bins->columns && f < plan->n_features; f++)
        memset(column_to_fill(job, b, f), (uint8_t)plan->features[f].common, b->n_rows);
    for (int64_t i = 0; i < b->n_rows; i++) {
        const hr_span span = hr_csr_row(b->matrix, b->own.first + i);
        for (int64_t e = span.first; e < span.last; e++) {
            const hr_entry entry = hr_entry_at(b->matrix, b->own.first + i, e);
            for (int64_t f = hr_feature_from(plan, entry.column);
                 f < plan->n_features && plan->features[f].column == entry.column; f++) {
                const hr_feature feature = plan->features[f];
                const int bin = hr_bin_of(feature, plan->edges, (float)entry.value);
                if (bin != feature.common) append(job, b, i, feature.first_cell + bin);
                if (job->bins->columns) column_to_fill(job, b, f)[i] = (uint8_t)bin;
            }
        }
    }
}

/* hr_bin_of() many values. Their searches go in step, so that none waits for its own loads. */
HR_VECTORISED static void find_bins(hr_feature feature, const float *all_edges, const float *x,
                                    int64_t n_values, uint8_t *restrict bins) {
    if (feature.is_categorical) {
        for (int64_t i = 0; i < n_values; i++)
            bins[i] = (uint8_t)hr_bin_of(feature, all_edges, x[i]);
        return;
    }
    const float *edges = all_edges + feature.first_cell;
    const int32_t n_edges = feature.n_bins - 2;
    int32_t n_below[BLOCK_ROWS];
    for (int64_t i = 0; i < n_values; i++)
        n_below[i] = n_edges > 0 && edges[n_edges / 2] < x[i] ? n_edges - n_edges / 2 : 0;
    for (int32_t n = n_edges / 2; n > 0; n /= 2) {
        const float *middles = edges + n / 2;
        for (int64_t i = 0; i < n_values; i++)
            n_below[i] += (n - n / 2) & -(middles[n_below[i]] < x[i]);
    }
    for (int64_t i = 0; i < n_values; i++) bins[i] = (uint8_t)((n_below[i] + 1) * (x[i] == x[i]));
}

static void list_dense_rows(const binning *job, block *b) {
    const hr_boost_plan *plan = job->plan;
    const int64_t n_rows = b->n_rows;
    float x[BLOCK_ROWS] = {0};
    uint8_t bins[BLOCK_ROWS] = {0};
    for (int64_t f = 0; f < plan->n_features; f++) {
        const hr_feature feature = plan->features[f];
        if (job->stores || feature.common != HR_NO_BIN) {
            hr_read_floats(b->matrix, b->own, feature.column, x);
            find_bins(feature, plan->edges, x, n_rows, bins);
        }
        if (job->bins->columns) memcpy(column_to_fill(job, b, f), bins, n_rows);
        if (!job->stores) {
            for (int64_t i = 0; i < n_rows; i++) b->ends[i] += bins[i] != feature.common;
            continue;
        }
        for (int64_t i = 0; i < n_rows; i++)
            if (bins[i] != feature.common || b->n_spare[i]-- > 0)
                append(job, b, i, feature.first_cell + bins[i]);
    }
}

static bool has_infinite(const hr_matrix *m, hr_span rows) {
    int infinite = 0;
    for (int64_t row = rows.first; m->layout == HR_CSR && row < rows.last; row++) {
        const hr_span span = hr_csr_row(m, row);
        for (int64_t e = span.first; e < span.last; e++)
            infinite |= fabsf((float)hr_real_at(m->values, m->dtype, e)) == INFINITY;
    }
    float x[BLOCK_ROWS] = {0};
    for (int64_t c = 0; m->layout != HR_CSR && c < m->n_cols; c++) {
        hr_read_floats(m, rows, c, x);
        for (int64_t i = 0; i < rows.last - rows.first; i++) infinite |= fabsf(x[i]) == INFINITY;
    }
    return infinite;
}

static int64_t count_blocks(int64_t n_rows) { return hr_ceil_div(n_rows, BLOCK_ROWS); }

/* Those of the training rows come first. */
static block block_at(const hr_boost_plan *plan, int64_t index) {
    const bool trains = index < count_blocks(plan->n_training_rows);
    if (!trains) index -= count_blocks(plan->n_training_rows);
    const hr_matrix *m = plan->matrices[!trains];
    const hr_span own = {index * BLOCK_ROWS, hr_min(m->n_rows, (index + 1) * BLOCK_ROWS)};
    return (block){.matrix = m,
                   .own = own,
                   .first_row = own.first + (trains ? 0 : plan->n_training_rows),
                   .n_rows = own.last - own.first};
}

static bool is_sparse(const hr_boost_plan *plan) { return plan->matrices[0]->layout == HR_CSR; }

static void bin_block(hr_member *self, void *untyped, int64_t index) {
    const binning *job = untyped;
    block b = block_at(job->plan, index);
    int64_t *starts = job->bins->starts + b.first_row;
    const int64_t length = job->bins->length;
    for (int64_t i = 0; job->stores && i < b.n_rows; i++) {
        b.ends[i] = length ? (b.first_row + i) * length : starts[i];
        b.n_spare[i] = length - (starts[i + 1] - starts[i]);
    }
    if (is_sparse(job->plan) && b.matrix->layout == HR_CSR) list_sparse_rows(job, &b);
    else list_dense_rows(job, &b);
    if (job->stores) return;
    memcpy(starts + 1, b.ends, b.n_rows * sizeof *starts);
    if (has_infinite(b.matrix, b.own)) hr_team_fail(self, HR_ERR_NUMERIC);
}

/* Turns the lengths of the lists into starts, and allocates the rest. */
static hr_status lay_out(hr_context *ctx, const hr_boost_plan *plan, hr_binned *bins) {
    int64_t longest = 0;
    for (int64_t row = 0; row < plan->n_rows; row++) {
        longest = hr_max(longest, bins->starts[row + 1]);
        bins->starts[row + 1] += bins->starts[row];
    }
    int64_t n_cells = bins->starts[plan->n_rows];
    const int64_t n_values = plan->n_rows * plan->n_features;
    if (n_values <= (n_cells + plan->n_rows) * COLUMN_BYTES_PER_CELL) {
        HR_CHECK(HR_ALLOC(ctx, &bins->columns, n_values));
        if (!is_sparse(plan) && (longest - SPARE_CELLS_PER_ROW) * plan->n_rows <= n_cells) {
            bins->length = longest;
            n_cells = longest * plan->n_rows;
        }
    }
    bins->is_wide = plan->n_cells > UINT16_MAX / 2;
    return hr_alloc(ctx, n_cells, bins->is_wide ? 4 : 2, false, &bins->offsets);
}

hr_status hr_binned_new(hr_context *ctx, const hr_boost_plan *plan, hr_binned *bins) {
    const int n_threads =
        hr_team_size(ctx, (double)(plan->n_rows * plan->n_features) * SECONDS_PER_VALUE);
    const int64_t n_blocks =
        count_blocks(plan->n_training_rows) + count_blocks(plan->n_rows - plan->n_training_rows);
    binning job = {plan, bins, false};
    const hr_plan pass = {NULL, n_threads, n_threads, n_blocks, bin_block, &job};
    HR_CHECK(HR_ALLOC_ZERO(ctx, &bins->starts, plan->n_rows + 1));
    HR_CHECK(hr_team_run_exact(ctx, &pass));
    HR_CHECK(lay_out(ctx, plan, bins));
    job.stores = true;
    HR_CHECK(hr_team_run_exact(ctx, &pass));
    if (bins->length > 0) {
        hr_free(ctx, bins->starts);
        bins->starts = NULL;
    }
    return HR_OK;
}

void hr_binned_clear(hr_context *ctx, hr_binned *bins) {
    hr_free(ctx, bins->starts);
    hr_free(ctx, bins->offsets);
    hr_free(ctx, bins->columns);
    *bins = (hr_binned){0};
}
