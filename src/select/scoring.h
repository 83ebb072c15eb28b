/* The metrics of a search: their names, and which of them suit a problem. */
#pragma once

#include "select/problem.h"

/* Those of a task are together, its default first. */
typedef enum hr_metric {
    HR_ACCURACY,
    HR_BALANCED_ACCURACY,
    HR_F1,
    HR_ROC_AUC,
    HR_PR_AUC,
    HR_LOG_LOSS,
    HR_RMSE,
    HR_MAE,
    HR_R2,
    HR_NDCG,
    HR_OUTLIER_FRACTION,
    HR_N_METRICS
} hr_metric;

const char *hr_metric_name(hr_metric metric);

/* 1 if higher is better, -1 if lower is, and 0 if neither. */
int hr_metric_direction(hr_metric metric);

typedef struct hr_scoring {
    hr_metric metrics[HR_N_METRICS]; /* The first decides. */
    int64_t n;
    bool is_auto;
} hr_scoring;

/* Reads the setting `scoring`. "auto" lists none. */
hr_status hr_scoring_parse(hr_context *ctx, const hr_option_value *setting, hr_scoring *scoring);

/* Checks that the metrics suit the problem. For "auto" it lists all that do or, if they are only
 * `to_choose` a candidate, the default. */
hr_status hr_scoring_settle(hr_context *ctx, const hr_problem *problem, bool to_choose,
                            hr_scoring *scoring);

bool hr_scoring_has(const hr_scoring *scoring, hr_metric metric);

static inline bool hr_scoring_has_curve(const hr_scoring *scoring) {
    return hr_scoring_has(scoring, HR_ROC_AUC) || hr_scoring_has(scoring, HR_PR_AUC);
}
