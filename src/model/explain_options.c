/* The options of the group "explain". */
#include "model/explain_options.h"

static const hr_option rows[] = {
    [HR_EXPLAIN_METHODS] = {.info = {.name = "methods",
                                     .type = HR_OPT_TEXT,
                                     .flags = HR_OPTION_LIST,
                                     .words = "auto",
                                     .default_text = "auto",
                                     .help = "Any of permutation, shap, weights and dependence, "
                                             "with commas between. auto is all that suit the model "
                                             "and the data."}},
    [HR_EXPLAIN_MAX_ROWS] = {.info = {.name = "max_rows",
                                      .type = HR_OPT_INT,
                                      .words = "all",
                                      .default_text = "2000",
                                      .help = "Of more rows than this, take a random sample."},
                             .min = 1,
                             .max = 0x1p53},
    [HR_EXPLAIN_SCORING] = {.info = {.name = "scoring",
                                     .type = HR_OPT_TEXT,
                                     .words = "auto",
                                     .default_text = "auto",
                                     .help = "The metric of permutation importance: accuracy, "
                                             "balanced_accuracy, f1, roc_auc, pr_auc, log_loss, "
                                             "rmse, mae, r2 or ndcg. auto is accuracy, rmse or "
                                             "ndcg."}},
    [HR_EXPLAIN_N_REPEATS] = {.info = {.name = "n_repeats",
                                       .type = HR_OPT_INT,
                                       .default_text = "5",
                                       .help = "How often each column is shuffled."},
                              .min = 1,
                              .max = INT32_MAX},
    [HR_EXPLAIN_COLUMNS] = {.info = {.name = "columns",
                                     .type = HR_OPT_TEXT,
                                     .flags = HR_OPTION_LIST,
                                     .words = "auto|all",
                                     .default_text = "auto",
                                     .help = "The columns to trace the partial dependence on, with "
                                             "commas between. auto is the six most important, or "
                                             "all if no importance is measured."}},
    [HR_EXPLAIN_GRID_RESOLUTION] = {.info = {.name = "grid_resolution",
                                             .type = HR_OPT_INT,
                                             .default_text = "20",
                                             .help =
                                                 "The most values of a column to try for that."},
                                    .min = 2,
                                    .max = INT32_MAX},
    [HR_EXPLAIN_SEED] = {.info = {.name = "seed",
                                  .alias = "random_state",
                                  .type = HR_OPT_INT,
                                  .default_text = "0",
                                  .help = "Seeds the sample and the shuffles."},
                         .min = 0,
                         .max = 0x1p53},
};

const hr_option_table hr_explain_options = {"explain", rows, HR_COUNT_OF(rows)};
