/* What svm-scale maps from and to, and the file that keeps it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { EXIT_UNREADABLE = 255 }; /* Of a bad label or range file. */

typedef struct range {
    double low, high;
} range;

typedef struct column {
    int64_t index;
    range from;       /* Unless low < high, the column is left out. */
    int64_t last_row; /* The last line that had it, or 0. */
    bool is_restored;
} column;

typedef struct ranges {
    bool scales_labels;
    range label_from, label_to, to;
    void *columns; /* A tree of tsearch(), so that only the indices that occur take memory. */
    int64_t n_columns;
} ranges;

static inline bool range_varies(range r) { return r.low < r.high; }

/* The column of an index, which is added if it is new. */
column *ranges_column(ranges *r, int64_t index);

/* The columns by rising index, and then NULL. The caller frees the list. */
column **ranges_list(const ranges *r);

void ranges_clear(ranges *r);

void ranges_save(const ranges *r, const char *path);

/* Replaces the ranges that were found in `data_path` by those of the file. */
void ranges_restore(ranges *r, FILE *file, const char *path, const char *data_path);
