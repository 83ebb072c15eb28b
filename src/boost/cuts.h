/* Choosing the edges of one column's bins from the counts of its values. */
#pragma once

#include "boost/plan.h"

enum { HR_MAX_EDGES = HR_MAX_BINS - 1, HR_MAX_COLUMN_EDGES = 16 * HR_MAX_EDGES };

typedef struct hr_value_count {
    float value;
    int32_t count;
} hr_value_count;

/* Sorts the `n` values, none of them 0 or NaN, with the help of room for as many more. Lists the
 * distinct ones and `n_zeros` zeros in rising order, and returns how many that makes. */
int64_t hr_count_values(float *values, float *spare, int64_t n, int64_t n_zeros,
                        hr_value_count *counts);

/* Each writes at most `n` edges, and returns their number. The second reorders the counts, and its
 * edges rise within each run of HR_MAX_EDGES, which is one feature. */
int hr_cut_numbers(const hr_value_count *counts, int64_t n, float *edges);
int hr_cut_categories(hr_value_count *counts, int64_t n, float *edges);
