/* Making data sets over the caller's arrays. */
#include "data/data.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "data/csr.h"

static bool is_real(hr_dtype dtype) { return dtype == HR_F32 || dtype == HR_F64; }

hr_status hr_data_new(hr_context *ctx, const hr_matrix *matrix, hr_data **data) {
    HR_CHECK(HR_ALLOC_ZERO(ctx, data, 1));
    (*data)->matrix = *matrix;
    return HR_OK;
}

static void clear_table(hr_table *table) {
    free(table->is_date);
    hr_strings_clear(&table->targets);
    hr_strings_clear(&table->weight);
    hr_strings_clear(&table->group);
    hr_strings_clear(&table->gap_words);
    free(table->answer_fault);
    hr_strings_clear(&table->kept_names);
    hr_strings_clear(&table->kept);
}

void hr_data_free(hr_data *data) {
    if (!data) return;
    for (int i = 0; i < HR_DATA_MAX_OWNED; i++) free(data->owned[i]);
    free(data->target.numbers);
    hr_strings_clear(&data->target.text);
    free(data->weights);
    free(data->groups);
    hr_strings_clear(&data->names);
    for (int64_t i = 0; i < data->n_categorical; i++) hr_strings_clear(&data->categorical[i].names);
    free(data->categorical);
    clear_table(&data->table);
    free(data->origin.name);
    free(data->origin.lines);
    free(data->target_origin.name);
    free(data->target_origin.lines);
    free(data);
}

hr_status hr_data_hand_over(hr_data *made, hr_status status, hr_data **data) {
    if (status == HR_OK) *data = made;
    else hr_data_free(made);
    return status;
}

hr_status hr_data_from_dense(hr_context *ctx, const void *values, hr_dtype dtype, int64_t n_rows,
                             int64_t n_cols, int64_t row_stride, int64_t col_stride,
                             hr_data **data) {
    HR_REQUIRE(ctx, data && n_rows >= 0 && n_cols >= 0);
    HR_REQUIRE(ctx, values || n_rows == 0 || n_cols == 0);
    HR_REQUIRE(ctx, is_real(dtype));
    const hr_matrix matrix = {.n_rows = n_rows,
                              .n_cols = n_cols,
                              .layout = HR_DENSE,
                              .dtype = dtype,
                              .values = values,
                              .row_stride = row_stride,
                              .col_stride = col_stride,
                              .gpu = HR_ON_HOST};
    return hr_data_new(ctx, &matrix, data);
}

hr_status hr_data_from_cuda(hr_context *ctx, const void *values, hr_dtype dtype, int64_t n_rows,
                            int64_t n_cols, int64_t row_stride, int64_t col_stride, int32_t gpu,
                            void *stream, hr_data **data) {
    HR_REQUIRE(ctx, gpu >= 0);
    HR_CHECK(hr_data_from_dense(ctx, values, dtype, n_rows, n_cols, row_stride, col_stride, data));
    (*data)->matrix.gpu = gpu;
    (*data)->matrix.stream = stream;
    return HR_OK;
}

hr_status hr_data_from_columns(hr_context *ctx, const hr_column *columns, int64_t n_rows,
                               int64_t n_cols, hr_data **data) {
    HR_REQUIRE(ctx, data && n_rows >= 0 && n_cols >= 0 && (columns || n_cols == 0));
    hr_matrix matrix = {.n_rows = n_rows,
                        .n_cols = n_cols,
                        .layout = HR_COLUMNS,
                        .dtype = HR_F32,
                        .gpu = HR_ON_HOST};
    for (int64_t c = 0; c < n_cols; c++) {
        HR_REQUIRE(ctx, is_real(columns[c].dtype) && (columns[c].values || n_rows == 0));
        if (columns[c].dtype == HR_F64) matrix.dtype = HR_F64;
    }
    hr_status status = HR_OK;
    hr_data *made = NULL;
    hr_column *copy = NULL;
    HR_TRY(hr_data_new(ctx, &matrix, &made));
    HR_TRY(HR_ALLOC(ctx, &copy, n_cols));
    for (int64_t c = 0; c < n_cols; c++) copy[c] = columns[c];
    made->matrix.columns = made->owned[0] = copy;
done:
    return hr_data_hand_over(made, status, data);
}

hr_status hr_data_from_csr(hr_context *ctx, const void *values, hr_dtype dtype, const void *indices,
                           const void *row_starts, hr_dtype index_dtype, int64_t n_rows,
                           int64_t n_cols, hr_data **data) {
    HR_REQUIRE(ctx, data && row_starts && n_rows >= 0 && n_cols >= 0);
    HR_REQUIRE(ctx, is_real(dtype) && (index_dtype == HR_I32 || index_dtype == HR_I64));
    HR_REQUIRE(ctx, (values && indices) || hr_index_at(row_starts, index_dtype, n_rows) == 0);
    const hr_matrix matrix = {.n_rows = n_rows,
                              .n_cols = n_cols,
                              .layout = HR_CSR,
                              .dtype = dtype,
                              .values = values,
                              .row_starts = row_starts,
                              .indices = indices,
                              .start_dtype = index_dtype,
                              .index_dtype = index_dtype,
                              .gpu = HR_ON_HOST};
    hr_status status = HR_OK;
    hr_data *made = NULL;
    bool sorted = false;
    HR_TRY(hr_csr_check(ctx, &matrix, &sorted));
    HR_TRY(hr_data_new(ctx, &matrix, &made));
    if (!sorted) HR_TRY(hr_csr_sort(ctx, &made->matrix, &made->owned[0], &made->owned[1]));
done:
    return hr_data_hand_over(made, status, data);
}

int64_t hr_data_n_rows(const hr_data *data) { return data->matrix.n_rows; }
int64_t hr_data_n_cols(const hr_data *data) { return data->matrix.n_cols; }

int64_t hr_data_owned_bytes(const hr_data *data) {
    void *const by_row[] = {data->target.numbers,
                            data->target.text.bytes,
                            data->target.text.starts,
                            data->weights,
                            data->groups,
                            data->origin.lines,
                            data->target_origin.lines,
                            data->table.kept.bytes,
                            data->table.kept.starts};
    int64_t bytes = 0;
    for (int i = 0; i < HR_DATA_MAX_OWNED; i++)
        bytes += (int64_t)malloc_usable_size(data->owned[i]);
    for (int64_t i = 0; i < HR_COUNT_OF(by_row); i++)
        bytes += (int64_t)malloc_usable_size(by_row[i]);
    return bytes;
}

const char *hr_data_name(const hr_data *data) {
    return data->origin.name ? data->origin.name : "the data";
}

hr_place hr_origin_place(const hr_origin *origin, int64_t row, int64_t number) {
    hr_place place;
    (void)snprintf(place.text, sizeof place.text, "%.400s%s%s %" PRId64,
                   origin->name ? origin->name : "", origin->name ? ", " : "",
                   origin->lines ? "line" : "row", origin->lines ? origin->lines[row] : number);
    return place;
}

static hr_place place_in(const hr_origin *origin, const hr_data *data, int64_t row) {
    return hr_origin_place(origin, row, data->first_row + hr_matrix_stored_row(&data->matrix, row));
}

hr_place hr_data_place(const hr_data *data, int64_t row) {
    return place_in(&data->origin, data, row);
}

hr_place hr_target_place(const hr_data *data, int64_t row) {
    return place_in(data->target_origin.name ? &data->target_origin : &data->origin, data, row);
}

hr_status hr_data_refuse_no_target(hr_context *ctx, const hr_data *data, const char *noun) {
    const char *name = data->origin.name;
    if (data->table.answer_fault) return hr_fail(ctx, HR_ERR_DATA, "%s", data->table.answer_fault);
    if (name && hr_data_is_table(data))
        return hr_fail(ctx, HR_ERR_DATA, "%s has no %s; give --target and one of its columns", name,
                       noun);
    return hr_fail(ctx, HR_ERR_DATA, "%s has no %s", hr_data_name(data), noun);
}
