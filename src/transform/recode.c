/* Translating the category codes of new data into a model's. */
#include <math.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/entries.h"
#include "transform/categories.h"

/* The model's code, or NaN, for each of the data's: those of dictionary i start at starts[i]. */
typedef struct translation {
    float *codes;
    int64_t *starts;
} translation;

static hr_status check_kinds(hr_context *ctx, const hr_dictionaries *known, const hr_data *data) {
    const char *name = hr_data_name(data);
    for (int64_t i = 0; i < known->n; i++)
        if (!hr_categories_of(data, known->columns[i].column))
            return hr_fail(ctx, HR_ERR_SHAPE,
                           "column %" PRId64
                           " of %s holds numbers, but was categorical in training",
                           known->columns[i].column, name);
    for (int64_t i = 0; data->n_categorical > known->n; i++) {
        const int64_t column = data->categorical[i].column;
        if (known->n == 0 || column > known->columns[known->n - 1].column ||
            !known->categorical[column])
            return hr_fail(ctx, HR_ERR_SHAPE,
                           "column %" PRId64 " of %s is categorical, but held numbers in training",
                           column, name);
    }
    return HR_OK;
}

static hr_status translate(hr_context *ctx, const hr_dictionaries *known, const hr_data *data,
                           translation *t, bool *changes) {
    int64_t n = 0;
    for (int64_t i = 0; i < data->n_categorical; i++) n += data->categorical[i].names.n;
    HR_CHECK(HR_ALLOC(ctx, &t->codes, n));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &t->starts, known->n + 1));
    for (int64_t i = 0; i < known->n; i++) {
        const hr_dictionary *d = &known->columns[i];
        const hr_strings *names = &hr_categories_of(data, d->column)->names;
        t->starts[i + 1] = t->starts[i] + names->n;
        for (int64_t code = 0; code < names->n; code++) {
            const hr_category *found = hr_dictionary_find(d, hr_strings_at(names, code));
            t->codes[t->starts[i] + code] = found ? (float)found->code : NAN;
            *changes |= !found || found->code != code;
        }
    }
    return HR_OK;
}

/* Writes a row's entries, with one for every categorical column, and returns their count. */
static int64_t copy_row(const hr_dictionaries *known, const translation *t, const hr_matrix *m,
                        int64_t row, float *values, int64_t *indices) {
    hr_span span = hr_row_entries(m, row);
    int64_t n = 0;
    for (int64_t i = 0; i < known->n || span.first < span.last; n++) {
        const int64_t listed = i < known->n ? known->columns[i].column : INT64_MAX;
        hr_entry entry = {INT64_MAX, 0.0};
        if (span.first < span.last) entry = hr_entry_at(m, row, span.first);
        if (entry.column <= listed) span.first++;
        else entry = (hr_entry){listed, 0.0};
        if (entry.column == listed && !isnan(entry.value))
            entry.value = t->codes[t->starts[i] + (int64_t)entry.value];
        i += entry.column == listed;
        values[n] = (float)entry.value;
        if (indices) indices[n] = entry.column;
    }
    return n;
}

static hr_status copy_rows(hr_context *ctx, const hr_dictionaries *known, const translation *t,
                           hr_matrix *matrix, void *copies[HR_DATA_MAX_OWNED]) {
    const hr_matrix m = *matrix;
    const bool sparse = m.layout == HR_CSR;
    const int64_t most =
        hr_count_entries(&m, (hr_span){0, m.n_rows}) + sparse * m.n_rows * known->n;
    HR_CHECK(hr_alloc(ctx, most, sizeof(float), false, &copies[0]));
    if (sparse) HR_CHECK(hr_alloc(ctx, most, sizeof(int64_t), false, &copies[1]));
    if (sparse) HR_CHECK(hr_alloc(ctx, m.n_rows + 1, sizeof(int64_t), true, &copies[2]));
    float *values = copies[0];
    int64_t *indices = copies[1];
    int64_t *starts = copies[2];
    if (sparse) {
        for (int64_t row = 0, n = 0; row < m.n_rows; starts[++row] = n)
            n += copy_row(known, t, &m, row, values + n, indices + n);
    } else {
#pragma omp parallel for num_threads(hr_threads_for(ctx, most))
        for (int64_t row = 0; row < m.n_rows; row++)
            copy_row(known, t, &m, row, values + row * m.n_cols, NULL);
    }
    *matrix = (hr_matrix){.n_rows = m.n_rows,
                          .n_cols = m.n_cols,
                          .layout = sparse ? HR_CSR : HR_DENSE,
                          .dtype = HR_F32,
                          .values = values,
                          .row_stride = m.n_cols,
                          .col_stride = 1,
                          .row_starts = starts,
                          .indices = indices,
                          .start_dtype = HR_I64,
                          .index_dtype = HR_I64,
                          .gpu = HR_ON_HOST};
    return HR_OK;
}

hr_status hr_dictionaries_recode(hr_context *ctx, const hr_dictionaries *known, const hr_data *data,
                                 hr_matrix *matrix, void *copies[HR_DATA_MAX_OWNED]) {
    HR_CHECK(check_kinds(ctx, known, data));
    if (known->n == 0) return HR_OK;
    HR_CHECK(hr_categories_check(ctx, data));
    translation t = {0};
    bool changes = false;
    hr_status status = translate(ctx, known, data, &t, &changes);
    if (status == HR_OK && changes) status = copy_rows(ctx, known, &t, matrix, copies);
    hr_free(ctx, t.starts);
    hr_free(ctx, t.codes);
    return status;
}
