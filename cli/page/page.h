/* The page that --report names: one HTML file that has no scripts and refers to nothing else.
 * All text that is passed to the functions of this folder is escaped, so it may be the user's. */
#pragma once

#include "../output.h"
#include "../process.h"
#include "../session.h"

/* Starts the page of a command, with the members of `report` as its first figures. */
output page_open(const session *s, const char *command_name, json_object *report);

/* Adds the warnings so far, and puts the file in its place. */
void page_close(const session *s, output *page);

/* Write what is safe within an element and within a quoted attribute. */
void page_text(FILE *out, const char *bytes);
void page_number(FILE *out, double value);

/* The heading of a row or a column, which is cut short if it is long, and whole in its tooltip. */
void page_heading(FILE *out, const char *text);

/* A figure takes a cell of the page's grid, or a whole line. */
typedef enum figure_width { FIGURE_NARROW, FIGURE_WIDE } figure_width;

void figure_open(FILE *out, figure_width width, const char *title);

/* Ends it with a line on how to read it. */
void figure_close(FILE *out, const char *format, ...) PRINTF(2);

/* `rows` is as for print_records(). */
void page_table(FILE *out, json_object *rows);
