/* What reports say about the candidates of a search. */
#pragma once

#include "report.h"

/* Adds to `options` the values that a candidate gives those that vary. */
void report_candidate_options(json_object *options, const char *learner, const hr_arrays *results,
                              int64_t candidate);

/* Adds a candidate's scores and fate to its record. */
void report_standing(json_object *candidate, const hr_arrays *results, int64_t c);

/* A list with each candidate's options, scores and fate. */
json_object *report_grid(const char *learner, const hr_arrays *results);

/* How many candidates of that list ended in this state. */
int64_t grid_count(json_object *grid, const char *state);

/* Add cells of such a record to a row of a table: its scores, or how far it came. */
void tabulate_scores(json_object *row, json_object *candidate);
void tabulate_state(json_object *row, json_object *candidate);

/* That list as the rows of a table. */
json_object *tabulate_grid(json_object *grid);

/* Prints that list as a table, and says why some candidates were not scored in full. */
void print_grid(json_object *grid);

#define SAMPLED_NOTE                                                                               \
    "A sampled learner was trained on folds of n_rows rows, and tested on all rows."
