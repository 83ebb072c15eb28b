/* A step down a tree waits for two loads, of which the first is often far away, and a branch on its
 * outcome would be a guess. So all walks go down one level in a loop without branches, whose loads
 * overlap, and those that reach a leaf drop out of the list. No step is wasted on uneven depths. */
#include "backend/cpu/tree/walk.h"

#include <math.h>
#include <string.h>

#include "backend/cpu/specialise.h"

typedef struct walk {
    uint32_t number; /* Of its row or its tree, among those of the call. */
    hr_link at;
} walk;

typedef enum split_kinds { NUMBERS, NUMBERS_OR_MISSING, ANY } split_kinds;

bool hr_sieve_row(const hr_matrix *m, int64_t row, hr_sieved_row *sieved) {
    *sieved = (hr_sieved_row){.matrix = m, .entries = hr_csr_row(m, row)};
    for (int64_t e = sieved->entries.first; e < sieved->entries.last; e++) {
        if (isinf((float)hr_real_at(m->values, m->dtype, e))) return false;
        const uint64_t bit = (uint64_t)hr_csr_column(m, e) % HR_SIEVE_BITS;
        sieved->sieve[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    return true;
}

static float sieved_value(const hr_sieved_row *row, int32_t column) {
    const uint32_t bit = (uint32_t)column % HR_SIEVE_BITS;
    if (!(row->sieve[bit / 64] >> bit % 64 & 1U)) return 0.0F;
    return (float)hr_csr_find(row->matrix, row->entries, column);
}

HR_SPECIALISED uint32_t side_of(const hr_ensemble *trees, int64_t tree, const hr_split *split,
                                float x, split_kinds kinds) {
    if (kinds == ANY && trees->categorical[hr_split_column(*split)])
        return hr_category_side(*split, trees->sets + trees->starts[tree].set_word, x);
    const uint32_t above = x > split->threshold;
    return kinds == NUMBERS ? above : above | (isunordered(x, x) & split->test);
}

/* Takes a walk to one side of its split, and returns 1 unless that is a leaf. */
static inline int64_t step(walk from, const hr_split *splits, uint32_t side, walk *to,
                           uint32_t *nodes) {
    const hr_link child = splits[from.at].child[side];
    nodes[from.number] = 2 * (uint32_t)from.at + 1 + side;
    *to = (walk){from.number, child};
    return child >= 0;
}

HR_SPECIALISED void walk_rows(const hr_ensemble *trees, int64_t tree, hr_float_rows rows,
                              split_kinds kinds, uint32_t *nodes) {
    const hr_split *splits = trees->splits + trees->starts[tree].split;
    const int64_t n_cols = trees->n_cols;
    walk walks[HR_MOST_WALKS];
    for (int64_t i = 0; i < rows.n_rows; i++) walks[i] = (walk){(uint32_t)i, trees->roots[tree]};
    for (int64_t n = rows.n_rows; n > 0;) {
        int64_t n_left = 0;
        for (int64_t i = 0; i < n; i++) {
            const walk w = walks[i];
            const hr_split *split = &splits[w.at];
            const float x = rows.values[w.number * n_cols + hr_split_column(*split)];
            n_left += step(w, splits, side_of(trees, tree, split, x, kinds), &walks[n_left], nodes);
        }
        n = n_left;
    }
}

void hr_walk_rows(const hr_ensemble *trees, int64_t tree, hr_float_rows rows, uint32_t *nodes) {
    if (trees->roots[tree] < 0) memset(nodes, 0, rows.n_rows * sizeof *nodes);
    else if (trees->categorical) walk_rows(trees, tree, rows, ANY, nodes);
    else if (rows.has_missing) walk_rows(trees, tree, rows, NUMBERS_OR_MISSING, nodes);
    else walk_rows(trees, tree, rows, NUMBERS, nodes);
}

/* The row is `dense` or else `sparse`. */
HR_SPECIALISED void walk_trees(const hr_ensemble *trees, hr_span range, const float *dense,
                               const hr_sieved_row *sparse, uint32_t *nodes) {
    const split_kinds kinds = trees->categorical ? ANY : NUMBERS_OR_MISSING;
    walk walks[HR_MOST_WALKS];
    int64_t n = 0;
    for (int64_t i = 0; i < range.last - range.first; i++) {
        nodes[i] = 0;
        walks[n] = (walk){(uint32_t)i, trees->roots[range.first + i]};
        n += walks[n].at >= 0;
    }
    while (n > 0) {
        int64_t n_left = 0;
        for (int64_t i = 0; i < n; i++) {
            const walk w = walks[i];
            const int64_t tree = range.first + w.number;
            const hr_split *splits = trees->splits + trees->starts[tree].split;
            const int32_t column = hr_split_column(splits[w.at]);
            const float x = sparse ? sieved_value(sparse, column) : dense[column];
            const uint32_t side = side_of(trees, tree, &splits[w.at], x, kinds);
            n_left += step(w, splits, side, &walks[n_left], nodes);
        }
        n = n_left;
    }
}

void hr_walk_trees(const hr_ensemble *trees, hr_span range, const float *row, uint32_t *nodes) {
    walk_trees(trees, range, row, NULL, nodes);
}

void hr_walk_trees_sparse(const hr_ensemble *trees, hr_span range, const hr_sieved_row *row,
                          uint32_t *nodes) {
    walk_trees(trees, range, NULL, row, nodes);
}
