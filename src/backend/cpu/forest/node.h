/* The terms in which a thread grows a tree: a node, its rows, and a cut through them. */
#pragma once

#include "forest/backend.h"

/* How many rows, in the upper half, and their weight, so that one addition counts both. */
typedef uint64_t hr_mass;

static inline hr_mass hr_row_mass(int32_t weight) { return UINT64_C(1) << 32U | (uint32_t)weight; }
static inline int64_t hr_mass_rows(hr_mass mass) { return (int64_t)(mass >> 32U); }
static inline int64_t hr_mass_weight(hr_mass mass) { return (uint32_t)mass; }

/* What a tally carries beside its mass. Rows can be merged unless they are tallied by row. */
typedef enum hr_tally_kind { HR_BY_CLASS, HR_BY_SUM, HR_BY_ROW } hr_tally_kind;

static inline hr_tally_kind hr_tally_kind_of(const hr_forest_plan *plan) {
    if (plan->n_outputs > 1 || plan->criterion == HR_ABSOLUTE_ERROR) return HR_BY_ROW;
    return plan->n_classes > 0 ? HR_BY_CLASS : HR_BY_SUM;
}

/* What one row, or several that no cut can part, add to a side. */
typedef struct __attribute__((aligned(16))) hr_tally {
    hr_mass mass;
    union {
        struct {
            int32_t slot; /* The place of `label` among the classes that the node has. */
            int32_t label;
        };
        int64_t sum; /* Of weight times target. */
        int64_t row;
    };
} hr_tally;

enum { HR_MOST_FLAG_WORDS = 4 };

/* The dense columns that are known to be constant in a node: see dense.h and row_copies.h. */
typedef struct hr_constants {
    int64_t n_listed;
    uint64_t flags[HR_MOST_FLAG_WORDS];
} hr_constants;

typedef struct hr_node {
    int64_t number; /* In the draft. */
    int64_t depth;
    uint64_t key;
    double lower, upper; /* Bounds on its level. */

    int32_t *rows; /* They rise. */
    hr_tally *tallies;
    hr_mass mass;
    int64_t n_slots;    /* By class; until the node is opened, its parent's. */
    hr_constants known; /* From its parent. */
    int64_t sum;        /* As in hr_side, once it is opened, unless it is tallied by row. */
} hr_node;

/* A cut between two ranks of a column, as hr_read_column() gives them. */
typedef struct hr_cut {
    double score;
    int64_t column;
    uint32_t low, high;
    bool missing_right;
    hr_mass left;
    double middle; /* Between the levels of the sides, in a column with a direction. */
} hr_cut;
