/* hedgerow inspect: how a data file is read, and what is wrong with it. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "process.h"
#include "report.h"
#include "session.h"
#include "text.h"

static double figure(const hr_arrays *found, const char *name, size_t i) {
    return array_value(hr_arrays_find(found, name), (int64_t)i);
}

static json_object *count(const hr_arrays *found, const char *name, size_t i) {
    return report_integer((int64_t)figure(found, name, i));
}

/* ISO 8601, to the second. */
static json_object *report_date(double seconds) {
    struct tm parts;
    char text[32];
    if (!isfinite(seconds) || !gmtime_r(&(time_t){(time_t)floor(seconds)}, &parts)) return NULL;
    const bool has_time = parts.tm_hour || parts.tm_min || parts.tm_sec;
    strftime(text, sizeof text, has_time ? "%FT%TZ" : "%F", &parts);
    return report_text(text);
}

static json_object *report_columns(const hr_arrays *found) {
    json_object *names = report_array(hr_arrays_find(found, "names"));
    json_object *roles = report_array(hr_arrays_find(found, "roles"));
    json_object *kinds = report_array(hr_arrays_find(found, "kinds"));
    json_object *columns = report_list();
    for (size_t i = 0; i < json_object_array_length(names); i++) {
        json_object *column = report_object();
        json_object *kind = json_object_array_get_idx(kinds, i);
        report_set(column, "name", json_object_array_get_idx(names, i));
        report_set(column, "role", json_object_array_get_idx(roles, i));
        report_set(column, "kind", kind);
        report_set(column, "n_gaps", count(found, "n_gaps", i));
        if (!strcmp(json_object_get_string(kind), "category")) {
            report_set(column, "n_categories", count(found, "n_categories", i));
        } else {
            const bool is_date = !strcmp(json_object_get_string(kind), "date");
            json_object *(*spell)(double) = is_date ? report_date : report_real;
            report_set(column, "min", spell(figure(found, "min", i)));
            report_set(column, "max", spell(figure(found, "max", i)));
        }
        report_append(columns, column);
    }
    return columns;
}

/* NULL if it is absent or null. */
static const char *member(json_object *column, const char *key) {
    return json_object_get_string(json_object_object_get(column, key));
}

static void print_range(json_object *column) {
    const char *n_categories = member(column, "n_categories");
    const char *min = member(column, "min");
    const char *max = member(column, "max");
    if (n_categories) printf("%s different\n", n_categories);
    else if (!min && !max) puts("no finite value");
    else printf("%s to %s\n", min ? min : "-inf", max ? max : "inf");
}

static void print_columns(json_object *columns) {
    enum { WIDEST = 40 };
    const size_t n = json_object_array_length(columns);
    char **names = need(calloc(n + 1, sizeof *names));
    int width = text_width("column");
    for (size_t i = 0; i < n; i++) {
        names[i] = text_printable(member(json_object_array_get_idx(columns, i), "name"));
        const int own = text_width(names[i]);
        if (own > width && own <= WIDEST) width = own;
    }
    printf("\n%-*s  role     kind           gaps  range\n", width, "column");
    for (size_t i = 0; i < n; i++) {
        json_object *column = json_object_array_get_idx(columns, i);
        const int own = text_width(names[i]);
        printf("%s%*s  %-7s  %-8s  %9s  ", names[i], own < width ? width - own : 0, "",
               member(column, "role"), member(column, "kind"), member(column, "n_gaps"));
        print_range(column);
        free(names[i]);
    }
    free(names);
}

static void print_problems(json_object *problems, int64_t n_problems) {
    const size_t n_listed = json_object_array_length(problems);
    if (n_listed > 0) putchar('\n');
    for (size_t i = 0; i < n_listed; i++) {
        char *text = text_printable(json_object_get_string(json_object_array_get_idx(problems, i)));
        puts(text);
        free(text);
    }
    if (n_problems > (int64_t)n_listed)
        printf("... and %" PRId64 " more like these\n", n_problems - (int64_t)n_listed);
}

static void inspect(const arguments *args) {
    const session s = session_start(args);
    hr_arrays *found = NULL;
    check(&s, hr_data_inspect(s.ctx, args->data, session_reader_options(&s), &found));
    const int64_t n_problems = (int64_t)figure(found, "n_problems", 0);
    json_object *columns = report_columns(found);
    json_object *problems = report_array(hr_arrays_find(found, "problems"));

    json_object *report = report_object();
    report_set(report, "n_rows", count(found, "n_rows", 0));
    report_set(report, "n_cols", count(found, "n_cols", 0));
    report_set(report, "n_problems", report_integer(n_problems));
    if (args->json) {
        report_set(report, "columns", columns);
        report_set(report, "problems", problems);
        report_set(report, "warnings", s.warnings);
        report_print_json(report);
    } else {
        report_print_lines(report);
        print_columns(columns);
        print_problems(problems, n_problems);
    }
    if (n_problems == 0) return;
    fflush(stdout); /* So that the report comes first where both streams go to one file. */
    fail(EXIT_FAILURE, "the data has %" PRId64 " problem%s", n_problems, n_problems > 1 ? "s" : "");
}

const command inspect_command = {
    .name = "inspect",
    .summary = "Describe a data file: each column's kind, range and gaps, and every problem",
    .details = "DATA is read as 'train' reads it with the same flags. Where a table has a row or\n"
               "a cell that cannot be read, all are reported, and the exit status is 1.\n\n"
               "Examples:\n"
               "  hedgerow inspect houses.csv\n"
               "  hedgerow inspect houses.csv --target price --ignore id --json\n"
               "  hedgerow inspect export.txt --format csv --decimal , --encoding CP1252\n",
    .takes = TAKES_DATA | TAKES_JSON,
    .run = inspect,
};
