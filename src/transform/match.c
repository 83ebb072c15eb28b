/* Finding the columns of a transform that has a list of features among those of a data set. */
#include "transform/match.h"

#include <stdio.h>

#include "core/context.h"
#include "core/memory.h"
#include "io/names.h"
#include "transform/columns.h"

hr_place hr_column_label(const hr_data *data, int64_t column) {
    hr_place label;
    const char *name = hr_data_column_name(data, column);
    if (name) (void)snprintf(label.text, sizeof label.text, "%s", hr_quote(hr_token_of(name)).text);
    else (void)snprintf(label.text, sizeof label.text, "%" PRId64, column);
    return label;
}

hr_status hr_transform_check_host(hr_context *ctx, const hr_data *data) {
    if (data->matrix.gpu == HR_ON_HOST) return HR_OK;
    return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                   "rows that are to be scaled or read as a table must be in host memory");
}

static bool are_same(const hr_strings *a, const hr_strings *b) {
    return a->n_bytes == b->n_bytes && memcmp(a->bytes, b->bytes, a->n_bytes) == 0;
}

static hr_status find_by_name(hr_context *ctx, const hr_strings *wanted, const hr_data *data,
                              hr_match *match) {
    hr_status status = HR_OK;
    hr_name_index index = {0};
    hr_strings missing = {0};
    bool *taken = NULL;
    HR_TRY(HR_ALLOC_ZERO(ctx, &taken, data->names.n));
    HR_TRY(hr_name_index_open(ctx, &data->names, &index));
    for (int64_t c = 0; c < wanted->n; c++) {
        int64_t found = 0;
        HR_TRY(hr_name_index_find(ctx, &index, hr_strings_at(wanted, c), &found));
        if (found >= 0 && index.twin[found] >= 0)
            HR_TRY(hr_fail(ctx, HR_ERR_SHAPE, "%s has two columns named %s", hr_data_name(data),
                           hr_column_label(data, found).text));
        if (found < 0 || taken[found])
            HR_TRY(hr_strings_add(ctx, &missing, hr_strings_at(wanted, c)));
        else taken[found] = true;
        match->sources[c].column = found;
        match->is_exact &= found == c;
    }
    if (missing.n > 0)
        status = hr_fail(ctx, HR_ERR_SHAPE, "the model needs the column%s %s, but %s has %s",
                         missing.n > 1 ? "s" : "", hr_quote_list(&missing).text, hr_data_name(data),
                         hr_quote_list(&data->names).text);
done:
    hr_strings_clear(&missing);
    hr_name_index_close(ctx, &index);
    hr_free(ctx, taken);
    return status;
}

static hr_status find_columns(hr_context *ctx, const hr_transform *t, const hr_data *data,
                              hr_match *match) {
    const hr_strings *names = &t->schema->names;
    match->is_exact = data->matrix.n_cols == t->n_cols;
    match->matrix = data->matrix;
    if (names->n > 0 && data->names.n > 0 && !are_same(names, &data->names))
        return find_by_name(ctx, names, data, match);
    hr_data settled = *data; /* Borrows everything. */
    HR_CHECK(
        hr_columns_match(ctx, &(hr_columns){t->n_cols, t->index_base, names, false}, &settled));
    match->matrix = settled.matrix;
    for (int64_t c = 0; c < t->n_cols; c++) match->sources[c].column = c;
    return HR_OK;
}

static bool has_only_gaps(const hr_matrix *m, int64_t column) {
    for (int64_t row = 0; row < m->n_rows; row++)
        if (!isnan(hr_matrix_value(m, row, column))) return false;
    return true;
}

static hr_column_kind kind_of(const hr_data *data, int64_t column, bool is_categorical) {
    if (is_categorical) return HR_COLUMN_CATEGORY;
    const bool in_table = hr_data_is_table(data) && column < data->matrix.n_cols;
    return in_table && data->table.is_date[column] ? HR_COLUMN_DATE : HR_COLUMN_NUMBER;
}

/* A column of nothing but gaps is of any kind. */
static hr_status match_kind(hr_context *ctx, const hr_transform *t, const hr_data *data, int64_t c,
                            hr_match *match) {
    static const char *const holds[] = {[HR_COLUMN_NUMBER] = "numbers",
                                        [HR_COLUMN_CATEGORY] = "categories",
                                        [HR_COLUMN_DATE] = "dates"};
    hr_source *source = &match->sources[c];
    const hr_categories *given = hr_categories_of(data, source->column);
    const hr_column_kind kind = kind_of(data, source->column, given != NULL);
    const hr_column_kind trained =
        kind_of(t->schema, c, t->dictionaries.n > 0 && t->dictionaries.categorical[c]);
    if (kind != trained && !has_only_gaps(&match->matrix, source->column))
        return hr_fail(ctx, HR_ERR_SHAPE, "column %s of %s holds %s, but held %s in training",
                       hr_column_label(data, source->column).text, hr_data_name(data), holds[kind],
                       holds[trained]);
    if (!given || kind != trained) return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, &source->codes, given->names.n));
    for (int64_t code = 0; code < given->names.n; code++) {
        source->codes[code] = hr_transform_code(t, c, hr_strings_at(&given->names, code));
        match->is_exact &= source->codes[code] == (double)code;
    }
    return HR_OK;
}

hr_status hr_match_find(hr_context *ctx, const hr_transform *transform, const hr_data *data,
                        hr_match *match) {
    HR_CHECK(hr_transform_check_host(ctx, data));
    HR_CHECK(hr_categories_check(ctx, data));
    HR_CHECK(HR_ALLOC_ZERO(ctx, &match->sources, transform->n_cols));
    match->n_cols = transform->n_cols;
    HR_CHECK(find_columns(ctx, transform, data, match));
    for (int64_t c = 0; c < match->n_cols; c++)
        HR_CHECK(match_kind(ctx, transform, data, c, match));
    return HR_OK;
}

void hr_match_clear(hr_context *ctx, hr_match *match) {
    for (int64_t c = 0; c < match->n_cols; c++) hr_free(ctx, match->sources[c].codes);
    hr_free(ctx, match->sources);
    *match = (hr_match){0};
}
