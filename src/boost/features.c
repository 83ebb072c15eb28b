/* Finding the features, from the values of a sample of the rows. */
#include <omp.h>
#include <stdlib.h>

#include "boost/pool.h"
#include "boost/setup.h"
#include "core/context.h"
#include "core/memory.h"
#include "core/order.h"
#include "core/random.h"
#include "data/column_table.h"
#include "data/take.h"
#include "tree/floats.h"

enum { SAMPLE_ROWS = 1 << 17, BATCH_COLUMNS = 256, BATCH_VALUES = 1 << 21 };

/* Among many rows, a column is left out if fewer than this differ from the rest. Most columns of
 * text are such, and nothing that they teach could be checked. */
enum { MANY_ROWS = 200, LEAST_OTHER_ROWS = 3 };

/* Skipping a bin saves more than finding it by subtraction costs if it has one row in so many. */
enum { ROWS_PER_COMMON_ROW = 4 };

typedef struct column {
    int64_t number;
    int64_t first_value, n_values; /* Among the sample's, if it is sparse. */
    int64_t n_all_values;          /* On all ranks. */
    int64_t first_edge;
    int n_edges;
    bool is_useful;
    float commonest;
    int64_t n_commonest;
} column;

typedef struct survey {
    int64_t *rows;
    hr_matrix sample;
    int64_t n_all_rows; /* In the samples of all ranks. */
    void *copy;         /* The values of a sample that came from a GPU. */
    int64_t n_columns;
    column *columns;
    float *values; /* The non-zeros of a sparse sample, column by column. */
    float *edges;

    int n_threads;
    float *scratch; /* These two for each thread. */
    hr_value_count *counts;
} survey;

static hr_status take_sample(hr_context *ctx, const hr_boost_setup *setup, survey *s) {
    const hr_matrix *m = setup->plan.matrices[0];
    const uint64_t key = hr_random(setup->seed, HR_STREAM_CUTS);
    HR_CHECK(HR_ALLOC(ctx, &s->rows, hr_min(m->n_rows, 2 * SAMPLE_ROWS)));
    s->sample = *m;
    s->sample.rows = s->rows;
    s->sample.n_rows = 0;
    for (int64_t row = 0; row < m->n_rows && s->sample.n_rows < 2 * SAMPLE_ROWS; row++)
        if (hr_random_below(hr_random(key, setup->plan.first_row + row), setup->n_weighted) <
                SAMPLE_ROWS &&
            hr_boost_weight(setup, row) > 0.0)
            s->rows[s->sample.n_rows++] = hr_matrix_stored_row(m, row);
    s->n_all_rows = s->sample.n_rows;
    HR_CHECK(hr_ranks_add(ctx, &s->n_all_rows, 1));
    if (m->gpu == HR_ON_HOST) return HR_OK;
    const hr_matrix view = s->sample;
    const hr_status status = hr_matrix_to_host(ctx, &view, &s->sample);
    s->copy = (void *)s->sample.values;
    return status;
}

/* Counts each column's non-zeros or, once there is room for them, stores them too. */
static void transpose(survey *s, const hr_column_table *table) {
    const hr_matrix *m = &s->sample;
    for (int64_t row = 0; row < m->n_rows; row++) {
        const hr_span span = hr_csr_row(m, row);
        for (int64_t e = span.first; e < span.last; e++) {
            const float x = (float)hr_real_at(m->values, m->dtype, e);
            if (x == 0.0F) continue;
            column *c = &s->columns[hr_column_number(table, hr_csr_column(m, e)) - 1];
            if (s->values) s->values[c->first_value + c->n_values] = x;
            c->n_values++;
        }
    }
}

/* Lists the columns that any rank uses, and numbers this one's in its table. */
static hr_status unite_columns(hr_context *ctx, survey *s, hr_column_table *table,
                               hr_used_columns *used) {
    HR_CHECK(HR_GATHER(ctx, &used->columns, &used->n));
    if (hr_has_other_ranks(ctx)) qsort(used->columns, used->n, sizeof *used->columns, hr_by_int64);
    HR_CHECK(HR_ALLOC_ZERO(ctx, &s->columns, used->n));
    for (const int64_t *at = used->columns; at < used->columns + used->n; at++) {
        if (at > used->columns && *at == at[-1]) continue;
        s->columns[s->n_columns++].number = *at;
        if (hr_column_number(table, *at)) *hr_column_cell(table, *at) = (int32_t)s->n_columns;
    }
    return HR_OK;
}

static hr_status list_sparse_columns(hr_context *ctx, survey *s) {
    hr_status status = HR_OK;
    hr_column_table table = {0};
    hr_used_columns used = {0};
    int64_t *totals = NULL;
    HR_TRY(hr_column_table_find(ctx, &s->sample, &table, &used));
    HR_TRY(unite_columns(ctx, s, &table, &used));
    transpose(s, &table);
    HR_TRY(HR_ALLOC(ctx, &totals, s->n_columns));
    for (int64_t i = 0; i < s->n_columns; i++) totals[i] = s->columns[i].n_values;
    HR_TRY(hr_ranks_add(ctx, totals, s->n_columns));
    int64_t n_values = 0;
    for (column *c = s->columns; c < s->columns + s->n_columns; c++) {
        c->first_value = n_values;
        n_values += c->n_values;
        c->n_values = 0;
        c->n_all_values = totals[c - s->columns];
    }
    HR_TRY(HR_ALLOC(ctx, &s->values, n_values));
    transpose(s, &table);
done:
    hr_column_table_clear(ctx, &table);
    hr_free(ctx, used.columns);
    hr_free(ctx, totals);
    return status;
}

static hr_status list_columns(hr_context *ctx, survey *s) {
    if (s->sample.layout == HR_CSR) return list_sparse_columns(ctx, s);
    HR_CHECK(HR_ALLOC(ctx, &s->columns, s->n_columns = s->sample.n_cols));
    for (int64_t i = 0; i < s->n_columns; i++)
        s->columns[i] =
            (column){.number = i, .n_values = s->sample.n_rows, .n_all_values = s->n_all_rows};
    return HR_OK;
}

static bool is_categorical(const hr_boost_setup *setup, const column *c) {
    return setup->training->categorical && setup->training->categorical[c->number];
}

/* Counts each of a column's values in this rank's sample. Returns how many there are. */
static int64_t count_column(const survey *s, const column *c, int thread, hr_value_count *counts) {
    const int64_t n_rows = s->sample.n_rows;
    float *values = s->scratch + 2 * n_rows * thread;
    if (!s->values) hr_read_floats(&s->sample, (hr_span){0, n_rows}, c->number, values);
    const float *read = s->values ? s->values + c->first_value : values;
    int64_t n = 0;
    int64_t n_missing = 0;
    for (int64_t i = 0; i < c->n_values; i++) {
        const float x = values[n] = read[i];
        n += fabsf(x) > 0.0F;
        n_missing += isnan(x) != 0;
    }
    return hr_count_values(values, values + n_rows, n, n_rows - n - n_missing, counts);
}

/* From the counts of all ranks, which leave out the missing values. */
static void cut_column(const hr_boost_setup *setup, const survey *s, column *c,
                       hr_value_count *counts, int64_t n) {
    const int64_t n_rows = s->n_all_rows;
    c->commonest = NAN;
    c->n_commonest = n_rows;
    for (int64_t i = 0; i < n; i++) c->n_commonest -= counts[i].count;
    for (int64_t i = 0; i < n; i++) {
        if (counts[i].count <= c->n_commonest) continue;
        c->commonest = counts[i].value;
        c->n_commonest = counts[i].count;
    }
    const int64_t n_other = (n_rows - c->n_commonest) * setup->plan.n_all_rows / n_rows;
    c->is_useful = n_other >= (n_rows < MANY_ROWS ? 1 : LEAST_OTHER_ROWS);
    if (!c->is_useful) return;
    float *edges = s->edges + c->first_edge;
    c->n_edges = is_categorical(setup, c) ? hr_cut_categories(counts, n, edges)
                                          : hr_cut_numbers(counts, n, edges);
}

static void cut_alone(const hr_boost_setup *setup, const survey *s, hr_span batch) {
#pragma omp parallel for num_threads(s->n_threads) schedule(dynamic)
    for (int64_t i = batch.first; i < batch.last; i++) {
        const int thread = omp_get_thread_num();
        hr_value_count *counts = s->counts + s->n_all_rows * thread;
        cut_column(setup, s, &s->columns[i], counts,
                   count_column(s, &s->columns[i], thread, counts));
    }
}

static hr_status cut_together(hr_context *ctx, const hr_boost_setup *setup, const survey *s,
                              hr_span batch) {
    hr_status status = HR_OK;
    hr_pool pool = {0};
    for (int64_t i = batch.first; i < batch.last; i++)
        HR_TRY(hr_pool_add(ctx, &pool, (int32_t)i, s->counts,
                           count_column(s, &s->columns[i], 0, s->counts)));
    HR_TRY(hr_pool_gather(ctx, &pool));
    for (int64_t i = batch.first; i < batch.last; i++) {
        if (!hr_pool_is_own(ctx, i)) memset(&s->columns[i], 0, sizeof *s->columns);
        else
            cut_column(setup, s, &s->columns[i], s->counts,
                       hr_pool_take(&pool, (int32_t)i, s->counts));
    }
    status = hr_ranks_merge(ctx, s->columns + batch.first,
                            (batch.last - batch.first) * (int64_t)sizeof *s->columns);
done:
    hr_free(ctx, pool.counts);
    return status;
}

static hr_status cut_columns(hr_context *ctx, const hr_boost_setup *setup, survey *s) {
    int64_t n_edges = 0;
    for (column *c = s->columns; c < s->columns + s->n_columns; c++) {
        c->first_edge = n_edges;
        n_edges += hr_min(c->n_all_values + 1,
                          is_categorical(setup, c) ? HR_MAX_COLUMN_EDGES : HR_MAX_EDGES);
    }
    s->n_threads = (int)hr_max(
        1, hr_min(s->n_columns, hr_threads_for(ctx, 4 * s->n_columns * s->sample.n_rows)));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &s->edges, n_edges));
    HR_CHECK(HR_ALLOC(ctx, &s->scratch, 2 * s->sample.n_rows * s->n_threads));
    HR_CHECK(HR_ALLOC(ctx, &s->counts, s->n_all_rows * s->n_threads));
    const int64_t n_pooled = hr_min(BATCH_COLUMNS, BATCH_VALUES / s->n_all_rows);
    const int64_t width = hr_has_other_ranks(ctx) ? n_pooled : BATCH_COLUMNS;
    for (int64_t first = 0; first < s->n_columns; first += width) {
        const hr_span batch = {first, hr_min(s->n_columns, first + width)};
        HR_CHECK(hr_poll(ctx));
        if (hr_has_other_ranks(ctx)) HR_CHECK(cut_together(ctx, setup, s, batch));
        else cut_alone(setup, s, batch);
    }
    return hr_ranks_merge(ctx, s->edges, n_edges * (int64_t)sizeof *s->edges);
}

/* Appends a column's features to the plan or, until there is room for them, only counts them. In
 * sparse rows the common bin is that of the absent entries. */
static void add_features(hr_boost_setup *setup, const survey *s, const column *c) {
    hr_boost_plan *plan = &setup->plan;
    const bool categorical = is_categorical(setup, c);
    const bool sparse = s->sample.layout == HR_CSR;
    for (int first = 0; first < hr_max(1, c->n_edges); first += HR_MAX_EDGES) {
        const int n_edges = (int)hr_min(c->n_edges - first, HR_MAX_EDGES);
        hr_feature feature = {.column = (int32_t)c->number,
                              .first_cell = plan->n_cells,
                              .n_bins = (int16_t)(n_edges + (categorical ? 1 : 2)),
                              .common = first > 0 ? 0 : HR_NO_BIN,
                              .is_categorical = categorical};
        plan->n_cells += feature.n_bins;
        plan->n_features++;
        if (!setup->features) continue;
        memcpy(setup->edges + feature.first_cell, s->edges + c->first_edge + first,
               n_edges * sizeof(float));
        if (sparse || c->n_commonest * ROWS_PER_COMMON_ROW >= s->n_all_rows)
            feature.common =
                (int16_t)hr_bin_of(feature, setup->edges, sparse ? 0.0F : c->commonest);
        setup->features[plan->n_features - 1] = feature;
    }
}

static hr_status list_features(hr_context *ctx, hr_boost_setup *setup, const survey *s) {
    hr_boost_plan *plan = &setup->plan;
    const column *end = s->columns + s->n_columns;
    for (const column *c = s->columns; c < end; c++) {
        if (plan->n_cells > INT32_MAX - 2 * HR_MAX_COLUMN_EDGES)
            return hr_fail(ctx, HR_ERR_UNSUPPORTED, "the columns have over %d bins in all",
                           plan->n_cells);
        if (c->is_useful) add_features(setup, s, c);
    }
    HR_CHECK(HR_ALLOC(ctx, &setup->features, plan->n_features));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &setup->edges, plan->n_cells));
    plan->features = setup->features;
    plan->edges = setup->edges;
    plan->n_features = plan->n_cells = 0;
    for (const column *c = s->columns; c < end; c++)
        if (c->is_useful) add_features(setup, s, c);
    return HR_OK;
}

hr_status hr_boost_find_features(hr_context *ctx, hr_boost_setup *setup) {
    survey s = {0};
    hr_status status = take_sample(ctx, setup, &s);
    if (status == HR_OK) status = list_columns(ctx, &s);
    if (status == HR_OK) status = cut_columns(ctx, setup, &s);
    if (status == HR_OK) status = list_features(ctx, setup, &s);
    void *arrays[] = {s.rows, s.copy, s.columns, s.values, s.edges, s.scratch, s.counts};
    for (int64_t i = 0; i < HR_COUNT_OF(arrays); i++) hr_free(ctx, arrays[i]);
    return status;
}
