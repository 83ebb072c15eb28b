/* Making a walker: the tables of the splits on categories. */
#include "backend/cpu/one_row/walker.h"

#include <string.h>

#include "backend/cpu/arena.h"
#include "core/memory.h"
#include "tree/ensemble.h"

/* Tables for more would outgrow the model, or the 32 bits of their starts. */
enum { MOST_CODES = 1024, MOST_SPLITS = 1 << 26 };

/* A count and then the members; or NULL for a split on numbers. */
static const int32_t *set_of(const hr_ensemble *trees, const hr_tree *tree, int64_t split) {
    const hr_split s = tree->splits[split];
    return trees->categorical[hr_split_column(s)] ? tree->sets + s.set : NULL;
}

static void find_others(const hr_ensemble *trees, int32_t *others) {
    const int32_t most = trees->starts[trees->n_trees].split < MOST_SPLITS ? MOST_CODES : 0;
    for (int64_t t = 0; t < trees->n_trees; t++) {
        const hr_tree tree = hr_ensemble_tree(trees, t);
        for (int64_t s = 0; s < tree.n_splits; s++) {
            const int32_t *set = set_of(trees, &tree, s);
            int32_t *other = &others[hr_split_column(tree.splits[s])];
            if (!set || *other == HR_NO_TABLE) continue;
            const int32_t last = set[0] > 0 ? set[set[0]] : 0;
            *other = last < most ? (int32_t)hr_max(*other, last + 1) : HR_NO_TABLE;
        }
    }
}

/* Counts the words of all tables, and fills them in if `walker` is given. */
static int64_t tabulate(const hr_ensemble *trees, const int32_t *others, hr_tree_walker *walker) {
    int64_t n_words = 1; /* The first is read for every other split. */
    for (int64_t t = 0; t < trees->n_trees; t++) {
        const hr_tree tree = hr_ensemble_tree(trees, t);
        for (int64_t s = 0; s < tree.n_splits; s++) {
            const int32_t *set = set_of(trees, &tree, s);
            const int32_t other = others[hr_split_column(tree.splits[s])];
            if (!set || other == HR_NO_TABLE) continue;
            const int64_t start = n_words;
            n_words += other / HR_TABLE_BITS + 1;
            if (!walker) continue;
            uint32_t *table = walker->tables + start;
            walker->table_starts[trees->starts[t].split + s] = (uint32_t)start;
            memset(table, -hr_split_missing_side(tree.splits[s]),
                   (n_words - start) * sizeof *table);
            for (int32_t i = 1; i <= set[0]; i++)
                table[set[i] / HR_TABLE_BITS] ^= 1U << (uint32_t)set[i] % HR_TABLE_BITS;
        }
    }
    return n_words;
}

/* The walker's own place comes first. */
static int64_t carve(hr_tree_walker *w, int64_t n_words, void *memory) {
    const hr_ensemble *trees = w->trees;
    hr_arena arena = {memory, 0};
    hr_carve(&arena, 1, sizeof *w);
    HR_CARVE(&arena, w->numbers, 2 * trees->n_cols);
    if (!trees->categorical) return arena.n_bytes;
    HR_CARVE(&arena, w->cells, 2 * trees->n_cols);
    HR_CARVE(&arena, w->codes, trees->n_cols);
    HR_CARVE(&arena, w->others, trees->n_cols);
    HR_CARVE(&arena, w->table_starts, trees->starts[trees->n_trees].split);
    HR_CARVE(&arena, w->tables, n_words);
    return arena.n_bytes;
}

hr_status hr_cpu_tree_walker_new(hr_context *ctx, const hr_ensemble *trees, void **walker) {
    hr_status status = HR_OK;
    int32_t *others = NULL;
    char *memory = NULL;
    int64_t n_words = 0;
    hr_tree_walker w = {.trees = trees};
    if (trees->categorical) {
        HR_TRY(HR_ALLOC_ZERO(ctx, &others, trees->n_cols));
        find_others(trees, others);
        n_words = tabulate(trees, others, NULL);
    }
    HR_TRY(HR_ALLOC_ZERO(ctx, &memory, carve(&w, n_words, NULL)));
    carve(&w, n_words, memory);
    if (others) {
        for (int64_t c = 0; c < trees->n_cols; c++)
            w.searches |= (w.others[c] = others[c]) == HR_NO_TABLE;
        tabulate(trees, others, &w);
    }
    *walker = memcpy(memory, &w, sizeof w);
done:
    hr_free(ctx, others);
    return status;
}
