/* The entries of an array, the largest first. */
#pragma once

#include "hedgerow.h"

typedef struct ranked {
    double size;
    int64_t index;
} ranked;

/* The mean size of a column of a matrix. */
double mean_size(const hr_array *matrix, int64_t index);

/* A vector's entries by value, or a matrix's columns by mean size. The caller frees the list. */
ranked *rank_entries(const hr_array *array);
