/* What reports say about how a model reads the columns of a table. */
#include "column_report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "records.h"
#include "report.h"

enum { MOST_PRINTED = 50 };

/* The numbers in "transform/features/part". */
enum { VALUE, GAP, MONTH, DAY, WEEKDAY, HOUR };

/* What a column's features come to. */
typedef struct use {
    unsigned parts; /* A bit for each. */
    int64_t n_levels, n_pooled;
    double fill;
} use;

static int64_t whole(const hr_arrays *arrays, const char *name, int64_t i) {
    return (int64_t)array_value(hr_arrays_find(arrays, name), i);
}

static use *find_uses(const hr_model *model) {
    const hr_arrays *arrays = hr_model_arrays(model);
    const hr_array *fills = hr_arrays_find(arrays, "transform/features/fill");
    const hr_array *categorical = hr_arrays_find(arrays, "transform/categorical");
    use *uses = need(calloc(hr_model_n_cols(model), sizeof *uses));
    for (int64_t f = 0; f < fills->n_values; f++) {
        use *u = &uses[whole(arrays, "transform/features/column", f)];
        const int64_t part = whole(arrays, "transform/features/part", f);
        u->parts |= 1U << (unsigned)part;
        if (part == VALUE) u->fill = array_value(fills, f);
    }
    for (int64_t i = 0; categorical && i < categorical->shape[0]; i++) {
        use *u = &uses[(int64_t)array_value(categorical, 2 * i)];
        u->n_levels = (int64_t)array_value(categorical, 2 * i + 1);
        u->n_pooled = whole(arrays, "transform/n_pooled", i);
    }
    return uses;
}

static bool has(const use *u, unsigned part) { return u->parts >> part & 1U; }

/* `scaling` is NULL for trees. */
static json_object *describe(hr_column_kind kind, const use *u, const char *scaling) {
    static const char *const calendar[] = {
        [MONTH] = "month", [DAY] = "day", [WEEKDAY] = "weekday", [HOUR] = "hour"};
    if (!has(u, VALUE)) return report_text("nothing but gaps");
    char *text = NULL;
    size_t size = 0;
    FILE *words = need(open_memstream(&text, &size));
    if (kind == HR_COLUMN_CATEGORY) {
        fprintf(words, "%" PRId64 " level%s", u->n_levels, u->n_levels == 1 ? "" : "s");
        if (u->n_pooled > 0) fprintf(words, " and %" PRId64 " rare ones pooled", u->n_pooled);
        if (scaling) fputs(", one-hot", words);
    } else if (kind == HR_COLUMN_DATE) {
        fputs("elapsed time", words);
        for (unsigned part = MONTH; part <= HOUR; part++)
            if (has(u, part)) fprintf(words, ", %s", calendar[part]);
    } else if (!scaling || strcmp(scaling, "none") == 0) {
        fputs("as it is", words);
    } else {
        fputs(strcmp(scaling, "minmax") == 0 ? "scaled to 0..1" : "standardised", words);
    }
    if (has(u, GAP)) fputs("; gaps marked", words);
    if (has(u, GAP) && kind == HR_COLUMN_NUMBER) fprintf(words, " and filled with %g", u->fill);
    fclose(words);
    json_object *description = report_text(need(text));
    free(text);
    return description;
}

static void append(json_object *records, const char *column, const char *kind, json_object *as) {
    json_object *record = report_object();
    report_set(record, "column", report_text(column));
    report_set(record, "kind", report_text(kind));
    report_set(record, "read_as", as);
    report_append(records, record);
}

static void append_answers(json_object *records, const hr_model *model) {
    const hr_arrays *arrays = hr_model_arrays(model);
    const hr_array *weight = hr_arrays_find(arrays, "transform/table/weight");
    const hr_array *group = hr_arrays_find(arrays, "transform/table/group");
    const char *as = hr_arrays_find(arrays, "transform/target/scale") ? "standardised" : "as it is";
    if (hr_model_task(model) == HR_TASK_CLASSIFY) as = "classes";
    if (hr_model_task(model) == HR_TASK_DETECT) as = "not learned";
    const char *name = NULL;
    for (int64_t k = 0; (name = hr_data_target_name(hr_model_schema(model), k)); k++)
        append(records, name, "target", report_text(as));
    if (weight) append(records, weight->values, "weight", report_text("each row's weight"));
    if (group) append(records, group->values, "group", report_text("each row's group"));
}

/* Of the first `n_cols` columns, and of those that are not learned from. */
static json_object *records_of(const hr_model *model, int64_t n_cols) {
    static const char *const kinds[] = {[HR_COLUMN_NUMBER] = "number",
                                        [HR_COLUMN_CATEGORY] = "category",
                                        [HR_COLUMN_DATE] = "date"};
    const hr_data *schema = hr_model_schema(model);
    const hr_array *scaling = hr_arrays_find(hr_model_arrays(model), "transform/scaling");
    json_object *records = report_list();
    use *uses = find_uses(model);
    for (int64_t c = 0; c < n_cols; c++) {
        const hr_column_kind kind = hr_data_column_kind(schema, c);
        append(records, hr_data_column_name(schema, c), kinds[kind],
               describe(kind, &uses[c], scaling ? scaling->values : NULL));
    }
    free(uses);
    append_answers(records, model);
    return records;
}

static bool is_of_table(const hr_model *model) {
    return hr_arrays_find(hr_model_arrays(model), "transform/table/kinds") != NULL;
}

void report_columns(json_object *report, const hr_model *model) {
    if (is_of_table(model))
        report_set(report, "columns", records_of(model, hr_model_n_cols(model)));
}

void print_columns(const hr_model *model) {
    if (!is_of_table(model)) return;
    const int64_t n_cols = hr_model_n_cols(model);
    print_text_records(records_of(model, n_cols < MOST_PRINTED ? n_cols : MOST_PRINTED));
    if (n_cols > MOST_PRINTED)
        printf("and %" PRId64 " more columns, which --json lists\n", n_cols - MOST_PRINTED);
    putchar('\n');
}
