/* A tree in the order in which it is grown, which is put in breadth-first order when it is done. */
#pragma once

#include "forest/backend.h"

typedef struct hr_draft_node {
    float cover;
    hr_link link; /* A split's left child, which the right one follows, or a leaf's link. */
    union {
        struct {
            int32_t threshold_or_set;
            uint32_t test;
            float gain;
        };
        int32_t n_values;
    };
} hr_draft_node;

typedef struct hr_draft_value {
    double value;
    int32_t label;
} hr_draft_value;

/* Its arrays grow as needed, and serve for one tree after another. */
typedef struct hr_draft {
    hr_draft_node *nodes;
    hr_draft_value *values;
    int32_t *sets;
    int64_t n_nodes, n_values, n_set_words;
    int64_t most_nodes, most_values, most_set_words;
} hr_draft;

/* Leaves just the root, as node 0. */
hr_status hr_draft_start(hr_context *ctx, hr_draft *draft);
void hr_draft_free(hr_context *ctx, hr_draft *draft);

/* Make room for so many more values, or for a set of so many categories. */
hr_status hr_draft_reserve_values(hr_context *ctx, hr_draft *draft, int64_t n_values);
hr_status hr_draft_reserve_set(hr_context *ctx, hr_draft *draft, int64_t n_categories);

static inline void hr_draft_add_value(hr_draft *draft, double value, int32_t label) {
    draft->values[draft->n_values++] = (hr_draft_value){value, label};
}

/* Makes a node a leaf with the values from `first` on. */
void hr_draft_leaf(hr_draft *draft, int64_t node, int64_t n_classes, int64_t first);

/* Makes a node a split, whose children become the last two nodes. */
hr_status hr_draft_split(hr_context *ctx, hr_draft *draft, int64_t node, hr_split split,
                         float gain);

/* Gives the tree to the queue. `order` is scratch, with room for a number for each node. */
hr_status hr_draft_deliver(const hr_draft *draft, const hr_forest_plan *plan, hr_tree_queue *queue,
                           int64_t number, int32_t *order);
