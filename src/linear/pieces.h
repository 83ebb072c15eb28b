/* A sparse matrix by rows or by columns, with its lines cut into pieces of a bounded length. Valid
 * as C17 and as CUDA.
 *
 * A product gathers: each piece sums its own entries, so there are no atomics, and work is even
 * however uneven the lines are. The pieces of a long line leave partial sums, which are then joined
 * in a fixed order. */
#pragma once

#include "data/sparse.h"

typedef struct hr_join {
    int64_t line;
    int64_t first, n; /* Of its partial sums. */
} hr_join;

typedef struct hr_pieces {
    hr_sparse entries; /* Its rows are the pieces. */
    int64_t *targets;  /* For each, its line or, as -1 - that, its partial sum. */
    int64_t n_partials, n_joins;
    hr_join *joins;
} hr_pieces;

/* Sets the counts for lines that begin at `starts`, as CSR. If the arrays are there, also fills in
 * all but the columns and values, which cutting does not move. */
static inline void hr_pieces_cut(const int64_t *starts, int64_t n_lines, int64_t longest,
                                 hr_pieces *pieces) {
    int64_t n = pieces->n_partials = pieces->n_joins = 0;
    for (int64_t line = 0; line < n_lines; line++) {
        const int64_t length = starts[line + 1] - starts[line];
        const int64_t n_parts = length <= longest ? 1 : hr_ceil_div(length, longest);
        const hr_join join = {line, pieces->n_partials, n_parts};
        for (int64_t i = 0; pieces->targets && i < n_parts; i++) {
            pieces->entries.starts[n + i] = starts[line] + i * longest;
            pieces->entries.lengths[n + i] = (int32_t)hr_min(longest, length - i * longest);
            pieces->targets[n + i] = n_parts == 1 ? line : -1 - (join.first + i);
        }
        n += n_parts;
        if (n_parts == 1) continue;
        if (pieces->targets) pieces->joins[pieces->n_joins] = join;
        pieces->n_joins++;
        pieces->n_partials += n_parts;
    }
    pieces->entries.layout = HR_SPARSE_CSR;
    pieces->entries.n_rows = n;
    pieces->entries.n_slots = starts[n_lines];
    if (pieces->targets) pieces->entries.starts[n] = starts[n_lines];
}
