/* What reports say about how a model reads the columns of a table. */
#pragma once

#include <json.h>

#include "hedgerow.h"

/* Adds "columns", with a record for each, if the model was trained on a table. */
void report_columns(json_object *report, const hr_model *model);

/* Prints those for people, and a blank line. */
void print_columns(const hr_model *model);
