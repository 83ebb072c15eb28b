/* Copies of the dense ranks that are stored by rows. They only save time, so they are left out
 * where memory is short.
 *
 * Columns of two values become flags, 64 to a word: one read of a row serves all that a node
 * visits, and shows which are constant. The other ranks lie side by side, so that the rows of a
 * small node stay in the cache for all of its columns and all of the nodes below. */
#pragma once

#include "backend/cpu/forest/node.h"
#include "backend/cpu/tree/dense_ranks.h"

/* Where a column is within a row. */
typedef struct hr_column_place {
    int64_t at; /* A flag's number, or else the offset of a rank. */
    bool is_flag;
} hr_column_place;

typedef struct hr_row_copies {
    hr_column_place *places; /* NULL without any copy. */

    int64_t n_flags, n_words;
    uint64_t *flags; /* Set where a row's rank is not the column's common one. */

    int64_t row_bytes;
    char *ranks;
    int64_t few_rows; /* A node of up to so many reads these. */
} hr_row_copies;

/* At least what the copies take. */
int64_t hr_row_copies_bytes(const hr_dense_ranks *ranks);

/* The caller clears `copies`, also on failure. */
hr_status hr_row_copies_new(hr_context *ctx, const hr_dense_ranks *ranks, hr_row_copies *copies);
void hr_row_copies_clear(hr_context *ctx, hr_row_copies *copies);
