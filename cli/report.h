/* Reports. A command gathers its findings in one JSON object, from which both forms of its output
 * are printed. A value belongs to the object or list that it is put in. */
#pragma once

#include <json.h>
#include <stdbool.h>

#include "hedgerow.h"

json_object *report_object(void);
json_object *report_list(void);
json_object *report_text(const char *bytes);
json_object *report_integer(int64_t value);
json_object *report_boolean(bool value);

/* A member of `object`, to be put in another as well. */
json_object *report_member(json_object *object, const char *key);

/* JSON has no NaN or infinity, so those become null. */
json_object *report_real(double value);

/* A duration, to the microsecond. */
json_object *report_seconds(double seconds);

/* Text as a list of strings, a scalar as a number, a vector as a list, a matrix as its rows. */
json_object *report_array(const hr_array *array);

/* Element i of a numeric array. */
double array_value(const hr_array *array, int64_t i);

void report_set(json_object *object, const char *key, json_object *value);
void report_append(json_object *list, json_object *value);

/* Print to standard output: as JSON on one line, or for people with a line for each key. */
void report_print_json(json_object *report);
void report_print_lines(json_object *report);
