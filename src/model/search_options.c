/* The options of the group "search". */
#include "model/search_options.h"

static const hr_option rows[] = {
    [HR_SEARCH_FOLDS] = {.info = {.name = "folds",
                                  .type = HR_OPT_INT,
                                  .default_text = "5",
                                  .help = "The number of splits into training and test rows."},
                         .min = 2,
                         .max = INT32_MAX},
    [HR_SEARCH_SPLIT] = {.info = {.name = "split",
                                  .type = HR_OPT_WORD,
                                  .words = "auto|stratified|plain|grouped|time",
                                  .default_text = "auto",
                                  .help = "How rows are split. auto is grouped if the data has "
                                          "groups, else stratified for classes, else plain. time "
                                          "trains only on rows before those that it tests."}},
    [HR_SEARCH_SHUFFLE] = {.info = {.name = "shuffle",
                                    .type = HR_OPT_BOOL,
                                    .default_text = "true",
                                    .help = "Deal rows to the folds at random, and not in blocks. "
                                            "A split by time never does."}},
    [HR_SEARCH_SEED] =
        {.info = {.name = "seed",
                  .alias = "random_state",
                  .type = HR_OPT_INT,
                  .default_text = "0",
                  .help = "Seeds the folds and the samples, and in a comparison the learners."},
         .min = 0,
         .max = 0x1p53},
    [HR_SEARCH_SCORING] =
        {.info = {.name = "scoring",
                  .type = HR_OPT_TEXT,
                  .words = "auto",
                  .default_text = "auto",
                  .help = "Metrics, with commas between, of which the first decides: accuracy, "
                          "balanced_accuracy, f1, roc_auc, pr_auc, log_loss, rmse, mae, r2 or "
                          "ndcg. auto decides by accuracy, rmse or ndcg."}},
    [HR_SEARCH_OUT_OF_FOLD] = {.info = {.name = "out_of_fold",
                                        .type = HR_OPT_BOOL,
                                        .default_text = "false",
                                        .help = "Also give each row's prediction by the model that "
                                                "was tested on it."}},
    [HR_SEARCH_NARROW] = {.info = {.name = "narrow",
                                   .type = HR_OPT_BOOL,
                                   .words = "auto",
                                   .default_text = "auto",
                                   .help = "Drop the worse candidates on growing samples of the "
                                           "rows first. auto is true above 50,000 rows."}},
};

const hr_option_table hr_search_options = {"search", rows, HR_COUNT_OF(rows)};
