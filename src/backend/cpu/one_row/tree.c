/* One row's way down every tree of an ensemble. As in tree/walk.c, a block of walks goes down level
 * by level without branches, so that their loads overlap. */
#include <math.h>
#include <string.h>

#include "backend/cpu/float_mode.h"
#include "backend/cpu/one_row/walker.h"
#include "backend/cpu/specialise.h"

enum { BLOCK = 256, WORD_BITS = 64 };

typedef enum method { NUMBERS, TABLES, TABLES_OR_SEARCH } method;

static void spread_row(const hr_tree_walker *w, const double *row) {
    const hr_ensemble *trees = w->trees;
    for (int64_t c = 0; c < trees->n_cols; c++) {
        const float x = (float)row[c];
        w->numbers[2 * c] = isnan(x) ? -INFINITY : x;
        w->numbers[2 * c + 1] = isnan(x) ? INFINITY : x;
    }
    for (int64_t c = 0; trees->categorical && c < trees->n_cols; c++) {
        if (!trees->categorical[c]) continue;
        w->numbers[2 * c] = w->numbers[2 * c + 1] = -INFINITY;
        w->codes[c] = (float)row[c];
        if (w->others[c] == HR_NO_TABLE) continue;
        const uint32_t code = row[c] < w->others[c] ? (uint32_t)row[c] : (uint32_t)w->others[c];
        w->cells[2 * c] = w->cells[2 * c + 1] =
            (hr_walker_cell){code / HR_TABLE_BITS, 1U << code % HR_TABLE_BITS};
    }
}

HR_SPECIALISED int side_of(const hr_tree_walker *w, const hr_split *split, int64_t at, int64_t tree,
                           method how) {
    const int above = w->numbers[split->test] > split->threshold;
    if (how == NUMBERS) return above;
    const int32_t column = hr_split_column(*split);
    if (how == TABLES_OR_SEARCH && w->others[column] == HR_NO_TABLE)
        return hr_category_side(*split, w->trees->sets + w->trees->starts[tree].set_word,
                                w->codes[column]);
    const hr_walker_cell *cell = &w->cells[split->test];
    return above | ((w->tables[w->table_starts[at] + cell->word] & cell->bit) != 0);
}

/* Takes `links` from the roots of up to BLOCK trees to their leaves. The walks that go on are bits:
 * in a list, each place would have to wait for the step before. */
HR_SPECIALISED void descend(hr_tree_walker w, hr_span block, method how, hr_link *links) {
    const hr_split *splits = w.trees->splits;
    const hr_tree_start *starts = w.trees->starts + block.first;
    const int64_t n = block.last - block.first;
    uint64_t going[BLOCK / WORD_BITS];
    memcpy(links, w.trees->roots + block.first, n * sizeof *links);
    for (int64_t first = 0; first < n; first += WORD_BITS) {
        uint64_t bits = 0;
        for (int64_t i = hr_min(n, first + WORD_BITS) - 1; i >= first; i--)
            bits = 2 * bits + (links[i] >= 0);
        going[first / WORD_BITS] = bits;
    }
    for (uint64_t any = 1; any;) {
        any = 0;
        for (int64_t first = 0; first < n; first += WORD_BITS) {
            uint64_t next = 0;
            for (uint64_t left = going[first / WORD_BITS]; left; left &= left - 1) {
                const int64_t i = first + __builtin_ctzll(left);
                const int64_t at = starts[i].split + links[i];
                links[i] = splits[at].child[side_of(&w, &splits[at], at, block.first + i, how)];
                next |= left & -left & -(uint64_t)(links[i] >= 0);
            }
            any |= going[first / WORD_BITS] = next;
        }
    }
}

/* Each sum takes its trees in order, in a register. */
static void add_turns(const hr_ensemble *trees, hr_span block, const hr_link *leaves,
                      double *sums) {
    const int64_t n = trees->n_outputs;
    for (int64_t first = block.first; first < hr_min(block.last, block.first + n); first++) {
        double sum = sums[first % n];
        for (int64_t tree = first; tree < block.last; tree += n)
            sum += trees->values[trees->starts[tree].value + ~leaves[tree - block.first]];
        sums[first % n] = sum;
    }
}

void hr_cpu_tree_row(const hr_tree_walker *walker, const double *row, double *means) {
    const unsigned callers_mode = hr_swap_float_mode(HR_EXACT_MODE);
    const hr_ensemble *trees = walker->trees;
    const int64_t width = hr_ensemble_width(trees);
    spread_row(walker, row);
    memset(means, 0, width * sizeof *means);
    for (int64_t first = 0; first < trees->n_trees; first += BLOCK) {
        const hr_span block = {first, hr_min(trees->n_trees, first + BLOCK)};
        hr_link leaves[BLOCK];
        if (!trees->categorical) descend(*walker, block, NUMBERS, leaves);
        else if (!walker->searches) descend(*walker, block, TABLES, leaves);
        else descend(*walker, block, TABLES_OR_SEARCH, leaves);
        if (trees->take_turns) add_turns(trees, block, leaves, means);
        for (int64_t tree = first; !trees->take_turns && tree < block.last; tree++)
            hr_leaf_add(trees, tree, leaves[tree - first], means, 1);
    }
    for (int64_t i = 0; i < width; i++) means[i] /= trees->divisor;
    hr_swap_float_mode(callers_mode);
}
