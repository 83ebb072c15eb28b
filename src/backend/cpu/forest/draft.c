/* Building a draft, and copying it out as tree/tree.h lays a tree out. */
#include "backend/cpu/forest/draft.h"

#include <string.h>

#include "core/context.h"
#include "core/memory.h"

/* Makes `*array` hold at least `count` elements, which links and sets must be able to number. */
static hr_status reserve(hr_context *ctx, void *array, int64_t size, int64_t count, int64_t *most) {
    enum { LEAST = 64, MOST = 1 << 30 };
    if (count <= *most) return HR_OK;
    if (count > MOST)
        return hr_fail(ctx, HR_ERR_DATA,
                       "a tree needs more than %d leaf values or categories: limit its size with "
                       "max_depth or min_samples_leaf",
                       MOST);
    const int64_t room = hr_min(MOST, count + count / 2 + LEAST);
    HR_CHECK(hr_resize(ctx, room, size, array));
    *most = room;
    return HR_OK;
}

static hr_status add_nodes(hr_context *ctx, hr_draft *draft, int64_t n) {
    draft->n_nodes += n;
    return reserve(ctx, &draft->nodes, sizeof *draft->nodes, draft->n_nodes, &draft->most_nodes);
}

hr_status hr_draft_start(hr_context *ctx, hr_draft *draft) {
    draft->n_nodes = draft->n_values = draft->n_set_words = 0;
    return add_nodes(ctx, draft, 1);
}

void hr_draft_free(hr_context *ctx, hr_draft *draft) {
    hr_free(ctx, draft->nodes);
    hr_free(ctx, draft->values);
    hr_free(ctx, draft->sets);
}

hr_status hr_draft_reserve_values(hr_context *ctx, hr_draft *draft, int64_t n_values) {
    return reserve(ctx, &draft->values, sizeof *draft->values, draft->n_values + n_values,
                   &draft->most_values);
}

hr_status hr_draft_reserve_set(hr_context *ctx, hr_draft *draft, int64_t n_categories) {
    return reserve(ctx, &draft->sets, sizeof *draft->sets, draft->n_set_words + 1 + n_categories,
                   &draft->most_set_words);
}

void hr_draft_leaf(hr_draft *draft, int64_t node, int64_t n_classes, int64_t first) {
    hr_draft_node *leaf = &draft->nodes[node];
    const bool one_class = n_classes > 0 && draft->n_values == first + 1;
    leaf->link = one_class ? hr_class_link(draft->values[--draft->n_values].label)
                           : hr_values_link(n_classes, first);
    leaf->n_values = (int32_t)(draft->n_values - first);
}

hr_status hr_draft_split(hr_context *ctx, hr_draft *draft, int64_t node, hr_split split,
                         float gain) {
    hr_draft_node *parent = &draft->nodes[node];
    parent->link = (hr_link)draft->n_nodes;
    parent->threshold_or_set = split.set;
    parent->test = split.test;
    parent->gain = gain;
    return add_nodes(ctx, draft, 2);
}

/* The counts of `tree` say how much of it has been written. */
static hr_link copy_leaf(const hr_draft *draft, const hr_draft_node *leaf, int64_t n_classes,
                         hr_tree *tree) {
    if (leaf->n_values == 0) return leaf->link;
    const hr_draft_value *values = draft->values + (~leaf->link - n_classes);
    const int64_t first = tree->n_values;
    for (int64_t i = 0; i < leaf->n_values; i++) {
        tree->values[first + i] = values[i].value;
        if (n_classes > 0)
            tree->classes[first + i] = i + 1 < leaf->n_values ? values[i].label : ~values[i].label;
    }
    tree->n_values += leaf->n_values;
    return hr_values_link(n_classes, first);
}

static hr_link copy_split(const hr_draft *draft, const hr_draft_node *node,
                          const uint8_t *categorical, hr_tree *tree) {
    hr_split split = {.set = node->threshold_or_set, .test = node->test};
    if (categorical && categorical[hr_split_column(split)]) {
        const int32_t *set = draft->sets + split.set;
        split.set = (int32_t)tree->n_set_words;
        memcpy(tree->sets + split.set, set, (1 + set[0]) * sizeof *set);
        tree->n_set_words += 1 + set[0];
    }
    tree->splits[tree->n_splits] = split;
    tree->gains[tree->n_splits] = node->gain;
    return (hr_link)tree->n_splits++;
}

static hr_link copy_node(const hr_draft *draft, const hr_forest_plan *plan, int64_t at,
                         int32_t *order, hr_tree *tree) {
    const hr_draft_node *node = &draft->nodes[order[at]];
    tree->covers[at] = node->cover;
    if (node->link < 0) return copy_leaf(draft, node, plan->n_classes, tree);
    for (int side = 0; side < 2; side++)
        order[hr_child_node(tree->n_splits, side)] = node->link + side;
    return copy_split(draft, node, plan->categorical, tree);
}

hr_status hr_draft_deliver(const hr_draft *draft, const hr_forest_plan *plan, hr_tree_queue *queue,
                           int64_t number, int32_t *order) {
    hr_tree tree = {.n_splits = draft->n_nodes / 2,
                    .n_values = draft->n_values,
                    .n_set_words = draft->n_set_words,
                    .root = draft->n_nodes > 1 ? 0 : draft->nodes[0].link};
    HR_CHECK(queue->reserve(queue, number, &tree));
    if (!tree.covers) return HR_OK;
    tree.n_splits = tree.n_values = tree.n_set_words = 0;
    order[0] = 0;
    copy_node(draft, plan, 0, order, &tree);
    for (int64_t at = 1; at < draft->n_nodes; at++) {
        const hr_link link = copy_node(draft, plan, at, order, &tree);
        tree.splits[(at - 1) / 2].child[(at - 1) % 2] = link;
    }
    queue->finish(queue, number);
    return HR_OK;
}
