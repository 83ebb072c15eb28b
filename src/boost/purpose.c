/* What the options of boosting ask it to learn: a task, by a loss. */
#include "boost/purpose.h"

#include <string.h>

#include "boost/boost.h"
#include "core/context.h"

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
    const hr_option_info *info = &hr_boost_options.rows[option].info;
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
