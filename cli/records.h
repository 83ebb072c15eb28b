/* A list of alike records as a table for people. */
#pragma once

#include <json.h>

/* The text of a cell: printable, and with a number rounded. The caller frees it. */
char *record_cell(json_object *value);
char *record_number(double value);

/* `rows` is a list of objects with the same keys, which head the columns. It is not empty. */
void print_records(json_object *rows);

/* The same with cells aligned to the left, as words are. */
void print_text_records(json_object *rows);
