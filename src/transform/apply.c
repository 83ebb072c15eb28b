/* Applying a transform to a data set. */
#include <omp.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "transform/columns.h"
#include "transform/index_zero.h"
#include "transform/match.h"
#include "transform/spellings.h"

enum {
    VALUES_BETWEEN_POLLS = 1 << 22,
    /* One-hot rows are sparse from this width on, if few of their features are set. */
    LEAST_SPARSE_WIDTH = 256,
    FEATURES_PER_ENTRY = 8
};

typedef struct job {
    const hr_transform *transform;
    hr_match match;
    int n_threads;
    double *scratch; /* For each thread, a row's cells and then its features. */
    int64_t scratch_size;

    void *values;
    int32_t *indices; /* These two for sparse rows; else NULL. */
    int64_t *row_starts;
} job;

/* What a pass does with a row's features. */
typedef void (*row_sink)(const job *j, int64_t row, const double *features);

static void write_dense(const job *j, int64_t row, const double *features) {
    const hr_transform *t = j->transform;
    for (int64_t i = 0; i < t->n_features; i++)
        hr_set_real(j->values, t->dtype, row * t->n_features + i, features[i]);
}

static void count_entries(const job *j, int64_t row, const double *features) {
    for (int64_t i = 0; i < j->transform->n_features; i++)
        j->row_starts[row + 1] += features[i] != 0.0;
}

static void write_entries(const job *j, int64_t row, const double *features) {
    int64_t entry = j->row_starts[row];
    for (int32_t i = 0; i < j->transform->n_features; i++) {
        if (features[i] == 0.0) continue;
        hr_set_real(j->values, j->transform->dtype, entry, features[i]);
        j->indices[entry++] = i;
    }
}

/* Leaves a row's cells and features in `scratch`. Gives the first feature that is too large for
 * its type, or -1. An infinite cell is left to trees, which have rules of their own for it. */
static int64_t compute_row(const job *j, int64_t row, double *scratch) {
    const hr_transform *t = j->transform;
    double *features = scratch + t->n_cols;
    for (int64_t c = 0; c < t->n_cols; c++) scratch[c] = hr_match_cell(&j->match, row, c);
    hr_transform_row(t, scratch, HR_F64, features);
    for (int64_t i = 0; t->one_hot && i < t->n_features; i++)
        if (isinf(t->dtype == HR_F32 ? (float)features[i] : features[i])) return i;
    return -1;
}

static hr_status refuse_row(hr_context *ctx, const job *j, const hr_data *data, int64_t row) {
    const int64_t column = j->transform->sources[compute_row(j, row, j->scratch)];
    return hr_fail(ctx, HR_ERR_DATA, "%s, column %s: the value %s is too large",
                   hr_data_place(data, row).text,
                   hr_column_label(data, j->match.sources[column].column).text,
                   hr_format_real(j->scratch[column]).text);
}

static hr_status pass(hr_context *ctx, const job *j, const hr_data *data, row_sink sink) {
    const int64_t n_rows = data->matrix.n_rows;
    const int64_t step = hr_max(j->n_threads, VALUES_BETWEEN_POLLS / j->transform->n_features);
    for (int64_t first = 0; first < n_rows; first += step) {
        const int64_t last = hr_min(n_rows, first + step);
        int64_t bad_row = last;
        HR_CHECK(hr_poll(ctx));
#pragma omp parallel for num_threads(j->n_threads) reduction(min : bad_row)
        for (int64_t row = first; row < last; row++) {
            double *scratch = j->scratch + omp_get_thread_num() * j->scratch_size;
            if (compute_row(j, row, scratch) >= 0) bad_row = hr_min(bad_row, row);
            sink(j, row, scratch + j->transform->n_cols);
        }
        if (bad_row < last) return refuse_row(ctx, j, data, bad_row);
    }
    return HR_OK;
}

/* Of the features of one part of a column, at most one is set. */
static bool is_sparse(const hr_transform *t) {
    int64_t most_entries = 1;
    for (const hr_feature_formula *f = t->features + 1; f < t->features + t->n_features; f++)
        most_entries += f->column != f[-1].column || f->part != f[-1].part;
    return t->n_features >= hr_max(LEAST_SPARSE_WIDTH, FEATURES_PER_ENTRY * most_entries);
}

static hr_status fill_sparse(hr_context *ctx, job *j, const hr_data *data) {
    const int64_t n_rows = data->matrix.n_rows;
    HR_CHECK(HR_ALLOC_ZERO(ctx, &j->row_starts, n_rows + 1));
    HR_CHECK(pass(ctx, j, data, count_entries));
    for (int64_t row = 0; row < n_rows; row++) j->row_starts[row + 1] += j->row_starts[row];
    const int64_t n_entries = j->row_starts[n_rows];
    HR_CHECK(hr_alloc(ctx, n_entries, hr_dtype_size(j->transform->dtype), false, &j->values));
    HR_CHECK(HR_ALLOC(ctx, &j->indices, n_entries));
    return pass(ctx, j, data, write_entries);
}

static hr_status fill(hr_context *ctx, job *j, const hr_data *data) {
    const hr_transform *t = j->transform;
    const int64_t n_values = hr_product(data->matrix.n_rows, t->n_features);
    j->n_threads = hr_threads_for(ctx, n_values);
    j->scratch_size = hr_round_up(t->n_cols + t->n_features, 16); /* No cache line is shared. */
    HR_CHECK(HR_ALLOC(ctx, &j->scratch, j->n_threads * j->scratch_size));
    if (is_sparse(t)) return fill_sparse(ctx, j, data);
    HR_CHECK(hr_alloc(ctx, n_values, hr_dtype_size(t->dtype), false, &j->values));
    return pass(ctx, j, data, write_dense);
}

static hr_matrix matrix_of(const job *j, int64_t n_rows) {
    return (hr_matrix){.n_rows = n_rows,
                       .n_cols = j->transform->n_features,
                       .layout = j->row_starts ? HR_CSR : HR_DENSE,
                       .dtype = j->transform->dtype,
                       .values = j->values,
                       .row_stride = j->transform->n_features,
                       .col_stride = 1,
                       .row_starts = j->row_starts,
                       .indices = j->indices,
                       .start_dtype = HR_I64,
                       .index_dtype = HR_I32,
                       .gpu = HR_ON_HOST};
}

static bool keeps_cells(const hr_transform *t) {
    bool keeps = !t->one_hot && t->n_features == t->n_cols;
    for (const hr_feature_formula *f = t->features; keeps && f < t->features + t->n_features; f++)
        keeps = f->shift == 0.0 && f->scale == 1.0;
    return keeps;
}

static hr_status apply_features(hr_context *ctx, const hr_transform *t, const hr_data *data,
                                hr_plain *plain) {
    hr_status status = HR_OK;
    job j = {.transform = t};
    HR_TRY(hr_match_find(ctx, t, data, &j.match));
    HR_TRY(hr_spellings_warn_of_new(ctx, t, data, &j.match));
    plain->data.matrix = j.match.matrix;
    if (j.match.is_exact && keeps_cells(t)) goto done;
    HR_TRY(fill(ctx, &j, data));
    plain->data.matrix = matrix_of(&j, data->matrix.n_rows);
    plain->data.text_columns = (hr_text_columns){0};
done:
    plain->copies[0] = j.values;
    plain->copies[1] = j.indices;
    plain->copies[2] = j.row_starts;
    hr_free(ctx, j.scratch);
    hr_match_clear(ctx, &j.match);
    return status;
}

static hr_status apply_direct(hr_context *ctx, const hr_transform *t, hr_plain *plain) {
    const hr_columns columns = {t->n_cols, t->index_base, &t->schema->names, t->open_ended};
    if (!t->pairwise && t->open_ended && t->index_base == 1)
        HR_CHECK(hr_index_zero_move(ctx, t->n_cols, &plain->data, plain->copies));
    if (!t->pairwise) HR_CHECK(hr_columns_match(ctx, &columns, &plain->data));
    const hr_data matched = plain->data;
    return hr_dictionaries_recode(ctx, &t->dictionaries, &matched, &plain->data.matrix,
                                  plain->copies);
}

hr_status hr_transform_apply(hr_context *ctx, const hr_transform *transform, const hr_data *data,
                             hr_plain *plain) {
    *plain = (hr_plain){.data = *data};
    HR_CHECK(transform->features ? apply_features(ctx, transform, data, plain)
                                 : apply_direct(ctx, transform, plain));
    /* What is known of the columns is not true of the features. */
    plain->data.names = (hr_strings){0};
    plain->data.n_categorical = 0;
    plain->data.table.is_date = NULL;
    return HR_OK;
}

hr_status hr_transform_apply_with_target(hr_context *ctx, const hr_transform *transform,
                                         const hr_data *data, hr_plain *plain) {
    HR_CHECK(hr_transform_apply(ctx, transform, data, plain));
    const double *targets = data->target.numbers;
    if (!targets || !hr_transform_scales_target(transform)) return HR_OK;
    const int64_t n = data->matrix.n_rows * data->target.n_targets;
    HR_CHECK(HR_ALLOC(ctx, &plain->targets, n));
    for (int64_t i = 0; i < n; i++)
        plain->targets[i] = (targets[i] - transform->target_shift) / transform->target_scale;
    plain->data.target.numbers = plain->targets;
    return HR_OK;
}

void hr_plain_clear(hr_context *ctx, hr_plain *plain) {
    for (int i = 0; i < HR_DATA_MAX_OWNED; i++) hr_free(ctx, plain->copies[i]);
    hr_free(ctx, plain->targets);
    *plain = (hr_plain){0};
}
