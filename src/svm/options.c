/* The options of kernel SVMs. */
#include <float.h>

#include "data/task_option.h"
#include "svm/svm.h"

static const hr_option rows[HR_SVM_N_OPTIONS] = {
    [HR_SVM_TASK] = HR_TASK_OPTION,
    [HR_SVM_TYPE] = {.info = {.name = "type",
                              .type = HR_OPT_WORD,
                              .words = "c-svc|nu-svc|one-class|epsilon-svr|nu-svr|auto",
                              .default_text = "auto",
                              .help = "What to learn: classes (svc), a number (svr), or what "
                                      "normal rows look like (one-class). auto is c-svc, "
                                      "epsilon-svr or one-class, by the task."}},
    [HR_SVM_C] = {.info = {.name = "C",
                           .type = HR_OPT_REAL,
                           .default_text = "1",
                           .help = "The cost of a row on the wrong side of the margin. Larger "
                                   "fits the training rows more closely, and more slowly."},
                  .min = 0,
                  .min_open = true,
                  .max = INFINITY},
    [HR_SVM_NU] = {.info = {.name = "nu",
                            .type = HR_OPT_REAL,
                            .default_text = "0.5",
                            .help = "For nu-svc, nu-svr and one-class: at most this share of rows "
                                    "are errors, and at least this share are support vectors."},
                   .min = 0,
                   .min_open = true,
                   .max = 1},
    [HR_SVM_EPSILON] = {.info = {.name = "epsilon",
                                 .type = HR_OPT_REAL,
                                 .default_text = "0.1",
                                 .help = "For epsilon-svr: errors up to this size cost nothing."},
                        .min = 0,
                        .max = INFINITY},
    [HR_SVM_KERNEL] =
        {.info =
             {.name = "kernel",
              .type = HR_OPT_WORD,
              .words =
                  "linear|poly|rbf|sigmoid|chi2|normalized-chi2|exp-chi2|precomputed|polynomial",
              .default_text = "rbf",
              .help = "linear is x.z, poly (gamma x.z + coef0)^degree, rbf "
                      "exp(-gamma |x - z|^2), sigmoid tanh(gamma x.z + coef0). "
                      "The chi2 kernels compare histograms. With precomputed, the columns are "
                      "kernel values."}},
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
                      .min = -FLT_MAX,
                      .max = FLT_MAX},
    [HR_SVM_SCALE] = HR_SCALE_OPTION,
    [HR_SVM_CLASS_WEIGHT] = {.info = {.name = "class_weight",
                                      .type = HR_OPT_MAP,
                                      .words = "none|balanced",
                                      .default_text = "none",
                                      .help = "Factors of C by label, as cat:2,dog:1. balanced is "
                                              "rows / (classes x rows of the class)."},
                             .min = 0,
                             .max = INFINITY},
    [HR_SVM_PROBABILITY] = {.info = {.name = "probability",
                                     .type = HR_OPT_BOOL,
                                     .default_text = "false",
                                     .help = "Also fit probabilities, or the noise scale of a "
                                             "regression. That takes five more fits, on folds."}},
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
                                  .help = "The most solver steps, for each pair of classes. -1 is "
                                          "the larger of 10 million and 100 a variable."},
                         .min = -1,
                         .max = 0x1p53},
    [HR_SVM_PRECISION] = {.info = {.name = "precision",
                                   .type = HR_OPT_WORD,
                                   .words = "auto|double",
                                   .default_text = "auto",
                                   .help = "auto computes kernel values in float, and carries on "
                                           "in double where that stalls or cannot be trusted."}},
    [HR_SVM_LAYOUT] = {.info = {.name = "layout",
                                .type = HR_OPT_WORD,
                                .words = "auto|dense|csr|ellpack-r|ertilp|sertilp",
                                .default_text = "auto",
                                .flags = HR_OPTION_PREDICTION,
                                .help =
                                    "How rows are held while kernel values are computed. It "
                                    "changes speed and memory, and the result only by rounding."}},
    [HR_SVM_SHRINKING] = {.info = {.name = "shrinking",
                                   .type = HR_OPT_BOOL,
                                   .default_text = "true",
                                   .help =
                                       "Set aside rows that seem settled until the final check."}},
    [HR_SVM_CACHE_SIZE] = {.info = {.name = "cache_size",
                                    .type = HR_OPT_REAL,
                                    .default_text = "200",
                                    .flags = HR_OPTION_UNSAVED,
                                    .help = "Megabytes of kernel rows that each CPU thread may "
                                            "keep, within max_memory."},
                           .min = 0,
                           .min_open = true,
                           .max = 1e9},
    [HR_SVM_SEED] =
        {.info = {.name = "seed",
                  .alias = "random_state",
                  .type = HR_OPT_INT,
                  .default_text =
                      "0",
                  .help =
                      "Seeds the folds that probabilities are fitted on. Nothing else is random."},
         .min = 0,
         .max = 0x1p53},
    [HR_SVM_CLASS_ORDER] = HR_CLASS_ORDER_OPTION,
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

const hr_option_table hr_svm_options = {"svm", rows, HR_SVM_N_OPTIONS};
