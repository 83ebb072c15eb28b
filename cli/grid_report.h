/* What reports say about the candidates of a search. */
#pragma once

#include "report.h"

/* Adds to `options` the values that a candidate gives those that vary. */
void report_candidate_options(json_object *options, const char *learner, const hr_arrays *results,
                              int64_t candidate);

/* A list with each candidate's options, scores and fate. */
json_object *report_grid(const char *learner, const hr_arrays *results);

/* How many candidates of that list ended in this state. */
int64_t grid_count(json_object *grid, const char *state);

/* Prints that list as a table, and says why some candidates were not scored in full. */
void print_grid(json_object *grid);
