/* The frame of a report's page. */
#include "page.h"

#include <stdarg.h>
#include <stdlib.h>

#include "../records.h"
#include "../text.h"
#include "style.h"

void page_text(FILE *out, const char *bytes) {
    char *text = text_printable(bytes);
    for (const char *c = text; *c; c++) {
        switch (*c) {
        case '&':
        case '<':
        case '>':
        case '"':
        case '\'': fprintf(out, "&#%d;", *c); break;
        default: fputc(*c, out);
        }
    }
    free(text);
}

void page_number(FILE *out, double value) {
    char *text = record_number(value);
    fputs(text, out);
    free(text);
}

void page_heading(FILE *out, const char *text) {
    fputs("<th title=\"", out);
    page_text(out, text);
    fputs("\">", out);
    page_text(out, text);
    fputs("</th>", out);
}

static void write_element(FILE *out, const char *tag, const char *text) {
    fprintf(out, "<%s>", tag);
    page_text(out, text);
    fprintf(out, "</%s>", tag);
}

static void write_value(FILE *out, const char *tag, json_object *value) {
    char *text = record_cell(value);
    write_element(out, tag, text);
    free(text);
}

static void write_fact(FILE *out, const char *name, json_object *value) {
    fputs("<div>", out);
    write_element(out, "dt", name);
    write_value(out, "dd", value);
    fputs("</div>\n", out);
}

static void write_facts(FILE *out, json_object *report) {
    fputs("<dl>\n", out);
    json_object_iter fact;
    json_object_iter part;
    json_object_object_foreachC(report, fact) {
        if (!json_object_is_type(fact.val, json_type_object)) {
            write_fact(out, fact.key, fact.val);
            continue;
        }
        json_object_object_foreachC(fact.val, part) {
            char *name = formatted("%s %s", fact.key, part.key);
            json_object *spelt = need(json_object_new_string(json_object_get_string(part.val)));
            write_fact(out, name, spelt);
            json_object_put(spelt);
            free(name);
        }
    }
    fputs("</dl>\n", out);
}

output page_open(const session *s, const char *command_name, json_object *report) {
    const arguments *args = s->args;
    const char *subject = args->model ? args->model : args->learner;
    char *title = formatted("hedgerow %s %s%s%s", command_name, subject ? subject : "",
                            subject ? " " : "", args->data);
    const output page = output_open(args->report);
    FILE *out = page.stream;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          out);
    write_element(out, "title", title);
    fprintf(out, "\n<style>\n%s</style>\n</head>\n<body>\n", page_style);
    write_element(out, "h1", title);
    write_facts(out, report);
    fputs("<main>\n", out);
    free(title);
    return page;
}

void page_close(const session *s, output *page) {
    FILE *out = page->stream;
    fputs("</main>\n", out);
    for (size_t i = 0; i < json_object_array_length(s->warnings); i++) {
        fputs("<p class=\"warning\">Warning: ", out);
        page_text(out, json_object_get_string(json_object_array_get_idx(s->warnings, i)));
        fputs("</p>\n", out);
    }
    fprintf(out, "<footer>hedgerow %s</footer>\n</body>\n</html>\n", hr_version());
    output_commit(page);
}

void figure_open(FILE *out, figure_width width, const char *title) {
    fputs(width == FIGURE_WIDE ? "<figure class=\"wide\">" : "<figure>", out);
    write_element(out, "h2", title);
    fputc('\n', out);
}

void figure_close(FILE *out, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *caption = formatted_list(format, values);
    va_end(values);
    write_element(out, "figcaption", caption);
    fputs("</figure>\n", out);
    free(caption);
}

void page_table(FILE *out, json_object *rows) {
    fputs("<table class=\"records\">\n<tr>", out);
    json_object_iter cell;
    json_object_object_foreachC(json_object_array_get_idx(rows, 0), cell) {
        write_element(out, "th", cell.key);
    }
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        fputs("</tr>\n<tr>", out);
        json_object_object_foreachC(json_object_array_get_idx(rows, i), cell) {
            write_value(out, "td", cell.val);
        }
    }
    fputs("</tr>\n</table>\n", out);
}
