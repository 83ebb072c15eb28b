/* Finding a node's entries in a very sparse matrix, at a cost that follows them. */
#pragma once

#include "backend/cpu/forest/node.h"
#include "backend/cpu/tree/sort.h"
#include "backend/cpu/tree/sparse_ranks.h"

typedef struct hr_sparse_reader {
    const hr_sparse_ranks *ranks;
    int64_t n_rows, max_features;
    hr_column_grid grid;
    const hr_node *node;
    int32_t *positions; /* Of the node's rows within it; any other row has a stale one. */

    /* From this position of the node's order on, only the columns that it has are visited. */
    int64_t listed_from;
    int64_t n_taken; /* Of those, or -1 until they are listed. */
    bool *seen;      /* For each list; false between uses. */
    hr_keys order;   /* Of lists, by their positions. */
} hr_sparse_reader;

void hr_sparse_reader_carve(hr_sparse_reader *reader, hr_arena *arena, const hr_forest_plan *plan,
                            const hr_sparse_ranks *ranks);

/* Turns to a node, which must outlast the calls below. */
void hr_sparse_open(hr_sparse_reader *reader, const hr_node *node);

/* The next column that may vary in the node, from `*position` of its order on. Moves the position
 * there, or to the number of columns if there is none. */
int64_t hr_sparse_next(hr_sparse_reader *reader, int64_t *position);

/* As hr_dense_find(), for the column of a list. */
bool hr_sparse_find(const hr_sparse_reader *reader, int64_t list, hr_keys *entries);
