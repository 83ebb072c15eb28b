/* Reports, built as JSON values. */
#include "report.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "process.h"
#include "progress.h"
#include "text.h"

enum { KEY_WIDTH = 20, MAX_ITEMS_SHOWN = 12 };

json_object *report_object(void) { return need(json_object_new_object()); }

json_object *report_list(void) { return need(json_object_new_array()); }

json_object *report_integer(int64_t value) { return need(json_object_new_int64(value)); }

json_object *report_boolean(bool value) { return need(json_object_new_boolean(value)); }

json_object *report_member(json_object *object, const char *key) {
    return json_object_get(json_object_object_get(object, key));
}

json_object *report_text(const char *bytes) {
    char *text = text_valid(bytes);
    json_object *value = need(json_object_new_string(text));
    free(text);
    return value;
}

json_object *report_real(double value) {
    if (!isfinite(value)) return NULL;
    /* json-c would always give 17 digits, and 0.98 would read 0.97999999999999998. */
    return need(json_object_new_double_s(value, hr_format_real(value).text));
}

json_object *report_seconds(double seconds) { return report_real(round(seconds * 1e6) / 1e6); }

void report_set(json_object *object, const char *key, json_object *value) {
    if (json_object_object_add(object, key, value) != 0) fail(EXIT_FAILURE, "out of memory");
}

void report_append(json_object *list, json_object *value) {
    if (json_object_array_add(list, value) != 0) fail(EXIT_FAILURE, "out of memory");
}

double array_value(const hr_array *array, int64_t i) {
    switch (array->dtype) {
    case HR_F32: return ((const float *)array->values)[i];
    case HR_I32: return ((const int32_t *)array->values)[i];
    case HR_I64: return (double)((const int64_t *)array->values)[i];
    default: return ((const double *)array->values)[i];
    }
}

static json_object *strings_of(const hr_array *array) {
    json_object *list = report_list();
    const char *first = array->values;
    for (const char *text = first; text < first + array->n_values; text += strlen(text) + 1)
        report_append(list, report_text(text));
    return list;
}

static json_object *numbers_of(const hr_array *array, int64_t first, int64_t n) {
    json_object *list = report_list();
    for (int64_t i = first; i < first + n; i++)
        report_append(list, report_real(array_value(array, i)));
    return list;
}

json_object *report_array(const hr_array *array) {
    if (array->dtype == HR_U8) return strings_of(array);
    if (array->n_dims == 0) return report_real(array_value(array, 0));
    if (array->n_dims != 2) return numbers_of(array, 0, array->n_values);
    json_object *rows = report_list();
    for (int64_t row = 0; row < array->shape[0]; row++)
        report_append(rows, numbers_of(array, row * array->shape[1], array->shape[1]));
    return rows;
}

void report_print_json(json_object *report) {
    const int style = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    const char *json = json_object_to_json_string_ext(report, style);
    if (!json) fail(EXIT_FAILURE, "out of memory");
    progress_clear();
    puts(json);
}

static void print_scalar(json_object *value) {
    if (json_object_is_type(value, json_type_double)) {
        printf("%.9g", json_object_get_double(value));
        return;
    }
    char *text = text_printable(value ? json_object_get_string(value) : "not finite");
    fputs(text, stdout);
    free(text);
}

static void print_list(json_object *list) {
    const size_t n = json_object_array_length(list);
    for (size_t i = 0; i < n && i < MAX_ITEMS_SHOWN; i++) {
        if (i > 0) fputs(", ", stdout);
        print_scalar(json_object_array_get_idx(list, i));
    }
    if (n > MAX_ITEMS_SHOWN) printf(", ... (%zu in all)", n);
}

static void print_members(json_object *object) {
    json_object_iter member;
    json_object_object_foreachC(object, member) {
        printf("\n  %-*s ", KEY_WIDTH + 4, member.key);
        print_scalar(member.val);
    }
}

void report_print_lines(json_object *report) {
    progress_clear();
    json_object_iter line;
    json_object_object_foreachC(report, line) {
        if (json_object_is_type(line.val, json_type_object)) {
            fputs(line.key, stdout);
            print_members(line.val);
        } else {
            printf("%-*s ", KEY_WIDTH, line.key);
            if (json_object_is_type(line.val, json_type_array)) print_list(line.val);
            else print_scalar(line.val);
        }
        putchar('\n');
    }
}
