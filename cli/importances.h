/* The importances of a model's columns, for people. */
#pragma once

#include "hedgerow.h"

/* Prints the columns that have any, the most important first, each by its name or else by its
 * index in LIBSVM text. */
void print_importances(const hr_model *model, const hr_array *importances);
