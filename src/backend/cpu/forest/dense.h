/* Finding a node's entries in a dense matrix: its rows without the column's common rank. */
#pragma once

#include "backend/cpu/forest/row_copies.h"
#include "backend/cpu/tree/sort.h"

typedef struct hr_dense_reader {
    const hr_dense_ranks *ranks;
    const hr_row_copies *copies;
    const hr_node *node;
    hr_constants known; /* In the node so far; its children start from this. */

    /* The columns that are known to be constant: marked, and listed as they were found. */
    bool *is_constant;
    int32_t *constant;

    /* Each word of the node's rows' flags, from when it is first needed. */
    uint64_t *words[HR_MOST_FLAG_WORDS];
    bool has_word[HR_MOST_FLAG_WORDS];
} hr_dense_reader;

void hr_dense_reader_carve(hr_dense_reader *reader, hr_arena *arena, const hr_dense_ranks *ranks,
                           const hr_row_copies *copies, int64_t most_rows);

/* Turns to a node, which must outlast the calls below. Nodes come in a depth-first order. */
void hr_dense_open(hr_dense_reader *reader, const hr_node *node);

/* Returns whether a column varies in the node. If so, `entries` has the rank and the position in
 * the node of each entry, perhaps of other rows too if `every_row` is wanted, and the bounds of all
 * the node's ranks. It needs room for one more than the node's rows. */
bool hr_dense_find(hr_dense_reader *reader, int64_t column, bool every_row, hr_keys *entries);

/* For reading a column without hr_dense_find(), if it is plain: no flag, without missing values,
 * and not known to be constant. */
static inline bool hr_dense_is_plain(const hr_dense_reader *reader, int64_t column) {
    const hr_column_place *places = reader->copies->places;
    return !(places && places[column].is_flag) && !reader->is_constant[column] &&
           !reader->ranks->columns[column].has_missing;
}

typedef struct hr_rank_source {
    const char *ranks; /* Row 0's. */
    int64_t stride;    /* In bytes. */
    int width;
} hr_rank_source;

/* The nearest copy of a column that is no flag. */
hr_rank_source hr_dense_source(const hr_dense_reader *reader, int64_t column);
void hr_dense_note_constant(hr_dense_reader *reader, int64_t column);

/* Whether every column is known to be constant in the node, as it is among equal rows. */
bool hr_dense_exhausted(const hr_dense_reader *reader);
