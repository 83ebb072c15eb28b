/* What a data set tells a caller about its columns. */
#include "data/data.h"

static const char *string_or_null(const hr_strings *list, int64_t i) {
    return i >= 0 && i < list->n ? hr_strings_at(list, i) : NULL;
}

int64_t hr_categories_before(const hr_data *data, int64_t column) {
    int64_t low = 0;
    for (int64_t high = data->n_categorical; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (data->categorical[middle].column < column) low = middle + 1;
        else high = middle;
    }
    return low;
}

const hr_categories *hr_categories_of(const hr_data *data, int64_t column) {
    const int64_t at = hr_categories_before(data, column);
    const bool is_there = at < data->n_categorical && data->categorical[at].column == column;
    return is_there ? &data->categorical[at] : NULL;
}

int hr_data_is_table(const hr_data *data) { return data->table.is_date != NULL; }

const char *hr_data_column_name(const hr_data *data, int64_t column) {
    return string_or_null(&data->names, column);
}

hr_column_kind hr_data_column_kind(const hr_data *data, int64_t column) {
    if (hr_categories_of(data, column)) return HR_COLUMN_CATEGORY;
    const bool in_table = hr_data_is_table(data) && column >= 0 && column < data->matrix.n_cols;
    return in_table && data->table.is_date[column] ? HR_COLUMN_DATE : HR_COLUMN_NUMBER;
}

int64_t hr_data_n_categories(const hr_data *data, int64_t column) {
    const hr_categories *categories = hr_categories_of(data, column);
    return categories ? categories->names.n : 0;
}

const char *hr_data_category(const hr_data *data, int64_t column, int64_t index) {
    const hr_categories *categories = hr_categories_of(data, column);
    return categories ? string_or_null(&categories->names, index) : NULL;
}

const char *hr_data_target_name(const hr_data *data, int64_t index) {
    return string_or_null(&data->table.targets, index);
}

const char *hr_data_kept_name(const hr_data *data, int64_t index) {
    return string_or_null(&data->table.kept_names, index);
}

const char *hr_data_kept_text(const hr_data *data, int64_t row, int64_t index) {
    if (!hr_data_kept_name(data, index) || row < 0 || row >= data->matrix.n_rows) return NULL;
    return hr_strings_at(&data->table.kept, row * data->table.kept_names.n + index);
}
