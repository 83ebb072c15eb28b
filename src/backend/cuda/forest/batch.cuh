/* A batch of trees while it grows, and the steps that grow it.
 *
 * Each tree has a sample for each of its rows, and a node is a range of samples. A split moves its
 * node's samples to the same range of the other array, so nodes can be grown in any order, by any
 * team, without allocating anything. */
#pragma once

#include "backend/cuda/forest/ranks.cuh"
#include "forest/backend.h"

/* A leaf merges its samples, and puts the result at the start of its range in the first array:
 * one sample for each class that it has or, without classes, one with the sum of weight * answer.
 */
struct alignas(16) hr_sample {
    union {
        int32_t row;
        int32_t n_merged; /* In a leaf's first sample. */
    };
    int32_t weight;
    int64_t answer; /* A label or a target. */
};

/* What became of a node. */
struct hr_edge {
    int32_t link; /* The number of its draft or, for a leaf, ~(the position of its samples). */
    int32_t weight;
};

/* A split, before the splits are put in order. Draft t only holds the root of tree t. */
struct hr_draft {
    float threshold, gain;
    uint32_t test;
    hr_edge children[2];
};

/* A node that is yet to be grown. */
struct hr_node {
    uint64_t key;
    int32_t tree, depth;
    int32_t first, n_rows;
    int32_t parent, side; /* The draft, and the child of it, that is to hold its edge. */
};

struct hr_batch_tree {
    int64_t number;
    int32_t first, n_rows, weight; /* Of the root. */
    int32_t n_gathered, min_leaf_weight;
    int32_t n_splits, n_values;
    hr_link root;
    int64_t first_byte; /* Where it is stored. */
};

/* The plan, with its arrays in device memory. */
struct hr_device_plan : hr_forest_plan {
    int64_t n_rows;
    int64_t n_weighted_rows; /* The most that a tree can have. */
    const hr_ranked_column *columns;
    hr_column_grid grid;
};

struct hr_batch {
    hr_device_plan plan;
    int64_t n_trees, n_samples; /* At most HR_FOREST_MAX_ROWS samples, so positions are 32-bit. */
    hr_batch_tree *trees;
    hr_sample *samples[2]; /* A node's are in the array of its depth's parity. */
    hr_draft *drafts;

    __device__ const hr_sample *samples_of(const hr_node &node) const {
        return samples[node.depth % 2] + node.first;
    }

    /* The positions where splits part their samples are at least a leaf apart. */
    __host__ __device__ int64_t draft_at(int64_t position) const {
        return n_trees + (uint32_t)position / (uint32_t)plan.min_leaf_rows;
    }
};

/* In these steps `trees` is the host's copy of the batch's. */

/* Draws the rows of the trees, whose numbers are set. Allocates `trees` and the first samples. */
hr_status hr_batch_draw(hr_job *job, hr_batch *batch, hr_batch_tree *trees);
int64_t hr_draw_bytes_per_tree(const hr_device_plan &plan);

struct hr_parcel;

/* Grows them, unless the queue stops wanting all of them, and may deliver an earlier parcel
 * meanwhile. It allocates the drafts, and frees again what else it needs: so much for each tree,
 * and up to `spare_bytes` if that is enough. */
hr_status hr_batch_grow(hr_job *job, hr_batch *batch, const hr_batch_tree *trees,
                        hr_parcel *earlier, int64_t spare_bytes, bool *finished);
int64_t hr_grow_bytes_per_tree(const hr_device_plan &plan);
