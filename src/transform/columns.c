/* Matching the columns of new data to those that a model is trained on. */
#include "transform/columns.h"

#include <string.h>

#include "core/context.h"

/* Text that lacks index 0 cannot tell where its indices start, so the model's base decides. */
static hr_status settle_index_base(hr_context *ctx, const hr_columns *known, hr_data *data) {
    hr_matrix *matrix = &data->matrix;
    if (!data->text_columns.base_guessed) return HR_OK;
    if (matrix->index_base < known->index_base)
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s, line %" PRId64 ": index 0, but the model's indices start at 1; if this "
                       "file counts the same columns from 0, set index_base to 0",
                       data->origin.name, data->text_columns.zero_line);
    matrix->n_cols += matrix->index_base - known->index_base;
    matrix->index_base = known->index_base;
    return HR_OK;
}

static hr_status check_columns(hr_context *ctx, const hr_columns *known, const hr_data *data) {
    const char *name = hr_data_name(data);
    if (data->text_columns.open_ended) return HR_OK;
    if (known->open_ended && data->matrix.n_cols >= known->n_cols) return HR_OK;
    if (data->matrix.n_cols != known->n_cols)
        return hr_fail(ctx, HR_ERR_SHAPE,
                       "%s has %" PRId64 " columns, and the model needs %s%" PRId64, name,
                       data->matrix.n_cols, known->open_ended ? "at least " : "", known->n_cols);
    for (int64_t c = 0; c < hr_min(data->names.n, known->names->n); c++) {
        const char *given = hr_strings_at(&data->names, c);
        const char *trained = hr_strings_at(known->names, c);
        if (strcmp(given, trained) != 0)
            return hr_fail(ctx, HR_ERR_SHAPE,
                           "column %" PRId64 " of %s is named '%s', but was '%s' in training", c,
                           name, given, trained);
    }
    return HR_OK;
}

hr_status hr_columns_match(hr_context *ctx, const hr_columns *known, hr_data *data) {
    HR_CHECK(settle_index_base(ctx, known, data));
    return check_columns(ctx, known, data);
}
