/* What all candidates of a search learn, as settled on the whole data. */
#pragma once

#include "data/learner.h"
#include "data/outputs.h"
#include "select/search.h"

typedef struct hr_problem {
    const hr_learner *learner;
    const hr_data *data;
    hr_task_kind task;
    int64_t n_rows, n_outputs;

    /* To classify. A one-class model has the classes -1 and 1, and `row_class` only if every label
     * is one of them. */
    hr_labels labels;
} hr_problem;

/* The task of a model that these options train on `data`. */
hr_task_kind hr_task_of(const hr_learner *learner, const hr_options *options, const hr_data *data);

/* The labels of a one-class model's problem. */
hr_status hr_signs_find(hr_context *ctx, const hr_data *data, hr_labels *labels);

/* Checks the target. The caller clears `problem`, also on failure. */
hr_status hr_problem_settle(hr_context *ctx, const hr_options *options, const hr_data *data,
                            hr_problem *problem);
void hr_problem_clear(hr_context *ctx, hr_problem *problem);

/* Whether each row has one class. */
static inline bool hr_problem_has_strata(const hr_problem *problem) {
    return problem->labels.row_class && problem->n_outputs == 1;
}
