/* What reports take from the results of a search. */
#pragma once

#include "session.h"

/* Element i of a numeric result, or string i of one that is text. */
double result_number(const hr_arrays *results, const char *name, int64_t i);
const char *result_text(const hr_arrays *results, const char *name, int64_t i);

typedef struct result_sizes {
    int64_t n_candidates, n_splits, n_metrics;
} result_sizes;

result_sizes result_sizes_of(const hr_arrays *results);

int64_t result_best(const hr_arrays *results);

/* The candidates' numbers, the best first. The caller frees the list. */
int64_t *results_by_rank(const hr_arrays *results);

/* Adds the metric that decides, and the best candidate's score by it. */
void report_best_score(json_object *report, const hr_arrays *results);

/* Adds what was learned, from how many rows, and how they were split. */
void report_splits(json_object *report, const session *s, const hr_data *data,
                   const hr_arrays *results);

/* For each metric, by name, a candidate's "mean", its "std", and its "scores" on each split. */
json_object *report_metrics(const hr_arrays *results, int64_t candidate);
