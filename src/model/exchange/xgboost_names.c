/* The names of a model's features, categories and classes in XGBoost's JSON. */
#include <stdio.h>
#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "core/number.h"
#include "io/token.h"
#include "model/exchange/xgboost.h"
#include "transform/arrays.h"

/* XGBoost refuses JSON's escapes \b and \f. */
static void write_string(hr_export *out, const char *text, const char *after) {
    static const char special[] = "\"\\\n\r\t";
    static const char letters[] = "\"\\nrt";
    hr_export_text(out, "\"");
    for (const char *c = text; *c; c++) {
        char spelt[8] = {*c};
        const char *found = strchr(special, *c);
        if (found) (void)snprintf(spelt, sizeof spelt, "\\%c", letters[found - special]);
        else if ((uint8_t)*c < ' ') (void)snprintf(spelt, sizeof spelt, "\\u%04x", (uint8_t)*c);
        hr_export_text(out, spelt);
    }
    hr_export_text(out, "\"");
    hr_export_text(out, after);
}

/* What XGBoost has no place for: the labels, and the moments from which dates are counted. */
static void write_attributes(hr_export *out) {
    const hr_transform *t = &out->model->transform;
    hr_export_text(out, "\"attributes\":{");
    for (int64_t c = 0; c < hr_model_n_classes(out->model); c++) {
        hr_export_number(out, "\"class_", (double)c, "\":");
        write_string(out, hr_model_class_name(out->model, c), ",");
    }
    for (int64_t c = 0; t->from_table && c < t->n_cols; c++) {
        if (hr_data_column_kind(t->schema, c) != HR_COLUMN_DATE) continue;
        hr_export_number(out, "\"origin_", (double)c, "\":");
        write_string(out, hr_format_real(t->features[c].shift).text, ",");
        hr_warn(out->ctx, HR_WARN_DATA,
                "XGBoost takes no dates: give it the column %s as days since the attribute "
                "origin_%" PRId64 ", and any calendar parts that the file's feature_names list",
                hr_quote(hr_token_of(hr_data_column_name(t->schema, c))).text, c);
    }
    hr_export_text(out, "\"hedgerow\":\"" HR_VERSION "\"},");
}

static void write_feature_names(hr_export *out, const hr_strings *names) {
    hr_export_text(out, "\"feature_names\":[");
    for (int64_t f = 0; f < names->n; f++)
        write_string(out, hr_strings_at(names, f), f + 1 < names->n ? "," : "");
    hr_export_text(out, "],");
}

hr_status hr_xgboost_write_names(hr_export *out) {
    const hr_transform *t = &out->model->transform;
    hr_status status = HR_OK;
    hr_strings listed = {0};
    write_attributes(out);
    if (t->n_features > t->n_cols)
        HR_TRY(hr_arrays_need_strings(out->ctx, out->model->arrays, HR_ARRAY_NAME, &listed));
    write_feature_names(out, listed.n > 0 ? &listed : &t->schema->names);
    hr_export_text(out, "\"feature_types\":[");
    for (int64_t f = 0; t->categorical && f < t->n_features; f++) {
        HR_TRY(out->status); /* A small model may have billions of columns. */
        hr_export_text(out, f > 0 ? "," : "");
        hr_export_text(out, t->categorical[f] ? "\"c\"" : "\"float\"");
    }
    hr_export_text(out, "],");
done:
    hr_strings_clear(&listed);
    return status;
}

/* The categories of a column, with the one that stands for its pooled levels. */
typedef struct levels {
    int64_t n;
    hr_category *list;
} levels;

static int by_code(const void *a, const void *b) {
    const int64_t x = ((const hr_category *)a)->code;
    const int64_t y = ((const hr_category *)b)->code;
    return (x > y) - (x < y);
}

/* XGBoost searches names by their signed bytes. */
static int by_signed_name(const void *a, const void *b) {
    const int8_t *x = (const int8_t *)((const hr_category *)a)->name;
    const int8_t *y = (const int8_t *)((const hr_category *)b)->name;
    while (*x && *x == *y) x++, y++;
    return *x && *y ? *x - *y : (*x != 0) - (*y != 0);
}

static hr_status list_levels(hr_context *ctx, const hr_transform *t, int64_t i, levels *column) {
    const hr_dictionary *d = &t->dictionaries.columns[i];
    HR_CHECK(HR_ALLOC(ctx, &column->list, d->n + 1));
    for (int64_t c = 0; c < d->n; c++) column->list[c] = d->by_name[c];
    column->list[d->n] = (hr_category){"(other)", d->n};
    column->n = d->n + (t->n_pooled && t->n_pooled[i] > 0);
    return HR_OK;
}

static void sort_levels(const levels *column, int (*order)(const void *, const void *)) {
    if (column->n > 0) qsort(column->list, column->n, sizeof *column->list, order);
}

/* As Arrow has strings: where each begins, and all their bytes. */
static void write_levels(hr_export *out, const levels *column) {
    sort_levels(column, by_code);
    hr_export_text(out, column->n > 0 ? "{\"offsets\":[0" : "{\"offsets\":[");
    for (int64_t c = 0, end = 0; c < column->n; c++) {
        end += (int64_t)strlen(column->list[c].name);
        hr_export_number(out, ",", (double)end, "");
    }
    hr_export_text(out, "],\"values\":[");
    for (int64_t c = 0, n_bytes = 0; c < column->n; c++)
        for (const char *byte = column->list[c].name; *byte; byte++)
            hr_export_number(out, n_bytes++ > 0 ? "," : "", (int8_t)*byte, "");
    hr_export_text(out, "]}");
}

static void write_columns(hr_export *out, const levels *columns, int64_t n) {
    hr_export_text(out, "\"cats\":{\"enc\":[");
    for (int64_t f = 0; f < n; f++) {
        write_levels(out, &columns[f]);
        hr_export_text(out, f + 1 < n ? "," : "],\"feature_segments\":[0");
    }
    for (int64_t f = 0, end = 0; f < n; f++)
        hr_export_number(out, ",", (double)(end += columns[f].n), "");
    hr_export_text(out, "],\"sorted_idx\":[");
    for (int64_t f = 0, n_written = 0; f < n; f++) {
        sort_levels(&columns[f], by_signed_name);
        for (int64_t c = 0; c < columns[f].n; c++)
            hr_export_number(out, n_written++ > 0 ? "," : "", (double)columns[f].list[c].code, "");
    }
    hr_export_text(out, "]},");
}

hr_status hr_xgboost_write_categories(hr_export *out) {
    const hr_transform *t = &out->model->transform;
    if (t->dictionaries.n == 0) return HR_OK;
    hr_status status = HR_OK;
    levels *columns = NULL;
    HR_CHECK(HR_ALLOC_ZERO(out->ctx, &columns, t->n_features));
    for (int64_t i = 0; i < t->dictionaries.n; i++)
        HR_TRY(list_levels(out->ctx, t, i, &columns[t->dictionaries.columns[i].column]));
    write_columns(out, columns, t->n_features);
done:
    for (int64_t f = 0; f < t->n_features; f++) hr_free(out->ctx, columns[f].list);
    hr_free(out->ctx, columns);
    return status;
}
