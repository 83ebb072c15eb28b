/* What a back end needs to know for the whole of a fit. Valid as C17 and as CUDA.
 *
 * A lane is one score of one member, and gets a tree in each round: lane = member * K + score.
 * Scores and targets are floats in working units, in which a regression's base score is 0 and its
 * errors start at about 1. */
#pragma once

#include "boost/loss_kind.h"
#include "data/matrix.h"

enum {
    HR_MAX_BINS = 256,
    HR_NO_BIN = HR_MAX_BINS,
    HR_MAX_DEPTH = 32,
    HR_BOOST_FOLDS = 5,
    HR_NO_MEMBER = 255
};

/* A column as trees see it. Bin 0 is for missing values. A number is in bin 1 + the count of edges
 * below it. A category is in bin 1 + its place among the edges or, if it is not one of them, in
 * bin 0; a column of many categories is several features. */
typedef struct hr_feature {
    int32_t column;
    int32_t first_cell; /* Of its bins in a histogram, and of its rising edges in the plan's. */
    int16_t n_bins;
    int16_t common;   /* A bin whose sums are best had by subtraction, or HR_NO_BIN. */
    int8_t direction; /* Of a monotone constraint. */
    bool is_categorical;
} hr_feature;

/* A column of the target. */
typedef struct hr_output {
    int32_t first_score, n_classes;
    float delta; /* Of the Huber loss. */
} hr_output;

typedef struct hr_boost_plan {
    /* The rows are those of the training data, and then those of eval_set if there is one. */
    const hr_matrix *matrices[2];
    int64_t n_rows, n_training_rows;
    int64_t first_row;   /* The number of row 0 in the whole training set, */
    int64_t n_all_rows;  /* and the rows of that, over all ranks. */
    int32_t shared_wave; /* With several ranks, the most nodes in a wave; else 0. */

    int32_t n_features, n_cells;
    const hr_feature *features; /* Their columns never fall. */
    const float *edges;

    /* With interaction constraints, each feature has a bit for each group that it is in. */
    int32_t n_group_words;
    const uint64_t *groups;

    int32_t n_members, n_scores, n_outputs;
    const hr_output *outputs;
    const float *targets;   /* outputs x rows. A class is its index within its output. */
    const float *weights;   /* Their mean is about 1. NULL if all are. */
    const uint8_t *holders; /* The member that holds each row out, or HR_NO_MEMBER. */
    const uint8_t *folds;   /* For the check of a split. */
    const float *bases;     /* The first score of each lane's rows, unless there are `scores`, */
    const float *scores;    /* which are lanes x rows. */

    hr_loss_kind loss;
    float quantile, power;
    float step;
    bool is_monotone;
    int32_t max_leaves;
} hr_boost_plan;

HR_HD int32_t hr_count_lanes(const hr_boost_plan *plan) { return plan->n_members * plan->n_scores; }

HR_HD int64_t hr_count_most_nodes(const hr_boost_plan *plan) {
    return hr_count_lanes(plan) * (2 * (int64_t)plan->max_leaves - 1);
}

/* The cells of some features. */
static inline hr_span hr_cells_of(const hr_boost_plan *plan, hr_span features) {
    const hr_span cells = {
        features.first < plan->n_features ? plan->features[features.first].first_cell
                                          : plan->n_cells,
        features.last < plan->n_features ? plan->features[features.last].first_cell
                                         : plan->n_cells};
    return cells;
}

/* The output that a score belongs to. */
HR_HD int32_t hr_output_of(const hr_boost_plan *plan, int32_t score) {
    int32_t output = 0;
    for (int32_t n = plan->n_outputs - 1; n > 0; n /= 2)
        output += plan->outputs[output + n / 2 + 1].first_score <= score ? n - n / 2 : 0;
    return output;
}

HR_HD int hr_bin_of(hr_feature feature, const float *all_edges, float x) {
    const float *edges = all_edges + feature.first_cell;
    const int n_edges = feature.n_bins - (feature.is_categorical ? 1 : 2);
    int n_below = 0;
    for (int n = n_edges; n > 0; n /= 2) n_below += edges[n_below + n / 2] < x ? n - n / 2 : 0;
    if (feature.is_categorical) return n_below < n_edges && edges[n_below] == x ? n_below + 1 : 0;
    return x != x ? 0 : n_below + 1;
}

/* The first of the features whose column is not before this one. */
static inline int32_t hr_feature_from(const hr_boost_plan *plan, int64_t column) {
    int32_t n_before = 0;
    for (int32_t n = plan->n_features; n > 0; n /= 2)
        n_before += plan->features[n_before + n / 2].column < column ? n - n / 2 : 0;
    return n_before;
}
