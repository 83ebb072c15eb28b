/* A whole file of LIBSVM text in memory, where it stays until the process ends. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "hedgerow.h"

typedef struct rows {
    const char *path;
    int64_t n_rows;
    double *labels;
    int64_t *starts, *indices; /* Compressed sparse rows, with the indices as written. */
    double *values;
    int64_t max_index;
    bool has_index_zero;
} rows;

/* Reads and closes `file`. Quits at a malformed line. */
rows rows_read(FILE *file, const char *path, int64_t min_index);

/* The rows as a data set whose first column is the index `base`, 0 or 1. It takes over the entries.
 * Indices past `n_cols` columns are dropped, and one below `base` goes into the last column. */
hr_data *rows_to_data(rows *r, int64_t base, int64_t n_cols);

/* Frees all but the labels. */
void rows_forget_entries(rows *r);
