/* A grove: host memory for trees that are made one by one, by any thread, and freed together. */
#pragma once

#include <pthread.h>

#include "tree/tree.h"

typedef struct hr_slab hr_slab;

typedef struct hr_grove {
    hr_tree *trees; /* By number; all zeros until their maker stores them. */
    int64_t n_trees;
    bool has_classes;

    pthread_mutex_t lock;
    hr_slab *slab;
    int64_t n_placed, n_placed_bytes;
} hr_grove;

/* The caller clears the grove, also on failure. */
hr_status hr_grove_new(hr_context *ctx, int64_t n_trees, bool has_classes, hr_grove *grove);
void hr_grove_clear(hr_context *ctx, hr_grove *grove);

/* Points the arrays of a tree, whose counts are set, at memory for them. */
hr_status hr_grove_place(hr_context *ctx, hr_grove *grove, hr_tree *tree);

/* The same with memory of the tree's own, for one that is not to last. Freeing zeroes the tree, and
 * accepts one that is all zeros. */
hr_status hr_tree_alloc(hr_context *ctx, bool has_classes, hr_tree *tree);
void hr_tree_free(hr_context *ctx, hr_tree *tree);

/* A tree's arrays are so many bytes in all, which start with its splits. */
int64_t hr_tree_bytes(const hr_tree *tree, bool has_classes);

static inline bool hr_grove_has(const hr_grove *grove, int64_t position) {
    return grove->trees[position].covers;
}

/* Copies the arrays of a tree to those of another with the same counts. */
void hr_tree_copy(const hr_tree *from, const hr_tree *to);
