/* A column as a node sees it: a rank for each row, such that every cut lies between two ranks.
 * Categories are ranked by their places, and with random cuts a rank is just a side. */
#pragma once

#include "backend/cpu/forest/grower.h"

typedef struct hr_reading {
    int64_t column;
    hr_keys ranks; /* With exact bounds. */
    const hr_tally *tallies;
    uint32_t missing; /* The rank of missing values, above all others. */
    bool has_missing;
    const float *values; /* Of the matrix's ranks. */

    /* Whether the last rank stands for all the rows without an entry. It then has no tally. */
    bool has_rest;

    bool is_categorical;
    int64_t n_categories; /* In the grower's list, by rising rank. */

    bool is_drawn, drawn_missing_right;
    float drawn_threshold;
} hr_reading;

typedef enum hr_reach { HR_ENTRIES_SUFFICE, HR_EVERY_ROW } hr_reach;

/* Returns whether the column varies in the node; if not, the reading is of no use. It lasts until
 * the grower's next. */
bool hr_read_column(hr_grower *g, const hr_node *node, int64_t column, hr_reach reach,
                    hr_reading *reading);

float hr_cut_threshold(const hr_reading *reading, const hr_cut *cut);
