/* A table's schema, to and from a model's arrays. */
#include "data/schema.h"

#include <string.h>

#include "core/context.h"
#include "core/memory.h"

#define NAMES "transform/column_names"
#define KINDS "transform/table/kinds"
#define TARGETS "transform/table/targets"
#define WEIGHT "transform/table/weight"
#define GROUP "transform/table/group"
#define GAP_WORDS "transform/table/gap_words"
#define READING "transform/table/reading"

enum { READING_SIZE = sizeof(hr_reading) / sizeof(int32_t) };

static hr_status put_if_any(hr_context *ctx, hr_arrays *arrays, const char *name,
                            const hr_strings *list) {
    return list->n > 0 ? hr_arrays_put_strings(ctx, arrays, name, list) : HR_OK;
}

hr_status hr_schema_save(hr_context *ctx, const hr_data *table, hr_arrays *arrays) {
    int32_t *kinds = NULL;
    HR_CHECK(hr_arrays_add(ctx, arrays, KINDS, HR_I32, HR_VECTOR(table->names.n), &kinds));
    for (int64_t c = 0; c < table->names.n; c++) kinds[c] = hr_data_column_kind(table, c);
    HR_CHECK(put_if_any(ctx, arrays, NAMES, &table->names));
    HR_CHECK(put_if_any(ctx, arrays, TARGETS, &table->table.targets));
    HR_CHECK(put_if_any(ctx, arrays, WEIGHT, &table->table.weight));
    HR_CHECK(put_if_any(ctx, arrays, GROUP, &table->table.group));
    HR_CHECK(put_if_any(ctx, arrays, GAP_WORDS, &table->table.gap_words));
    return hr_arrays_put(ctx, arrays, READING, HR_I32, HR_VECTOR(READING_SIZE),
                         &table->table.reading);
}

static hr_status get_if_any(hr_context *ctx, const hr_arrays *arrays, const char *name,
                            int64_t most, hr_strings *list) {
    if (hr_arrays_find(arrays, name)) HR_CHECK(hr_arrays_need_strings(ctx, arrays, name, list));
    return list->n <= most ? HR_OK : hr_arrays_refuse(ctx, name, "has too many names");
}

static hr_status load_columns(hr_context *ctx, const hr_arrays *arrays, hr_data *schema) {
    const int32_t *kinds = NULL;
    HR_CHECK(get_if_any(ctx, arrays, NAMES, INT64_MAX, &schema->names));
    const int64_t n_cols = schema->matrix.n_cols = schema->names.n;
    HR_CHECK(hr_arrays_need(ctx, arrays, KINDS, HR_I32, HR_VECTOR(n_cols), &kinds));
    HR_CHECK(hr_data_set_table(ctx, schema, NULL, 0));
    for (int64_t c = 0; c < n_cols; c++) {
        if (kinds[c] == HR_COLUMN_DATE) HR_CHECK(hr_data_set_date(ctx, schema, c));
        else if (kinds[c] == HR_COLUMN_CATEGORY)
            HR_CHECK(hr_data_set_categories(ctx, schema, c, NULL, 0));
        else if (kinds[c] != HR_COLUMN_NUMBER)
            return hr_arrays_refuse(ctx, KINDS, "has an unknown kind");
    }
    return HR_OK;
}

static bool is_mark(int32_t code) { return code == 0 || (code >= ' ' && code <= '~'); }

static hr_status load_reading(hr_context *ctx, const hr_arrays *arrays, hr_table *table) {
    const int32_t *values = NULL;
    HR_CHECK(get_if_any(ctx, arrays, TARGETS, INT64_MAX, &table->targets));
    HR_CHECK(get_if_any(ctx, arrays, WEIGHT, 1, &table->weight));
    HR_CHECK(get_if_any(ctx, arrays, GROUP, 1, &table->group));
    HR_CHECK(get_if_any(ctx, arrays, GAP_WORDS, INT64_MAX, &table->gap_words));
    HR_CHECK(hr_arrays_need(ctx, arrays, READING, HR_I32, HR_VECTOR(READING_SIZE), &values));
    hr_reading *reading = &table->reading;
    memcpy(reading, values, sizeof *reading);
    const bool valid = (uint32_t)reading->date_order <= HR_MONTH_FIRST && reading->n_fields >= 0 &&
                       is_mark(reading->decimal) && is_mark(reading->thousands);
    return valid ? HR_OK : hr_arrays_refuse(ctx, READING, "has a value out of range");
}

hr_status hr_schema_load(hr_context *ctx, const hr_arrays *arrays, hr_data **schema) {
    *schema = NULL;
    if (!hr_arrays_find(arrays, KINDS)) return HR_OK;
    const hr_matrix no_rows = {.layout = HR_DENSE, .dtype = HR_F64, .gpu = HR_ON_HOST};
    hr_status status = HR_OK;
    hr_data *made = NULL;
    HR_TRY(hr_data_new(ctx, &no_rows, &made));
    HR_TRY(load_columns(ctx, arrays, made));
    HR_TRY(load_reading(ctx, arrays, &made->table));
done:
    return hr_data_hand_over(made, status, schema);
}
