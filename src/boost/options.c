/* The options of boosting. */
#include <math.h>

#include "boost/boost.h"
#include "tree/options.h"

static const hr_option rows[HR_BOOST_N_OPTIONS] = {
    [HR_BOOST_TASK] = {.info = {.name = "task",
                                .type = HR_OPT_WORD,
                                .words = "auto|classify|regress|rank",
                                .default_text = "auto",
                                .help = "What to learn. auto takes text, or up to 50 whole numbers "
                                        "that recur, for classes."}},
    [HR_BOOST_BUDGET] = {.info = {.name = "budget",
                                  .type = HR_OPT_REAL,
                                  .default_text = "1",
                                  .help = "How hard to try: each tree takes a step of 10^-budget. "
                                          "More is slower and more accurate."},
                         .min = 0,
                         .max = 5,
                         .min_open = true,
                         .max_open = true},
    [HR_BOOST_LOSS] = {.info = {.name = "loss",
                                .type = HR_OPT_WORD,
                                .words = "auto|log_loss|squared_error|absolute_error|"
                                         "quantile|huber|adaptive_huber|poisson|gamma|"
                                         "tweedie|listnet|custom",
                                .default_text = "auto",
                                .alias = "objective",
                                .help = "What training lowers. auto is log_loss for classes, "
                                        "squared_error for values and listnet for ranking."}},
    [HR_BOOST_QUANTILE] = {.info = {.name = "quantile",
                                    .type = HR_OPT_REAL,
                                    .default_text = "0.5",
                                    .help =
                                        "The quantile that the loss quantile predicts, or that of "
                                        "the absolute errors which is adaptive_huber's delta."},
                           .min = 0,
                           .max = 1,
                           .min_open = true,
                           .max_open = true},
    [HR_BOOST_DELTA] =
        {.info = {.name = "delta",
                  .type = HR_OPT_REAL,
                  .default_text = "1",
                  .help = "The error at which the loss huber turns from squared to absolute."},
         .min = 0,
         .max = INFINITY,
         .min_open = true},
    [HR_BOOST_POWER] =
        {.info = {.name = "power",
                  .type = HR_OPT_REAL,
                  .default_text = "1.5",
                  .help = "The power of the loss tweedie: near 1 it is poisson, and near 2 gamma."},
         .min = 1,
         .max = 2,
         .min_open = true,
         .max_open = true},
    [HR_BOOST_CUSTOM_LOSS] = {.info = {.name = "custom_loss",
                                       .type = HR_OPT_CALLBACK,
                                       .words = "none",
                                       .default_text = "none",
                                       .help = "A loss of your own, as an hr_loss_fn."}},
    [HR_BOOST_CLASS_WEIGHT] = {.info = {.name = "class_weight",
                                        .type = HR_OPT_MAP,
                                        .words = "none|balanced",
                                        .default_text = "none",
                                        .help =
                                            "Factors of the rows' weights by label, as "
                                            "cat:2,dog:1. balanced makes all classes weigh alike."},
                               .min = 0,
                               .max = INFINITY},
    [HR_BOOST_MONOTONIC_CST] = HR_MONOTONE_OPTION,
    [HR_BOOST_INTERACTION_CST] =
        {.info = {.name = "interaction_cst",
                  .type = HR_OPT_TEXT,
                  .words = "none",
                  .default_text = "none",
                  .help = "Groups of columns that may share a branch, as 0,1;2,3. A column in no "
                          "group interacts with none."}},
    [HR_BOOST_MAX_ITER] = {.info = {.name = "max_iter",
                                    .type = HR_OPT_INT,
                                    .words = "auto",
                                    .default_text = "auto",
                                    .help = "The most rounds that a fit adds, each of one tree for "
                                            "every score and member. auto grows with the budget."},
                           .min = 1,
                           .max = INT32_MAX},
    [HR_BOOST_EARLY_STOPPING] = {.info = {.name = "early_stopping",
                                          .type = HR_OPT_BOOL,
                                          .default_text = "true",
                                          .help =
                                              "Hold rows out, and stop when their loss no longer "
                                              "falls. Without it all max_iter rounds are grown."}},
    [HR_BOOST_N_ITER_NO_CHANGE] =
        {.info = {.name = "n_iter_no_change",
                  .type = HR_OPT_INT,
                  .words = "auto",
                  .default_text = "auto",
                  .help = "Stop after this many rounds that take less than 0.1% off the held-out "
                          "loss. auto grows with the budget."},
         .min = 1,
         .max = INT32_MAX},
    [HR_BOOST_EVAL_SET] =
        {.info = {.name = "eval_set",
                  .type = HR_OPT_DATA,
                  .words = "none",
                  .default_text = "none",
                  .alias = "valid",
                  .help =
                      "Rows to stop by and to calibrate on, so that all the others can train."}},
    [HR_BOOST_CALIBRATE] = {.info = {.name = "calibrate",
                                     .type = HR_OPT_BOOL,
                                     .default_text = "true",
                                     .flags = HR_OPTION_PREDICTION,
                                     .help = "Scale the scores behind probabilities by the "
                                             "temperature that fits the held-out rows."}},
    [HR_BOOST_SEED] = HR_TREE_SEED_OPTION,
    [HR_BOOST_WARM_START] = {.info = {.name = "warm_start",
                                      .type = HR_OPT_MODEL,
                                      .words = "none",
                                      .default_text = "none",
                                      .alias = "init",
                                      .help =
                                          "A boosted model whose trees are kept and added to."}},
    [HR_BOOST_CHECKPOINT] = HR_CHECKPOINT_OPTION,
};

const hr_option_table hr_boost_options = {"boost", rows, HR_BOOST_N_OPTIONS};
