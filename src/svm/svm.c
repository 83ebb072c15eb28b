/* The kernel SVM learner as the rest of the library sees it: its options and its operations. */
#include "svm/svm.h"

static const hr_option rows[HR_SVM_N_OPTIONS] = {
    [HR_SVM_C] = {.info = {.name = "C",
                           .type = HR_OPT_REAL,
                           .default_text = "1",
                           .help = "The cost of a row on the wrong side of the margin. Larger "
                                   "fits the training rows more closely, and more slowly."},
                  .min = 0,
                  .min_open = true,
                  .max = INFINITY},
    [HR_SVM_KERNEL] = {.info = {.name = "kernel",
                                .type = HR_OPT_WORD,
                                .words = "linear|poly|rbf|sigmoid|polynomial",
                                .default_text = "rbf",
                                .help = "linear is x.z, poly (gamma x.z + coef0)^degree, rbf "
                                        "exp(-gamma |x - z|^2), sigmoid tanh(gamma x.z + coef0)."}},
    [HR_SVM_GAMMA] = {.info = {.name = "gamma",
                               .type = HR_OPT_REAL,
                               .words = "scale|auto",
                               .default_text = "scale",
                               .help = "The kernel's scale. scale is 1 / (columns x variance of "
                                       "all values), and auto is 1 / columns."},
                      .min = 0,
                      .max = INFINITY},
    [HR_SVM_DEGREE] = {.info = {.name = "degree",
                                .type = HR_OPT_INT,
                                .default_text = "3",
                                .help = "The degree of the poly kernel."},
                       .min = 0,
                       .max = INT32_MAX},
    [HR_SVM_COEF0] = {.info = {.name = "coef0",
                               .type = HR_OPT_REAL,
                               .default_text = "0",
                               .help = "The constant in the poly and sigmoid kernels."},
                      .min = -INFINITY,
                      .max = INFINITY},
    [HR_SVM_CLASS_WEIGHT] = {.info = {.name = "class_weight",
                                      .type = HR_OPT_MAP,
                                      .words = "none|balanced",
                                      .default_text = "none",
                                      .help = "Factors of C by label, as cat:2,dog:1. balanced is "
                                              "rows / (classes x rows of the class)."},
                             .min = 0,
                             .max = INFINITY},
    [HR_SVM_TOL] = {.info = {.name = "tol",
                             .type = HR_OPT_REAL,
                             .default_text = "0.001",
                             .help = "Stop once the optimality gap is below this. Smaller is "
                                     "slower and more exact."},
                    .min = 0,
                    .min_open = true,
                    .max = INFINITY},
    [HR_SVM_MAX_ITER] = {.info = {.name = "max_iter",
                                  .type = HR_OPT_INT,
                                  .default_text = "-1",
                                  .help = "The most solver steps for a pair of classes. -1 is the "
                                          "larger of 10 million and 100 a row."},
                         .min = -1,
                         .max = 0x1p53},
    [HR_SVM_SHRINKING] = {.info = {.name = "shrinking",
                                   .type = HR_OPT_BOOL,
                                   .default_text = "true",
                                   .help = "On the CPU, set aside rows that seem settled until "
                                           "the final check."}},
    [HR_SVM_CACHE_SIZE] = {.info = {.name = "cache_size",
                                    .type = HR_OPT_REAL,
                                    .default_text = "200",
                                    .flags = HR_OPTION_UNSAVED,
                                    .help = "Megabytes of kernel rows that each CPU thread may "
                                            "keep, within max_memory."},
                           .min = 0,
                           .min_open = true,
                           .max = 1e9},
    [HR_SVM_SEED] = {.info = {.name = "seed",
                              .alias = "random_state",
                              .type = HR_OPT_INT,
                              .default_text = "0",
                              .help = "Seeds every random choice. Classification makes none, so "
                                      "it learns the same for any seed."},
                     .min = 0,
                     .max = 0x1p53},
    [HR_SVM_DECISION_SHAPE] = {.info = {.name = "decision_function_shape",
                                        .type = HR_OPT_WORD,
                                        .words = "ovr|ovo",
                                        .default_text = "ovr",
                                        .flags = HR_OPTION_PREDICTION,
                                        .help = "With more than two classes, give a decision "
                                                "value for each class (ovr) or each pair (ovo)."}},
    [HR_SVM_BREAK_TIES] = {.info = {.name = "break_ties",
                                    .type = HR_OPT_BOOL,
                                    .default_text = "false",
                                    .flags = HR_OPTION_PREDICTION,
                                    .help = "Settle tied votes by the decision values, and not "
                                            "for the earliest class."}},
};

static const hr_option_table options = {"svm", rows, HR_SVM_N_OPTIONS};

const hr_learner hr_svm_learner = {
    .options = &options,
    .train = hr_svm_train,
    .open = hr_svm_open,
    .close = hr_svm_close,
    .n_decisions = hr_svm_n_decisions,
    .predict = hr_svm_predict,
    .derive = hr_svm_derive,
};
