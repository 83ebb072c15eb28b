/* The kernel SVM learner as the rest of the library sees it. */
#include "svm/svm.h"

#include "data/task_option.h"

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
    .options = &hr_svm_options,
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
