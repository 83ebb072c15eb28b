/* Checking trees that come from a file. Since the layout is fixed, each link, leaf and set must be
 * the very next one of its kind, which rules out cycles, overlaps and strays at once. */
#include <math.h>

#include "core/context.h"
#include "tree/ensemble.h"

/* How much of a tree's arrays its nodes so far account for. */
typedef struct reading {
    const hr_ensemble *trees;
    hr_tree tree;
    int64_t n_splits, n_values, n_set_words;
} reading;

static bool read_shares(reading *r) {
    for (int64_t previous = -1; r->n_values < r->tree.n_values;) {
        const int32_t stored = r->tree.classes[r->n_values++];
        const int32_t number = stored < 0 ? ~stored : stored;
        if (number <= previous || number >= r->trees->n_classes) return false;
        if (stored < 0) return true;
        previous = number;
    }
    return false;
}

static bool read_link(reading *r, hr_link link) {
    const int64_t n_classes = r->trees->n_classes;
    if (link >= 0) return link == r->n_splits++;
    if (~link < n_classes) return true;
    if (~link - n_classes != r->n_values) return false;
    if (n_classes > 0) return read_shares(r);
    r->n_values += r->trees->take_turns ? 1 : r->trees->n_outputs;
    return true;
}

static bool read_set(reading *r, int32_t set) {
    if (set != r->n_set_words || set >= r->tree.n_set_words) return false;
    const int32_t *words = r->tree.sets + set;
    r->n_set_words += 1 + (int64_t)words[0];
    if (words[0] < 0 || r->n_set_words > r->tree.n_set_words) return false;
    for (int32_t i = 0; i < words[0]; i++)
        if (words[i + 1] <= (i > 0 ? words[i] : -1) || words[i + 1] >= 1 << FLT_MANT_DIG)
            return false;
    return true;
}

static bool read_split(reading *r, hr_split split) {
    const int32_t column = hr_split_column(split);
    if (column >= r->trees->n_cols) return false;
    const bool categorical = r->trees->categorical && r->trees->categorical[column];
    return (categorical ? read_set(r, split.set) : isfinite(split.threshold)) &&
           read_link(r, split.child[0]) && read_link(r, split.child[1]);
}

static bool is_well_formed(const hr_ensemble *trees, const hr_tree *tree) {
    reading r = {.trees = trees, .tree = *tree};
    if (!read_link(&r, tree->root)) return false;
    for (int64_t s = 0; s < tree->n_splits; s++)
        if (s >= r.n_splits || !read_split(&r, tree->splits[s])) return false;
    return r.n_splits == tree->n_splits && r.n_values == tree->n_values &&
           r.n_set_words == tree->n_set_words;
}

static bool all_within(const void *values, hr_dtype dtype, int64_t n, double least, double most) {
    bool within = true;
    for (int64_t i = 0; i < n; i++) {
        const double value = hr_real_at(values, dtype, i);
        within &= value >= least && value <= most;
    }
    return within;
}

hr_status hr_ensemble_check(hr_context *ctx, const hr_ensemble *trees) {
    const bool shares = trees->n_classes > 0;
    for (int64_t t = 0; t < trees->n_trees; t++) {
        const hr_tree tree = hr_ensemble_tree(trees, t);
        HR_CHECK(hr_poll(ctx));
        if (!is_well_formed(trees, &tree))
            return hr_arrays_refuse(ctx, "learner/splits",
                                    "does not make trees with the other arrays");
        if (!all_within(tree.gains, HR_F32, tree.n_splits, 0.0, FLT_MAX))
            return hr_arrays_refuse(ctx, "learner/gains", "is out of range");
        if (!all_within(tree.covers, HR_F32, 2 * tree.n_splits + 1, FLT_MIN, FLT_MAX))
            return hr_arrays_refuse(ctx, "learner/covers", "is out of range");
        if (!all_within(tree.values, HR_F64, tree.n_values, shares ? 0.0 : -DBL_MAX,
                        shares ? 1.0 : DBL_MAX))
            return hr_arrays_refuse(ctx, "learner/values", "is out of range");
    }
    return HR_OK;
}
