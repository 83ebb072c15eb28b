/* A list of alike records as a table for people. */
#include "records.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "process.h"
#include "progress.h"
#include "text.h"

char *record_number(double value) {
    if (!isfinite(value)) return formatted("-");
    const bool looks_whole = value == round(value) || fabs(value) >= 1e4;
    return formatted(looks_whole && fabs(value) < 1e12 ? "%.0f" : "%#.5g", value);
}

char *record_cell(json_object *value) {
    if (json_object_is_type(value, json_type_double))
        return record_number(json_object_get_double(value));
    return text_printable(value ? json_object_get_string(value) : "-");
}

/* The cells of a row, or with `headings` its keys. The caller frees each. */
static void fill_line(json_object *row, bool headings, char **cells) {
    json_object_iter member;
    json_object_object_foreachC(row, member) {
        *cells++ = headings ? text_printable(member.key) : record_cell(member.val);
    }
}

static void print_aligned(json_object *rows, bool to_left) {
    const size_t n_lines = 1 + json_object_array_length(rows);
    const size_t n_columns = json_object_object_length(json_object_array_get_idx(rows, 0));
    char **cells = need(calloc(n_lines * n_columns, sizeof *cells));
    int *widths = need(calloc(n_columns, sizeof *widths));
    for (size_t line = 0; line < n_lines; line++)
        fill_line(json_object_array_get_idx(rows, line ? line - 1 : 0), line == 0,
                  cells + line * n_columns);
    for (size_t i = 0; i < n_lines * n_columns; i++) {
        const int width = text_width(cells[i]);
        if (width > widths[i % n_columns]) widths[i % n_columns] = width;
    }
    progress_clear();
    for (size_t i = 0; i < n_lines * n_columns; i++) {
        const size_t column = i % n_columns;
        const bool is_last = column + 1 == n_columns;
        const int padding = widths[column] - text_width(cells[i]);
        printf("%*s%s%*s%s", to_left ? 0 : padding, "", cells[i], to_left && !is_last ? padding : 0,
               "", is_last ? "\n" : "  ");
        free(cells[i]);
    }
    free(widths);
    free(cells);
}

void print_records(json_object *rows) { print_aligned(rows, false); }
void print_text_records(json_object *rows) { print_aligned(rows, true); }
