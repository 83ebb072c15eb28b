/* Restating trees as the steps of tree/shap_walk.h, as many at a time as there is room for. */
#pragma once

#include "data/learner.h"
#include "tree/shap_walk.h"

typedef struct hr_shap_planner {
    hr_shap_plan plan;
    const hr_ensemble *trees;
    hr_players players;
    int64_t most_steps, most_passes;

    struct hr_shap_subtree *subtrees; /* For each split of one tree. */
    struct hr_shap_visit *path;       /* By frame. */
    uint32_t *latest;                 /* For each player, its last frame on the path, or 0. */
} hr_shap_planner;

/* Starts with an empty plan. The caller clears the planner, also on failure. */
hr_status hr_shap_planner_open(hr_context *ctx, const hr_ensemble *trees, hr_players players,
                               int64_t n_outputs, hr_shap_planner *planner);
void hr_shap_planner_clear(hr_context *ctx, hr_shap_planner *planner);

/* An empty plan has room for any tree. */
bool hr_shap_plan_has_room(const hr_shap_planner *planner, int64_t tree);
void hr_shap_plan_empty(hr_shap_planner *planner);

/* One of a row's hr_ensemble_width() sums, as an output of the plan. */
typedef struct hr_shap_output {
    int64_t number, sum;
    int exponent; /* Its values are counted in units of 2^exponent. */
} hr_shap_output;

/* Adds what a tree gives to an output, and returns its mean over the covers, in those units. */
double hr_shap_plan_add(hr_shap_planner *planner, int64_t tree, hr_shap_output output);
