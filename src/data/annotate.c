/* What a caller says about the rows and columns of a data set. A failure leaves it unchanged. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "data/data.h"

static hr_status check_rows(hr_context *ctx, const hr_data *data, int64_t n, const char *noun) {
    if (n == data->matrix.n_rows) return HR_OK;
    return hr_fail(ctx, HR_ERR_SHAPE, "there are %" PRId64 " %s for %" PRId64 " rows", n, noun,
                   data->matrix.n_rows);
}

/* Replaces `list` by copies of the caller's strings. */
static hr_status set_strings(hr_context *ctx, hr_strings *list, const char *const *strings,
                             int64_t n) {
    hr_status status = HR_OK;
    hr_strings copies = {0};
    for (int64_t i = 0; i < n && status == HR_OK; i++)
        status = strings[i] ? hr_strings_add(ctx, &copies, strings[i])
                            : hr_fail(ctx, HR_ERR_ARGUMENT, "string %" PRId64 " is NULL", i);
    hr_strings_clear(status == HR_OK ? list : &copies);
    if (status == HR_OK) *list = copies;
    return status;
}

static double number_at(const void *values, hr_dtype dtype, int64_t i) {
    if (dtype == HR_U8) return ((const uint8_t *)values)[i];
    if (dtype == HR_I32 || dtype == HR_I64) return (double)hr_index_at(values, dtype, i);
    return hr_real_at(values, dtype, i);
}

static hr_status copy_numbers(hr_context *ctx, const hr_data *data, const void *values,
                              hr_dtype dtype, hr_target *target) {
    const int64_t n = hr_product(data->matrix.n_rows, target->n_targets);
    for (int64_t i = 0; dtype == HR_I64 && i < n; i++) {
        const int64_t value = hr_index_at(values, dtype, i);
        if (value > INT64_C(1) << 53 || value < -(INT64_C(1) << 53))
            return hr_fail(ctx, HR_ERR_DATA,
                           "%s: the target %" PRId64 " is beyond 2^53, where whole numbers are no "
                           "longer told apart; give such labels as strings",
                           hr_data_place(data, i / target->n_targets).text, value);
    }
    HR_CHECK(HR_ALLOC(ctx, &target->numbers, n));
    for (int64_t i = 0; i < n; i++) target->numbers[i] = number_at(values, dtype, i);
    return HR_OK;
}

hr_status hr_data_set_target(hr_context *ctx, hr_data *data, const void *values, hr_dtype dtype,
                             int64_t n_rows, int64_t n_targets) {
    HR_REQUIRE(ctx, data && (values || n_rows == 0) && n_targets >= 1);
    HR_REQUIRE(ctx, (unsigned)dtype <= HR_STRING);
    HR_CHECK(check_rows(ctx, data, n_rows, "labels"));
    hr_target target = {.n_targets = n_targets};
    if (dtype == HR_STRING) HR_CHECK(set_strings(ctx, &target.text, values, n_rows * n_targets));
    else HR_CHECK(copy_numbers(ctx, data, values, dtype, &target));
    free(data->target.numbers);
    hr_strings_clear(&data->target.text);
    data->target = target;
    return HR_OK;
}

hr_status hr_weights_check(hr_context *ctx, const hr_origin *origin, int64_t first_row,
                           const double *weights, int64_t n_rows, bool is_part) {
    bool any = is_part;
    for (int64_t i = 0; i < n_rows; i++) {
        if (!isfinite(weights[i]) || weights[i] < 0.0)
            return hr_fail(
                ctx, HR_ERR_DATA, "%s: the weight is %s; it must be finite and not negative",
                hr_origin_place(origin, i, first_row + i).text, hr_format_real(weights[i]).text);
        any = any || weights[i] > 0.0;
    }
    return any ? HR_OK : hr_fail(ctx, HR_ERR_DATA, "all row weights are zero");
}

hr_status hr_data_set_weights(hr_context *ctx, hr_data *data, const double *weights,
                              int64_t n_rows) {
    HR_REQUIRE(ctx, data && weights);
    HR_CHECK(check_rows(ctx, data, n_rows, "weights"));
    HR_CHECK(hr_weights_check(ctx, &data->origin, data->first_row, weights, n_rows, data->is_part));
    HR_CHECK(HR_RESIZE(ctx, &data->weights, n_rows));
    memcpy(data->weights, weights, n_rows * sizeof *weights);
    return HR_OK;
}

hr_status hr_data_set_groups(hr_context *ctx, hr_data *data, const int64_t *groups,
                             int64_t n_rows) {
    HR_REQUIRE(ctx, data && groups);
    HR_CHECK(check_rows(ctx, data, n_rows, "groups"));
    HR_CHECK(HR_RESIZE(ctx, &data->groups, n_rows));
    memcpy(data->groups, groups, n_rows * sizeof *groups);
    return HR_OK;
}

hr_status hr_data_set_names(hr_context *ctx, hr_data *data, const char *const *names,
                            int64_t n_cols) {
    HR_REQUIRE(ctx, data && names);
    if (n_cols != data->matrix.n_cols)
        return hr_fail(ctx, HR_ERR_SHAPE, "there are %" PRId64 " names for %" PRId64 " columns",
                       n_cols, data->matrix.n_cols);
    return set_strings(ctx, &data->names, names, n_cols);
}

hr_status hr_data_set_categories(hr_context *ctx, hr_data *data, int64_t column,
                                 const char *const *categories, int64_t n_categories) {
    HR_REQUIRE(ctx, data && (n_categories == 0 || (n_categories > 0 && categories)));
    HR_REQUIRE(ctx, column >= 0 && column < data->matrix.n_cols);
    HR_REQUIRE(ctx, !data->table.is_date || !data->table.is_date[column]);
    const int64_t at = hr_categories_before(data, column);
    if (hr_categories_of(data, column))
        return set_strings(ctx, &data->categorical[at].names, categories, n_categories);
    hr_categories added = {.column = column};
    HR_CHECK(HR_RESIZE(ctx, &data->categorical, data->n_categorical + 1));
    HR_CHECK(set_strings(ctx, &added.names, categories, n_categories));
    hr_categories *place = data->categorical + at;
    memmove(place + 1, place, (data->n_categorical - at) * sizeof *place);
    *place = added;
    data->n_categorical++;
    return HR_OK;
}

hr_status hr_data_set_table(hr_context *ctx, hr_data *data, const char *const *targets,
                            int64_t n_targets) {
    HR_REQUIRE(ctx, data && (n_targets == 0 || (n_targets > 0 && targets)));
    HR_REQUIRE(ctx, data->matrix.layout != HR_CSR && data->matrix.gpu == HR_ON_HOST);
    if (data->names.n != data->matrix.n_cols)
        return hr_fail(ctx, HR_ERR_ARGUMENT, "the columns of a table must be named first");
    uint8_t *is_date = NULL;
    if (!data->table.is_date) HR_CHECK(HR_ALLOC_ZERO(ctx, &is_date, data->matrix.n_cols));
    const hr_status status = set_strings(ctx, &data->table.targets, targets, n_targets);
    if (status != HR_OK) hr_free(ctx, is_date);
    else if (is_date) data->table.is_date = is_date;
    return status;
}

hr_status hr_data_set_date(hr_context *ctx, hr_data *data, int64_t column) {
    HR_REQUIRE(ctx, data && hr_data_is_table(data));
    HR_REQUIRE(ctx, column >= 0 && column < data->matrix.n_cols);
    HR_REQUIRE(ctx, hr_data_column_kind(data, column) != HR_COLUMN_CATEGORY);
    const hr_matrix *m = &data->matrix;
    if ((m->layout == HR_COLUMNS ? m->columns[column].dtype : m->dtype) != HR_F64)
        return hr_fail(ctx, HR_ERR_ARGUMENT,
                       "column %" PRId64 " is float32, which cannot hold a date to the second",
                       column);
    data->table.is_date[column] = true;
    return HR_OK;
}

hr_status hr_data_set_first_row(hr_context *ctx, hr_data *data, int64_t first_row) {
    HR_REQUIRE(ctx, data && first_row >= 0);
    data->first_row = first_row;
    return HR_OK;
}

hr_status hr_data_set_part(hr_context *ctx, hr_data *data) {
    HR_REQUIRE(ctx, data);
    data->is_part = true;
    return HR_OK;
}
