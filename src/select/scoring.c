/* The metrics of a search. */
#include "select/scoring.h"

#include <string.h>

#include "core/context.h"
#include "core/word.h"
#include "model/model.h"

static const struct {
    const char *name;
    int direction;
    hr_task_kind task;
} metrics[HR_N_METRICS] = {
    [HR_ACCURACY] = {"accuracy", 1, HR_TASK_CLASSIFY},
    [HR_BALANCED_ACCURACY] = {"balanced_accuracy", 1, HR_TASK_CLASSIFY},
    [HR_F1] = {"f1", 1, HR_TASK_CLASSIFY},
    [HR_ROC_AUC] = {"roc_auc", 1, HR_TASK_CLASSIFY},
    [HR_PR_AUC] = {"pr_auc", 1, HR_TASK_CLASSIFY},
    [HR_LOG_LOSS] = {"log_loss", -1, HR_TASK_CLASSIFY},
    [HR_RMSE] = {"rmse", -1, HR_TASK_REGRESS},
    [HR_MAE] = {"mae", -1, HR_TASK_REGRESS},
    [HR_R2] = {"r2", 1, HR_TASK_REGRESS},
    [HR_NDCG] = {"ndcg", 1, HR_TASK_RANK},
    [HR_OUTLIER_FRACTION] = {"outlier_fraction", 0, HR_TASK_DETECT},
};

const char *hr_metric_name(hr_metric metric) { return metrics[metric].name; }
int hr_metric_direction(hr_metric metric) { return metrics[metric].direction; }

bool hr_scoring_has(const hr_scoring *scoring, hr_metric metric) {
    for (int64_t i = 0; i < scoring->n; i++)
        if (scoring->metrics[i] == metric) return true;
    return false;
}

static hr_status add_named(hr_context *ctx, const char *name, size_t length, hr_scoring *scoring) {
    for (hr_metric m = 0; m < HR_N_METRICS; m++) {
        if (!hr_is_same_word(metrics[m].name, name, length)) continue;
        if (hr_scoring_has(scoring, m))
            return hr_fail(ctx, HR_ERR_OPTION, "scoring names %s twice", metrics[m].name);
        scoring->metrics[scoring->n++] = m;
        return HR_OK;
    }
    hr_explain(ctx, "unknown metric '%.*s' in scoring; the metrics are", (int)length, name);
    for (hr_metric m = 0; m < HR_N_METRICS; m++)
        hr_explain(ctx, "%s%s %s", hr_context_message(ctx), m ? "," : "", metrics[m].name);
    return HR_ERR_OPTION;
}

hr_status hr_scoring_parse(hr_context *ctx, const hr_option_value *setting, hr_scoring *scoring) {
    *scoring = (hr_scoring){.is_auto = setting->word != HR_NO_WORD};
    for (const char *name = scoring->is_auto ? NULL : setting->text; name;) {
        name += strspn(name, " ");
        const size_t length = strcspn(name, ",");
        HR_CHECK(add_named(ctx, name, length, scoring));
        name = name[length] ? name + length + 1 : NULL;
    }
    return HR_OK;
}

static bool suits(hr_metric metric, const hr_problem *problem) {
    if (metrics[metric].task == HR_TASK_CLASSIFY) return problem->labels.row_class != NULL;
    return metrics[metric].task == problem->task;
}

static hr_status refuse_unlabelled(hr_context *ctx) {
    return hr_fail(ctx, HR_ERR_DATA,
                   "a one-class model is scored only against labels that are 1 for a normal row "
                   "and -1 for an outlier, and the data has no such labels");
}

static hr_status refuse(hr_context *ctx, hr_metric metric, const hr_problem *problem) {
    if (problem->task == HR_TASK_DETECT && metrics[metric].task == HR_TASK_CLASSIFY)
        return refuse_unlabelled(ctx);
    hr_explain(ctx, "the task is to %s, which %s does not score; choose from",
               hr_task_name(problem->task), metrics[metric].name);
    int64_t n_listed = 0;
    for (hr_metric m = 0; m < HR_N_METRICS; m++)
        if (suits(m, problem))
            hr_explain(ctx, "%s%s %s", hr_context_message(ctx), n_listed++ ? "," : "",
                       metrics[m].name);
    return HR_ERR_OPTION;
}

hr_status hr_scoring_settle(hr_context *ctx, const hr_problem *problem, bool to_choose,
                            hr_scoring *scoring) {
    for (int64_t i = 0; i < scoring->n; i++)
        if (!suits(scoring->metrics[i], problem)) return refuse(ctx, scoring->metrics[i], problem);
    for (hr_metric m = 0; scoring->is_auto && m < HR_N_METRICS; m++)
        if (suits(m, problem) && !(to_choose && scoring->n > 0)) scoring->metrics[scoring->n++] = m;
    if (!to_choose || metrics[scoring->metrics[0]].direction != 0) return HR_OK;
    if (scoring->is_auto) return refuse_unlabelled(ctx);
    return hr_fail(ctx, HR_ERR_OPTION, "%s cannot choose a candidate, since no value of it is best",
                   metrics[scoring->metrics[0]].name);
}
