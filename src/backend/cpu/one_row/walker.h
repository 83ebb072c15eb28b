/* What takes single rows down an ensemble, so that a step needs no branch on the kind of column.
 *
 * A row is spread into a cell for each hr_split.test, in which a missing number is the infinity of
 * its side. Each split on categories has a table with the side of every code. A step then takes the
 * larger of two sides, the threshold's and the table's, of which the wrong kind is always 0. */
#pragma once

#include "tree/backend.h"

enum { HR_TABLE_BITS = 32, HR_NO_TABLE = -1 };

typedef struct hr_walker_cell {
    uint32_t word, bit; /* The code's place in a table. Both are 0 if it has none. */
} hr_walker_cell;

struct hr_tree_walker {
    const hr_ensemble *trees;
    float *numbers; /* For each test. */

    /* The rest is only for categorical columns. */
    hr_walker_cell *cells; /* For each test. */
    float *codes;          /* For each column, the row's. */

    /* For each column, the first code that is in no set and stands for all such; or HR_NO_TABLE
     * where tables would be too large, and sets are searched. */
    int32_t *others;
    bool searches;

    uint32_t *table_starts; /* For each split. */
    uint32_t *tables;
};
