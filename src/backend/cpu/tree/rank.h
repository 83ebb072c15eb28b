/* Replacing a column's values by their ranks. The distinct values are numbered from 0, rising, and
 * the missing value has the rank after the last. */
#pragma once

#include "backend/cpu/tree/sort.h"

typedef union hr_rank_cell {
    float value;
    uint32_t rank;
} hr_rank_cell;

typedef struct hr_ranking {
    uint32_t missing; /* At most the number of cells. */
    bool has_missing, has_infinite;
} hr_ranking;

/* Turns one or more cells from values into ranks, using `scratch` for as many items. `values` gets
 * the value of each rank up to the missing one. If a value is infinite, nothing else is of use. */
hr_ranking hr_rank(hr_rank_cell *cells, int64_t n, hr_keys scratch, float *values);

/* A thread's memory for that. */
typedef struct hr_ranker {
    hr_rank_cell *cells;
    float *values;
    hr_keys scratch;
} hr_ranker;

/* The bytes of a ranker for each thread, with `n_cells` for columns of up to `longest`. If `memory`
 * is not NULL, it becomes the array of them. */
int64_t hr_rankers_carve(hr_ranker *memory, int n_threads, int64_t n_cells, int64_t longest);
