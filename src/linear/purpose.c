/* What the options of a linear model ask it to learn. */
#include "data/pairs.h"
#include "data/task_option.h"
#include "linear/linear.h"

hr_linear_kind hr_linear_kind_of(const hr_options *options) {
    const hr_linear_kind kind = (hr_linear_kind)options->values[HR_LINEAR_LOSS].word;
    const int scheme = options->values[HR_LINEAR_MULTI_CLASS].word;
    const int task = options->values[HR_LINEAR_TASK].word;
    if (kind != HR_AUTO_LOSS) return kind;
    if (task == HR_TASK_REGRESS) return HR_SQUARED_INSENSITIVE;
    if (task == HR_TASK_DETECT) return HR_ONE_CLASS_LOSS;
    if (scheme == HR_ALL_MARGINS) return HR_HINGE;
    return scheme == HR_MULTINOMIAL ? HR_LOGISTIC_LOSS : HR_SQUARED_HINGE;
}

const char *hr_linear_kind_name(hr_linear_kind kind) {
    static const char *const names[] = {"auto",
                                        "squared-hinge",
                                        "hinge",
                                        "huber-hinge",
                                        "logistic",
                                        "epsilon-insensitive",
                                        "squared-epsilon-insensitive",
                                        "one-class"};
    return names[kind];
}

const char *hr_scheme_name(hr_scheme scheme) {
    static const char *const names[] = {"ovr", "ovo", "crammer-singer", "multinomial"};
    return names[scheme];
}

static hr_task_kind task_of(hr_linear_kind kind) {
    if (kind == HR_ONE_CLASS_LOSS) return HR_TASK_DETECT;
    return kind < HR_INSENSITIVE ? HR_TASK_CLASSIFY : HR_TASK_REGRESS;
}

hr_purpose hr_linear_purpose(const hr_options *options) {
    const hr_option_value *values = options->values;
    const hr_task_kind task = task_of(hr_linear_kind_of(options));
    const bool implies_classes = values[HR_LINEAR_MULTI_CLASS].word != HR_OVR ||
                                 values[HR_LINEAR_CLASS_WEIGHT].word != HR_LINEAR_NONE ||
                                 values[HR_LINEAR_ALPHAS].word != HR_LINEAR_NONE;
    return (hr_purpose){.task = task,
                        .open = values[HR_LINEAR_LOSS].word == HR_AUTO_LOSS &&
                                !hr_task_is_named(&values[HR_LINEAR_TASK]) && !implies_classes,
                        .class_order = (hr_class_order)values[HR_LINEAR_CLASS_ORDER].word,
                        .scale = (hr_scaling)values[HR_LINEAR_SCALE].word,
                        /* No plane parts the origin from rows that are centred on it. */
                        .table_scale =
                            task == HR_TASK_DETECT ? HR_SCALE_MINMAX : HR_SCALE_STANDARD};
}

hr_status hr_linear_settle(hr_context *ctx, hr_options *options, hr_task_kind task) {
    if (options->values[HR_LINEAR_LOSS].word != HR_AUTO_LOSS)
        return hr_task_check(ctx, options, HR_LINEAR_TASK, HR_LINEAR_LOSS, task);
    if (task == HR_TASK_CLASSIFY) return HR_OK;
    const hr_linear_kind kind = task == HR_TASK_DETECT ? HR_ONE_CLASS_LOSS : HR_SQUARED_INSENSITIVE;
    return hr_options_set(ctx, options, "loss", hr_linear_kind_name(kind));
}

int64_t hr_count_vectors(hr_scheme scheme, int64_t n_classes) {
    if (n_classes <= 2) return 1;
    return scheme == HR_OVO ? hr_pair_count(n_classes) : n_classes;
}
