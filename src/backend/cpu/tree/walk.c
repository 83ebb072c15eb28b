/* A step down a tree waits for two loads, of which the first is often far away, and a branch on its
 * outcome would be a guess. So all walks go down one level in a loop without branches, whose loads
 * overlap. Those that have reached a leaf drop out of the list, so uneven depths waste few steps.
 */
#include "backend/cpu/tree/walk.h"

#include <math.h>
#include <string.h>

#include "backend/cpu/specialise.h"
#include "backend/cpu/tree/masks.h"

enum { LEVELS_PER_ROUND = 4 };

/* The walks that are under way. */
typedef struct walks {
    int64_t n;
    uint32_t numbers[HR_MOST_WALKS]; /* Of their rows or their trees, among those of the call. */
    hr_link at[HR_MOST_WALKS];
} walks;

typedef enum value_kinds { NUMBERS, NUMBERS_OR_MISSING, RECODED } value_kinds;

HR_SPECIALISED uint32_t number_side(const hr_split *split, float x, value_kinds kinds) {
    const uint32_t above = x > split->threshold;
    return kinds == NUMBERS ? above : above | (isunordered(x, x) & split->test);
}

static uint32_t category_side(const hr_ensemble *trees, int64_t tree, const hr_split *split,
                              float x) {
    return hr_category_side(*split, trees->sets + trees->starts[tree].set_word, x);
}

/* The side of a row at split `at` of a tree. */
HR_SPECIALISED uint32_t side_of(const hr_ensemble *trees, int64_t tree, const hr_split *splits,
                                const uint64_t *masks, hr_link at, const float *row,
                                value_kinds kinds) {
    const hr_split *split = &splits[at];
    const float x = row[hr_split_column(*split)];
    if (kinds != RECODED) return number_side(split, x, kinds);
    const uint32_t is_nan = isunordered(x, x);
    if (__builtin_expect(trees->categorical[hr_split_column(*split)] * (1 - is_nan) != 0, false))
        return category_side(trees, tree, split, x);
    return number_side(split, x, NUMBERS) | (is_nan & hr_mask_side(masks[at], x));
}

/* Drops the walks that are at a leaf. In a loop of its own, since loads would wait for stores whose
 * addresses are not known yet. */
static inline void drop_finished(walks *w) {
    int64_t n_left = 0;
    for (int64_t i = 0; i < w->n; i++) {
        const hr_link at = w->at[i];
        w->at[n_left] = at;
        w->numbers[n_left] = w->numbers[i];
        n_left += at >= 0;
    }
    w->n = n_left;
}

HR_SPECIALISED void walk_rows(const hr_ensemble *trees, int64_t tree, hr_float_rows rows,
                              value_kinds kinds, uint32_t *nodes) {
    const hr_split *splits = trees->splits + trees->starts[tree].split;
    const int64_t n_splits = trees->starts[tree + 1].split - trees->starts[tree].split;
    const float *values[HR_MOST_WALKS];
    walks w;
    w.n = rows.n_rows;
    for (int64_t i = 0; i < w.n; i++) {
        values[i] = rows.values + i * trees->n_cols;
        w.numbers[i] = (uint32_t)i;
        w.at[i] = 0;
    }
    /* The first round is as deep as a balanced tree. */
    for (int n_levels = 64 - __builtin_clzll(n_splits); w.n > 0; n_levels = LEVELS_PER_ROUND) {
        for (int level = 1; level < n_levels; level++) {
#pragma GCC unroll 4
            for (int64_t i = 0; i < w.n; i++) {
                const hr_link at = w.at[i];
                const uint32_t side =
                    side_of(trees, tree, splits, rows.masks, at, values[i], kinds);
                const hr_link child = splits[at].child[side];
                w.at[i] = child > at ? child : at; /* It stops short of a leaf. */
            }
        }
        for (int64_t i = 0; i < w.n; i++) {
            const hr_link at = w.at[i];
            const uint32_t side = side_of(trees, tree, splits, rows.masks, at, values[i], kinds);
            nodes[w.numbers[i]] = (uint32_t)hr_child_node(at, (int)side);
            w.at[i] = splits[at].child[side];
        }
        drop_finished(&w);
        for (int64_t i = 0; i < w.n; i++) values[i] = rows.values + w.numbers[i] * trees->n_cols;
    }
}

void hr_walk_rows(const hr_ensemble *trees, int64_t tree, hr_float_rows rows, uint32_t *nodes) {
    if (trees->roots[tree] < 0) memset(nodes, 0, rows.n_rows * sizeof *nodes);
    else if (trees->categorical) walk_rows(trees, tree, rows, RECODED, nodes);
    else if (rows.has_missing) walk_rows(trees, tree, rows, NUMBERS_OR_MISSING, nodes);
    else walk_rows(trees, tree, rows, NUMBERS, nodes);
}

void hr_walk_trees(const hr_ensemble *trees, hr_span range, const float *row, uint32_t *nodes) {
    walks w;
    w.n = range.last - range.first;
    for (int64_t i = 0; i < w.n; i++) {
        nodes[i] = 0;
        w.numbers[i] = (uint32_t)i;
        w.at[i] = trees->roots[range.first + i];
    }
    for (drop_finished(&w); w.n > 0; drop_finished(&w)) {
        for (int64_t i = 0; i < w.n; i++) {
            const int64_t tree = range.first + w.numbers[i];
            const hr_split *split = &trees->splits[trees->starts[tree].split + w.at[i]];
            const int32_t column = hr_split_column(*split);
            const uint32_t side = trees->categorical && trees->categorical[column]
                                      ? category_side(trees, tree, split, row[column])
                                      : number_side(split, row[column], NUMBERS_OR_MISSING);
            nodes[w.numbers[i]] = (uint32_t)hr_child_node(w.at[i], (int)side);
            w.at[i] = split->child[side];
        }
    }
}
