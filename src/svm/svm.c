/* The kernel SVM learner as the rest of the library sees it: its options and its operations. */
#include "svm/svm.h"

#include <float.h>

#include "data/task_option.h"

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

static const hr_option_table options = {"svm", rows, HR_SVM_N_OPTIONS};

enum { AUTO_TYPE = HR_NU_SVR + 1 };

static const hr_task_kind tasks[] = {[HR_C_SVC] = HR_TASK_CLASSIFY,
                                     [HR_NU_SVC] = HR_TASK_CLASSIFY,
                                     [HR_ONE_CLASS] = HR_TASK_DETECT,
                                     [HR_EPSILON_SVR] = HR_TASK_REGRESS,
                                     [HR_NU_SVR] = HR_TASK_REGRESS};

static const struct {
    hr_svm_type type;
    const char *name;
} usual[] = {[HR_TASK_CLASSIFY] = {HR_C_SVC, "c-svc"},
             [HR_TASK_REGRESS] = {HR_EPSILON_SVR, "epsilon-svr"},
             [HR_TASK_DETECT] = {HR_ONE_CLASS, "one-class"}};

hr_svm_type hr_svm_type_of(const hr_options *chosen) {
    const hr_option_value *task = &chosen->values[HR_SVM_TASK];
    const int word = chosen->values[HR_SVM_TYPE].word;
    if (word != AUTO_TYPE) return (hr_svm_type)word;
    return hr_task_is_named(task) ? usual[task->word].type : HR_C_SVC;
}

static hr_purpose find_purpose(const hr_options *chosen) {
    const hr_option_value *values = chosen->values;
    const hr_kernel_kind kernel = hr_svm_kernel_of(chosen);
    /* The chi2 kernels compare histograms, which scaling would spoil. */
    const bool is_scaled =
        kernel == HR_LINEAR || kernel == HR_POLY || kernel == HR_RBF || kernel == HR_SIGMOID;
    return (hr_purpose){.task = tasks[hr_svm_type_of(chosen)],
                        .pairwise = kernel == HR_PRECOMPUTED,
                        .open = values[HR_SVM_TYPE].word == AUTO_TYPE &&
                                !hr_task_is_named(&values[HR_SVM_TASK]) &&
                                values[HR_SVM_CLASS_WEIGHT].word == HR_WEIGHTS_NONE,
                        .class_order = (hr_class_order)values[HR_SVM_CLASS_ORDER].word,
                        .scale = (hr_scaling)values[HR_SVM_SCALE].word,
                        .table_scale = is_scaled ? HR_SCALE_STANDARD : HR_SCALE_NONE};
}

static hr_status settle(hr_context *ctx, hr_options *chosen, hr_task_kind task) {
    if (chosen->values[HR_SVM_TYPE].word == AUTO_TYPE)
        return hr_options_set(ctx, chosen, "type", usual[task].name);
    return hr_task_check(ctx, chosen, HR_SVM_TASK, HR_SVM_TYPE, task);
}

static int64_t count_shares(const hr_training *training) {
    return training->classes ? hr_pair_count(training->classes->names.n) : 1;
}

const hr_learner hr_svm_learner = {
    .options = &options,
    .noun = "a kernel SVM",
    .most_rows = INT32_MAX,
    .most_cols = INT64_MAX, /* Of sparse rows, only those in use count. */
    .regression_hint = "set task to regress, or type to epsilon-svr",
    .probability_hint = "train it with probability set to true",
    .may_be_open_ended = true,
    .needs_one_hot = true,
    .takes_any_labels = true,
    .purpose = find_purpose,
    .settle = settle,
    .train = hr_svm_train,
    .count_shares = count_shares,
    .run_trials = hr_svm_run_trials,
    .open = hr_svm_open,
    .close = hr_svm_close,
    .n_decisions = hr_svm_n_decisions,
    .n_probabilities = hr_svm_n_probabilities,
    .predict = hr_svm_predict,
    .plan_row = hr_svm_plan_row,
    .predict_row = hr_svm_predict_row,
    .derive = hr_svm_derive,
};
