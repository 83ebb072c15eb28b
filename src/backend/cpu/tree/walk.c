/* A step down a tree waits for two loads, of which the first is often far away, and a branch on its
 * outcome would be a guess. So no loop here branches on a side.
 *
 * Many rows at one split go as a list, which it parts in two: that takes half of the instructions,
 * and keeps them in the cache for the splits below. Rows of short lists become walks of their own,
 * which go down a level together so that their loads overlap. */
#include "backend/cpu/tree/walk.h"

#include <math.h>
#include <string.h>

#include "backend/cpu/specialise.h"
#include "backend/cpu/tree/masks.h"

enum {
    LEAST_LISTED = 16, /* Fewer rows do not repay the wrong guess of where their list ends. */
    MOST_PARTIES = 32
};

/* The walks that are under way. */
typedef struct walks {
    int64_t n;
    /* Of their rows or their trees, among those of the call. */
    uint32_t numbers[HR_MOST_WALKS + LEAST_LISTED];
    hr_link at[HR_MOST_WALKS + LEAST_LISTED];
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

/* ---- Many rows through one tree ---- */

/* Some rows on their way down one tree. */
typedef struct descent {
    const hr_ensemble *trees;
    int64_t tree;
    const hr_split *splits;
    int64_t n_cols;
    hr_float_rows rows;
    hr_walk_end *ends;
} descent;

/* The first row's value in a split's column. */
static inline const float *column_of(descent d, const hr_split *split) {
    return d.rows.values + hr_split_column(*split);
}

/* The side of a value at a split, whose number is `at`. */
HR_SPECIALISED uint32_t side_of(descent d, const hr_split *split, int64_t at, float x,
                                value_kinds kinds) {
    if (kinds != RECODED) return number_side(split, x, kinds);
    const uint32_t is_nan = isunordered(x, x);
    if (__builtin_expect(d.trees->categorical[hr_split_column(*split)] * (1 - is_nan) != 0, false))
        return category_side(d.trees, d.tree, split, x);
    return number_side(split, x, NUMBERS) | (is_nan & hr_mask_side(d.rows.masks[at], x));
}

/* Takes walks down, a level at a time, until at most `n_left` are under way. */
HR_SPECIALISED void advance(descent d, value_kinds kinds, int64_t n_left, walks *w) {
    while (w->n > n_left) {
        int64_t n_kept = 0;
        for (int64_t i = 0, n = w->n; i < n; i++) {
            const int64_t at = w->at[i];
            const int64_t row = w->numbers[i];
            const hr_split *split = &d.splits[at];
            const int64_t side = side_of(d, split, at, column_of(d, split)[row * d.n_cols], kinds);
            const hr_link child = split->child[side];
            d.ends[row] = hr_end_of(d.rows.wants_nodes, hr_child_node(at, (int)side), child);
            w->at[n_kept] = child;
            w->numbers[n_kept] = (uint32_t)row;
            n_kept += child >= 0;
            __builtin_prefetch(&d.splits[hr_max(0, child)]);
        }
        w->n = n_kept;
    }
}

/* The rows that are at one node. Their children's lists take the same place in the other array. */
typedef struct party {
    hr_link link;
    uint32_t node;
    uint32_t *rows, *spare;
    int64_t n;
} party;

/* Copies the rows that go left to the front of the spare list, and the others to its back. Returns
 * how many go left. */
HR_SPECIALISED int64_t part_rows(descent d, value_kinds kinds, party p) {
    const hr_split split = d.splits[p.link];
    const float *column = column_of(d, &split);
    int64_t back = p.n - 1;
#pragma GCC unroll 4
    for (int64_t i = 1 - p.n; i <= 0; i++) {
        const uint32_t number = p.rows[p.n - 1 + i];
        p.spare[back + i] = p.spare[back] = number;
        back -= side_of(d, &split, p.link, column[number * d.n_cols], kinds);
    }
    return back + 1;
}

/* The shorter list goes first, so each party that waits has halved the rows that are in hand. */
HR_SPECIALISED void walk_rows(descent d, value_kinds kinds, uint32_t *lists) {
    const int64_t n_rows = d.rows.n_listed;
    memcpy(lists, d.rows.listed, n_rows * sizeof *lists);
    party stack[MOST_PARTIES];
    stack[0] = (party){d.trees->roots[d.tree], 0, lists, lists + n_rows, n_rows};
    walks w;
    w.n = 0;
    for (int n_waiting = 1; n_waiting > 0;) {
        const party p = stack[--n_waiting];
        if (p.link < 0) {
            for (int64_t i = 0; i < p.n; i++)
                d.ends[p.rows[i]] = hr_end_of(d.rows.wants_nodes, p.node, p.link);
        } else if (p.n < LEAST_LISTED) {
            /* A copy of a fixed size is quicker. What is past the list's end is never read. */
            memcpy(w.numbers + w.n, p.rows, LEAST_LISTED * sizeof *p.rows);
            for (int64_t i = 0; i < LEAST_LISTED; i++) w.at[w.n + i] = p.link;
            w.n += p.n;
            advance(d, kinds, HR_MOST_WALKS, &w);
        } else {
            const hr_link *child = d.splits[p.link].child;
            __builtin_prefetch(&d.splits[hr_max(0, hr_max(child[0], child[1]))]);
            const int64_t n_left = part_rows(d, kinds, p);
            const uint32_t node = (uint32_t)hr_child_node(p.link, 0);
            const bool left_first = 2 * n_left < p.n;
            stack[n_waiting + left_first] = (party){child[0], node, p.spare, p.rows, n_left};
            stack[n_waiting + !left_first] =
                (party){child[1], node + 1, p.spare + n_left, p.rows + n_left, p.n - n_left};
            n_waiting += 2;
        }
    }
    advance(d, kinds, 0, &w);
}

int64_t hr_walk_scratch(int64_t n_listed) { return 2 * n_listed + LEAST_LISTED; }

void hr_walk_rows(const hr_ensemble *trees, int64_t tree, hr_float_rows rows, uint32_t *scratch,
                  hr_walk_end *ends) {
    descent d = {trees, tree, trees->splits + trees->starts[tree].split, trees->n_cols, rows, NULL};
    d.ends = ends;
    if (trees->categorical) walk_rows(d, RECODED, scratch);
    else if (rows.has_missing) walk_rows(d, NUMBERS_OR_MISSING, scratch);
    else walk_rows(d, NUMBERS, scratch);
}

/* ---- One row through many trees ---- */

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

void hr_walk_trees(const hr_ensemble *trees, hr_span range, const float *row, bool wants_nodes,
                   hr_walk_end *ends) {
    walks w;
    w.n = range.last - range.first;
    for (int64_t i = 0; i < w.n; i++) {
        w.numbers[i] = (uint32_t)i;
        w.at[i] = trees->roots[range.first + i];
        ends[i] = hr_end_of(wants_nodes, 0, w.at[i]);
    }
    for (drop_finished(&w); w.n > 0; drop_finished(&w)) {
        for (int64_t i = 0; i < w.n; i++) {
            const int64_t tree = range.first + w.numbers[i];
            const hr_split *split = &trees->splits[trees->starts[tree].split + w.at[i]];
            const int32_t column = hr_split_column(*split);
            const uint32_t side = trees->categorical && trees->categorical[column]
                                      ? category_side(trees, tree, split, row[column])
                                      : number_side(split, row[column], NUMBERS_OR_MISSING);
            ends[w.numbers[i]] =
                hr_end_of(wants_nodes, hr_child_node(w.at[i], (int)side), split->child[side]);
            w.at[i] = split->child[side];
        }
    }
}
