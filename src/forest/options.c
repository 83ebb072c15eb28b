/* The options of a forest. */
#include <math.h>

#include "forest/forest.h"
#include "tree/options.h"

static const hr_option rows[HR_FOREST_N_OPTIONS] = {
    [HR_FOREST_TASK] = {.info = {.name = "task",
                                 .type = HR_OPT_WORD,
                                 .words = "auto|classify|regress",
                                 .default_text = "auto",
                                 .help = "What to learn. auto takes text, or up to 50 whole "
                                         "numbers that recur, for classes."}},
    [HR_FOREST_N_ESTIMATORS] = {.info = {.name = "n_estimators",
                                         .type = HR_OPT_INT,
                                         .default_text = "100",
                                         .help = "The number of trees."},
                                .min = 1,
                                .max = INT32_MAX},
    [HR_FOREST_CRITERION] = {.info = {.name = "criterion",
                                      .type = HR_OPT_WORD,
                                      .words = "auto|gini|entropy|log_loss|"
                                               "squared_error|friedman_mse|"
                                               "poisson|absolute_error",
                                      .default_text = "auto",
                                      .help = "The impurity that splits lower. auto is gini for "
                                              "classes, and else squared_error."}},
    [HR_FOREST_SPLITTER] =
        {.info = {.name = "splitter",
                  .type = HR_OPT_WORD,
                  .words = "best|random",
                  .default_text = "best",
                  .help = "Try every threshold of a column, or one at random, as extra trees do."}},
    [HR_FOREST_MAX_FEATURES] =
        {.info = {.name = "max_features",
                  .type = HR_OPT_AMOUNT,
                  .words = "auto|sqrt|log2|all",
                  .default_text = "auto",
                  .help = "The columns that a node draws: a count, or a share such as 0.3 or 1.0. "
                          "auto is sqrt for classes, and else all."},
         .min = 1,
         .max = 1},
    [HR_FOREST_SKIP_CONSTANT] =
        {.info = {.name = "skip_constant",
                  .type = HR_OPT_BOOL,
                  .default_text = "false",
                  .help = "Do not count towards max_features the columns that are constant in a "
                          "node. Slower, and often more accurate where many columns are 0 or 1."}},
    [HR_FOREST_MAX_DEPTH] = {.info = {.name = "max_depth",
                                      .type = HR_OPT_INT,
                                      .words = "none",
                                      .default_text = "none",
                                      .help = "The most splits between the root and a leaf."},
                             .min = 1,
                             .max = 0x1p63},
    [HR_FOREST_MIN_SAMPLES_SPLIT] =
        {.info = {.name = "min_samples_split",
                  .type = HR_OPT_AMOUNT,
                  .default_text = "2",
                  .help =
                      "The fewest rows in a node that splits: a count, or a share of all rows."},
         .min = 2,
         .max = 1},
    [HR_FOREST_MIN_SAMPLES_LEAF] =
        {.info = {.name = "min_samples_leaf",
                  .type = HR_OPT_AMOUNT,
                  .default_text = "1",
                  .help = "The fewest rows in a leaf: a count, or a share of all rows."},
         .min = 1,
         .max = 1},
    [HR_FOREST_MIN_WEIGHT_FRACTION_LEAF] =
        {.info = {.name = "min_weight_fraction_leaf",
                  .type = HR_OPT_REAL,
                  .default_text = "0",
                  .help = "The least share of a tree's weight in a leaf."},
         .min = 0,
         .max = 0.5},
    [HR_FOREST_MIN_IMPURITY_DECREASE] =
        {.info = {.name = "min_impurity_decrease",
                  .type = HR_OPT_REAL,
                  .default_text = "0",
                  .help = "The least that a split must lower the whole tree's impurity by."},
         .min = 0,
         .max = INFINITY},
    [HR_FOREST_MAX_LEAF_NODES] =
        {.info = {.name = "max_leaf_nodes",
                  .type = HR_OPT_INT,
                  .words = "none",
                  .default_text = "none",
                  .help = "The most leaves in a tree, which keeps its best splits first."},
         .min = 2,
         .max = 0x1p63},
    [HR_FOREST_CCP_ALPHA] = {.info = {.name = "ccp_alpha",
                                      .type = HR_OPT_REAL,
                                      .default_text = "0",
                                      .help = "Prune the branches that lower a tree's impurity by "
                                              "no more than this for each split."},
                             .min = 0,
                             .max = INFINITY},
    [HR_FOREST_BOOTSTRAP] = {.info = {.name = "bootstrap",
                                      .type = HR_OPT_BOOL,
                                      .words = "auto",
                                      .default_text = "auto",
                                      .help = "Grow each tree on rows drawn with replacement. auto "
                                              "is true unless splitter is random."}},
    [HR_FOREST_MAX_SAMPLES] = {.info = {.name = "max_samples",
                                        .type = HR_OPT_AMOUNT,
                                        .words = "none",
                                        .default_text = "none",
                                        .help =
                                            "The draws for each tree: a count, or a share of the "
                                            "rows' total weight. none is one for each row."},
                               .min = 1,
                               .max = INFINITY},
    [HR_FOREST_CLASS_WEIGHT] =
        {.info = {.name = "class_weight",
                  .type = HR_OPT_MAP,
                  .words = "none|balanced|balanced_subsample",
                  .default_text = "none",
                  .help =
                      "Factors of the rows' weights by label, as cat:2,dog:1. balanced makes all "
                      "classes weigh alike, and balanced_subsample does so in each tree's draw."},
         .min = 0,
         .max = INFINITY},
    [HR_FOREST_MONOTONIC_CST] = HR_MONOTONE_OPTION,
    [HR_FOREST_OOB_SCORE] =
        {.info = {.name = "oob_score",
                  .type = HR_OPT_BOOL,
                  .default_text = "false",
                  .help = "Score each training row by the trees that did not draw it."}},
    [HR_FOREST_SEED] = HR_TREE_SEED_OPTION,
    [HR_FOREST_WARM_START] =
        {.info = {.name = "warm_start",
                  .type = HR_OPT_MODEL,
                  .words = "none",
                  .default_text = "none",
                  .help = "A forest whose trees are kept, and count towards n_estimators."}},
    [HR_FOREST_CHECKPOINT] = HR_CHECKPOINT_OPTION,
    [HR_FOREST_BFS_THRESHOLD] =
        {.info = {.name = "bfs_threshold",
                  .type = HR_OPT_INT,
                  .words = "auto",
                  .default_text = "auto",
                  .flags = HR_OPTION_UNSAVED,
                  .help = "On a GPU, one block finishes the subtree of a node with up to this many "
                          "rows. It changes speed, and never the trees."},
         .min = 1,
         .max = INT32_MAX},
};

const hr_option_table hr_forest_options = {"forest", rows, HR_FOREST_N_OPTIONS};
