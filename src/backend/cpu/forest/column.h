/* A column as a node sees it: ranks for its rows, such that every cut lies between two ranks.
 * Categories are ranked by their places, and with random cuts a rank is just a side. */
#pragma once

#include "backend/cpu/forest/grower.h"

/* The position of the item that stands for all the rows without one of their own. It has no tally.
 */
#define HR_REST UINT32_MAX

typedef struct hr_column_reading {
    int64_t column;
    hr_keys ranks; /* With exact bounds, and the positions of their tallies. */
    const hr_tally *tallies;
    bool has_rest; /* If so, that item is the first until they are sorted. */

    uint32_t missing; /* The rank of missing values, above all others. */
    bool has_missing;
    const float *values; /* Of the matrix's ranks. */

    bool is_categorical;
    int64_t n_categories; /* In the grower's list, by rising rank. */

    bool is_drawn, drawn_missing_right;
    float drawn_threshold;
} hr_column_reading;

/* The ranks on the right of a cut are one range, which holds the missing one or stops short of it.
 */
typedef struct hr_right_ranks {
    uint32_t first, n;
} hr_right_ranks;

static inline hr_right_ranks hr_ranks_above(const hr_column_reading *reading, uint32_t low,
                                            bool missing_right) {
    return (hr_right_ranks){low + 1, reading->missing + missing_right - (low + 1)};
}

static inline bool hr_goes_right(hr_right_ranks right, hr_keyed item) {
    return hr_keyed_key(item) - right.first < right.n;
}

/* Returns whether the column varies in the node; if not, the reading is of no use. It lasts until
 * the grower's next. With `every_row`, item i is row i's. */
bool hr_read_column(hr_grower *g, const hr_node *node, int64_t column, bool every_row,
                    hr_column_reading *reading);

float hr_cut_threshold(const hr_column_reading *reading, const hr_cut *cut);
