/* The options of boosting, with the task and the loss that they ask for. */
#include "boost/options.h"

#include <math.h>
#include <string.h>

#include "boost/boost.h"
#include "core/context.h"
#include "tree/checkpoint.h"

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
    [HR_BOOST_MONOTONIC_CST] = {.info = {.name = "monotonic_cst",
                                         .type = HR_OPT_ARRAY,
                                         .words = "none",
                                         .default_text = "none",
                                         .help = "For each column, 1 if the prediction may only "
                                                 "rise with it, -1 if only fall, else 0."},
                                .min = -1,
                                .max = 1},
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
                                    .alias = "max_trees",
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
    [HR_BOOST_SEED] = {.info = {.name = "seed",
                                .type = HR_OPT_INT,
                                .default_text = "0",
                                .alias = "random_state",
                                .help = "The same seed gives the same trees on any device."},
                       .min = 0,
                       .max = 0x1p53},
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

static const struct {
    const char *name;
    hr_task_kind task;
} losses[] = {
    [HR_LOSS_AUTO] = {"auto", HR_TASK_CLASSIFY},
    [HR_LOSS_LOG] = {"log_loss", HR_TASK_CLASSIFY},
    [HR_LOSS_SQUARED] = {"squared_error", HR_TASK_REGRESS},
    [HR_LOSS_ABSOLUTE] = {"absolute_error", HR_TASK_REGRESS},
    [HR_LOSS_QUANTILE] = {"quantile", HR_TASK_REGRESS},
    [HR_LOSS_HUBER] = {"huber", HR_TASK_REGRESS},
    [HR_LOSS_ADAPTIVE_HUBER] = {"adaptive_huber", HR_TASK_REGRESS},
    [HR_LOSS_POISSON] = {"poisson", HR_TASK_REGRESS},
    [HR_LOSS_GAMMA] = {"gamma", HR_TASK_REGRESS},
    [HR_LOSS_TWEEDIE] = {"tweedie", HR_TASK_REGRESS},
    [HR_LOSS_LISTNET] = {"listnet", HR_TASK_RANK},
    [HR_LOSS_CUSTOM] = {"custom", HR_TASK_REGRESS},
};

static const struct {
    const char *noun;
    hr_loss_kind usual_loss;
} tasks[] = {
    [HR_TASK_CLASSIFY] = {"classification", HR_LOSS_LOG},
    [HR_TASK_REGRESS] = {"regression", HR_LOSS_SQUARED},
    [HR_TASK_RANK] = {"ranking", HR_LOSS_LISTNET},
};

const char *hr_loss_name(hr_loss_kind loss) { return losses[loss].name; }

bool hr_loss_suits(hr_loss_kind loss, hr_task_kind task) {
    return losses[loss].task == task || (loss == HR_LOSS_CUSTOM && task == HR_TASK_CLASSIFY);
}

static hr_loss_kind loss_asked(const hr_option_value *values) {
    const hr_loss_kind loss = (hr_loss_kind)values[HR_BOOST_LOSS].word;
    return loss == HR_LOSS_AUTO && values[HR_BOOST_CUSTOM_LOSS].callback ? HR_LOSS_CUSTOM : loss;
}

hr_purpose hr_boost_purpose(const hr_options *options) {
    static const hr_task_kind named[] = {[HR_BOOST_CLASSIFY] = HR_TASK_CLASSIFY,
                                         [HR_BOOST_REGRESS] = HR_TASK_REGRESS,
                                         [HR_BOOST_RANK] = HR_TASK_RANK};
    const hr_option_value *values = options->values;
    const int word = values[HR_BOOST_TASK].word;
    const hr_loss_kind loss = loss_asked(values);
    const bool by_class = values[HR_BOOST_CLASS_WEIGHT].word != HR_BOOST_UNWEIGHTED;
    const hr_task_kind implied =
        by_class && loss == HR_LOSS_CUSTOM ? HR_TASK_CLASSIFY : losses[loss].task;
    return (hr_purpose){.task = word == HR_BOOST_INFER ? implied : named[word],
                        .open = word == HR_BOOST_INFER && loss == HR_LOSS_AUTO && !by_class,
                        .earlier = values[HR_BOOST_WARM_START].model,
                        .valid = values[HR_BOOST_EVAL_SET].data};
}

static hr_status check_custom(hr_context *ctx, const hr_training *training, hr_loss_kind loss) {
    const bool is_set = training->options->values[HR_BOOST_CUSTOM_LOSS].callback != NULL;
    if (is_set != (loss == HR_LOSS_CUSTOM))
        return hr_fail(ctx, HR_ERR_OPTION, "the loss is %s, but custom_loss is %s",
                       hr_loss_name(loss), is_set ? "set" : "not set");
    for (int64_t o = 0; is_set && training->classes && o < training->n_outputs; o++) {
        const int64_t n_classes = training->class_starts[o + 1] - training->class_starts[o];
        if (n_classes > 2)
            return hr_fail(ctx, HR_ERR_OPTION,
                           "a custom loss is for regression or two classes, and there are %" PRId64,
                           n_classes);
    }
    return HR_OK;
}

static void warn_if_unused(hr_context *ctx, const hr_option_value *values, int option,
                           hr_loss_kind loss, bool is_used) {
    const hr_option_info *info = &rows[option].info;
    if (is_used || strcmp(values[option].text, info->default_text) == 0) return;
    hr_warn(ctx, HR_WARN_DATA, "%s is %s, but the loss %s does not use it", info->name,
            values[option].text, hr_loss_name(loss));
}

hr_status hr_boost_loss(hr_context *ctx, const hr_training *training, hr_loss_kind *loss) {
    const hr_option_value *values = training->options->values;
    const hr_task_kind task = training->task;
    *loss = loss_asked(values);
    if (*loss == HR_LOSS_AUTO) *loss = tasks[task].usual_loss;
    if (!hr_loss_suits(*loss, task))
        return hr_fail(ctx, HR_ERR_OPTION, "the loss %s is for %s, not for %s", hr_loss_name(*loss),
                       tasks[losses[*loss].task].noun, tasks[task].noun);
    if (task != HR_TASK_CLASSIFY && values[HR_BOOST_CLASS_WEIGHT].word != HR_BOOST_UNWEIGHTED)
        return hr_fail(ctx, HR_ERR_OPTION, "class_weight is not for %s", tasks[task].noun);
    warn_if_unused(ctx, values, HR_BOOST_QUANTILE, *loss,
                   *loss == HR_LOSS_QUANTILE || *loss == HR_LOSS_ADAPTIVE_HUBER);
    warn_if_unused(ctx, values, HR_BOOST_DELTA, *loss, *loss == HR_LOSS_HUBER);
    warn_if_unused(ctx, values, HR_BOOST_POWER, *loss, *loss == HR_LOSS_TWEEDIE);
    return check_custom(ctx, training, *loss);
}
