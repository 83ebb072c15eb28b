/* One thread's state for growing trees, which the files of this folder share. */
#pragma once

#include "backend/cpu/forest/dense.h"
#include "backend/cpu/forest/draft.h"
#include "backend/cpu/forest/node.h"
#include "backend/cpu/forest/outputs.h"
#include "backend/cpu/forest/sparse.h"
#include "backend/cpu/team.h"

/* What all threads read. */
typedef struct hr_ground {
    hr_context *ctx;
    const hr_forest_plan *plan;
    hr_tree_queue *queue;
    hr_tally_kind kind;
    hr_column_grid grid;
    int64_t most_rows; /* Of a tree. */

    hr_sparse_ranks sparse; /* This or the next two, by `plan->sparse`. */
    hr_dense_ranks dense;
    hr_row_copies copies;

    int64_t *entropy_terms; /* The first values of hr_entropy_term(). */
    int64_t n_entropy_terms;
} hr_ground;

/* A category that a node has. */
typedef struct hr_node_category {
    double mean;
    uint32_t rank;
    int32_t first, n_rows; /* Among the node's rows, sorted by rank. */
    int32_t place;
} hr_node_category;

typedef struct hr_grower {
    const hr_ground *ground;
    const hr_forest_plan *plan;
    hr_member *self;

    /* The tree. */
    int64_t number;
    int64_t root_weight, min_leaf_weight;
    int64_t n_unpolled; /* Ranks read since the last poll. */
    bool dropped;
    hr_draft draft;

    /* A node's rows lie in the copy of its depth's parity, and its children's beside them in the
     * other. */
    int32_t *rows[2];
    hr_tally *tallies[2];
    int32_t *weights; /* Of every row of the matrix. */

    /* The node. By class, these have a number for each slot. */
    int64_t *totals, *passed;
    int32_t *slots;
    hr_outputs outputs;
    hr_dense_reader dense;
    hr_sparse_reader sparse;

    /* The column. */
    hr_keys keys;
    void *cells;      /* A histogram; zero between uses. */
    hr_tally *merged; /* Those of its cells that were not empty. */
    int64_t n_cells;
    hr_node_category *categories;
} hr_grower;

/* Sizes or, in an arena with memory, sets up a grower that has its ground and nothing else. */
void hr_grower_carve(hr_grower *g, hr_arena *arena);

/* Grows a tree and delivers it, unless it is no longer wanted or the team stops. */
hr_status hr_grower_grow(hr_grower *g, int64_t number);

/* Counts work on so many rows, and returns whether the tree is to be dropped. */
static inline bool hr_grower_dropped(hr_grower *g, int64_t n_rows) {
    enum { ROWS_BETWEEN_POLLS = 1 << 17, ROWS_PER_CALL = 16 };
    g->n_unpolled += n_rows + ROWS_PER_CALL;
    if (g->n_unpolled >= ROWS_BETWEEN_POLLS) {
        const hr_tree_queue *queue = g->ground->queue;
        g->n_unpolled = 0;
        g->dropped = hr_team_stopped(g->self) || !queue->wanted(queue, g->number);
    }
    return g->dropped;
}
