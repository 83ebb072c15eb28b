/* Pruning: choose the splits that stay, then copy them out in breadth-first order. */
#include "tree/prune.h"

#include <string.h>

#include "core/memory.h"

typedef struct pruner {
    hr_ensemble from; /* The tree, as an ensemble of one. */
    const hr_tree *tree;
    hr_tree to;

    bool *stays;         /* For each split. It counts only if all above it stay too. */
    double *benefits;    /* For each split. */
    hr_link *pending;    /* A heap, and later a stack, of splits. */
    double *mean, *leaf; /* hr_ensemble_width() each. */
} pruner;

static bool comes_first(const hr_tree *tree, hr_link a, hr_link b) {
    return tree->gains[a] > tree->gains[b] || (tree->gains[a] == tree->gains[b] && a < b);
}

static void heap_push(const hr_tree *tree, hr_link *heap, int64_t n, hr_link split) {
    for (; n > 0 && comes_first(tree, split, heap[(n - 1) / 2]); n = (n - 1) / 2)
        heap[n] = heap[(n - 1) / 2];
    heap[n] = split;
}

/* Removes the top of a heap, which then has `n` splits. */
static void heap_pop(const hr_tree *tree, hr_link *heap, int64_t n) {
    int64_t hole = 0;
    for (int64_t child = 1; child < n; hole = child, child = 2 * child + 1) {
        child += child + 1 < n && comes_first(tree, heap[child + 1], heap[child]);
        heap[hole] = heap[child];
    }
    heap_push(tree, heap, hole, heap[n]);
}

static void keep_best_first(pruner *p, int64_t max_leaves) {
    const hr_tree *tree = p->tree;
    memset(p->stays, max_leaves > tree->n_splits, tree->n_splits);
    if (max_leaves > tree->n_splits) return;
    p->pending[0] = tree->root;
    for (int64_t n_open = 1, n_leaves = 1; n_leaves < max_leaves; n_leaves++) {
        const hr_link best = p->pending[0];
        p->stays[best] = true;
        heap_pop(tree, p->pending, --n_open);
        for (int side = 0; side < 2; side++)
            if (tree->splits[best].child[side] >= 0)
                heap_push(tree, p->pending, n_open++, tree->splits[best].child[side]);
    }
}

/* Children come after their parents, so one backward pass sees every subtree's best. */
static void keep_what_pays(pruner *p, double split_cost) {
    for (int64_t s = p->tree->n_splits - 1; s >= 0; s--) {
        if (!p->stays[s]) continue;
        p->benefits[s] = p->tree->gains[s] - split_cost;
        for (int side = 0; side < 2; side++) {
            const hr_link child = p->tree->splits[s].child[side];
            if (child >= 0 && p->stays[child]) p->benefits[s] += p->benefits[child];
        }
        p->stays[s] = p->benefits[s] > 0.0;
    }
}

/* A running mean, since that is exact where all the leaves agree. */
static void average_in(pruner *p, hr_link leaf, double cover, double *total) {
    const int64_t width = hr_ensemble_width(&p->from);
    memset(p->leaf, 0, width * sizeof *p->leaf);
    hr_leaf_add(&p->from, 0, leaf, p->leaf, 1);
    *total += cover;
    const double share = cover / *total;
    for (int64_t i = 0; i < width; i++) p->mean[i] += (p->leaf[i] - p->mean[i]) * share;
}

static void average_leaves(pruner *p, hr_link top) {
    double total = 0.0;
    memset(p->mean, 0, hr_ensemble_width(&p->from) * sizeof *p->mean);
    if (top < 0) average_in(p, top, 1.0, &total);
    p->pending[0] = top;
    for (int64_t n = top >= 0; n > 0;) {
        const hr_link s = p->pending[--n];
        for (int side = 0; side < 2; side++) {
            const hr_link child = p->tree->splits[s].child[side];
            if (child >= 0) p->pending[n++] = child;
            else average_in(p, child, p->tree->covers[hr_child_node(s, side)], &total);
        }
    }
}

static hr_link add_leaf(pruner *p, hr_link top) {
    hr_tree *to = &p->to;
    const int64_t n_classes = p->from.n_classes;
    const int64_t first = to->n_values;
    average_leaves(p, top);
    for (int64_t i = 0; i < hr_ensemble_width(&p->from); i++) {
        if (n_classes > 0 && p->mean[i] == 0.0) continue;
        if (n_classes > 0) to->classes[to->n_values] = (int32_t)i;
        to->values[to->n_values++] = p->mean[i];
    }
    if (n_classes > 0 && to->n_values == first + 1)
        return hr_class_link(to->classes[--to->n_values]);
    if (n_classes > 0) to->classes[to->n_values - 1] = ~to->classes[to->n_values - 1];
    return hr_values_link(n_classes, first);
}

/* Adds the node of an old link. A new split keeps its old links until its own turn comes. */
static hr_link add_node(pruner *p, hr_link old) {
    if (old < 0 || !p->stays[old]) return add_leaf(p, old);
    hr_tree *to = &p->to;
    const int64_t s = to->n_splits++;
    hr_split split = p->tree->splits[old];
    if (p->from.categorical && p->from.categorical[hr_split_column(split)]) {
        const int32_t *set = p->tree->sets + split.set;
        split.set = (int32_t)to->n_set_words;
        to->n_set_words += 1 + set[0];
        memcpy(to->sets + split.set, set, (1 + (size_t)set[0]) * sizeof *set);
    }
    to->splits[s] = split;
    to->gains[s] = p->tree->gains[old];
    for (int side = 0; side < 2; side++)
        to->covers[hr_child_node(s, side)] = p->tree->covers[hr_child_node(old, side)];
    return (hr_link)s;
}

static void copy_out(pruner *p) {
    hr_tree *to = &p->to;
    to->n_splits = to->n_values = to->n_set_words = 0;
    to->covers[0] = p->tree->covers[0];
    to->root = add_node(p, p->tree->root);
    for (int64_t s = 0; s < to->n_splits; s++)
        for (int side = 0; side < 2; side++)
            to->splits[s].child[side] = add_node(p, to->splits[s].child[side]);
}

hr_status hr_tree_prune(hr_context *ctx, const hr_ensemble *shape, hr_pruning pruning,
                        hr_grove *grove, hr_tree *tree) {
    const hr_tree_start start = {0};
    pruner p = {.from = *shape, .tree = tree, .to = *tree};
    p.from.starts = &start;
    p.from.values = tree->values;
    p.from.classes = tree->classes;
    p.to.n_values += tree->n_splits + 1; /* A leaf of one class may come to need a value. */

    hr_status status = HR_OK;
    HR_CHECK(hr_tree_alloc(ctx, grove->has_classes, &p.to));
    HR_TRY(HR_ALLOC(ctx, &p.stays, tree->n_splits));
    HR_TRY(HR_ALLOC(ctx, &p.benefits, tree->n_splits));
    HR_TRY(HR_ALLOC(ctx, &p.pending, tree->n_splits + 1));
    HR_TRY(HR_ALLOC(ctx, &p.mean, 2 * hr_ensemble_width(shape)));
    p.leaf = p.mean + hr_ensemble_width(shape);

    keep_best_first(&p, pruning.max_leaves);
    if (pruning.split_cost > 0.0) keep_what_pays(&p, pruning.split_cost);
    copy_out(&p);
    hr_tree pruned = p.to;
    HR_TRY(hr_grove_place(ctx, grove, &pruned));
    hr_tree_copy(&p.to, &pruned);
    *tree = pruned;
done:
    hr_free(ctx, p.mean);
    hr_free(ctx, p.pending);
    hr_free(ctx, p.benefits);
    hr_free(ctx, p.stays);
    hr_tree_free(ctx, &p.to);
    return status;
}
