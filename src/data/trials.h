/* What cross-validation and search ask of a learner. */
#pragma once

#include "core/memory.h"
#include "core/options.h"

/* Rows of a data set, by number. They may repeat, and the two lists may overlap. */
typedef struct hr_row_split {
    const int64_t *train, *test;
    int64_t n_train, n_test;
} hr_row_split;

/* The training rows of a split or, if that is NULL, all rows of the data. */
static inline int64_t hr_training_count(const hr_data *data, const hr_row_split *split) {
    return split ? split->n_train : hr_data_n_rows(data);
}

static inline int64_t hr_training_row(const hr_row_split *split, int64_t i) {
    return split ? split->train[i] : i;
}

/* What one candidate, trained on one split, says of that split's test rows, in their order. Classes
 * are numbered as in the whole data, also where the training rows lack some. */
typedef struct hr_trial {
    int64_t candidate, split;
    hr_status status; /* Unless HR_OK, the context has the message and there are no answers. */
    bool converged;
    double seconds; /* In a batch, its share of the time. */

    double fit_seconds; /* These two are of the model, if models are weighed. */
    int64_t model_bytes;

    const double *predictions; /* Rows x outputs. */

    /* NULL unless wanted, of a classifier, and the model has them. Probabilities have a column for
     * each class; so have decisions, but two classes share one. A class that training lacked has
     * the probability 0 and the decision -DBL_MAX. A one-class model has its own one and two. */
    const double *decisions, *probabilities;
} hr_trial;

/* Frees its answers. */
static inline void hr_trial_clear(hr_context *ctx, hr_trial *trial) {
    hr_free(ctx, (void *)trial->predictions);
    hr_free(ctx, (void *)trial->decisions);
    hr_free(ctx, (void *)trial->probabilities);
    trial->predictions = trial->decisions = trial->probabilities = NULL;
}

/* Whether a failure is that of one trial, which others may escape. */
static inline bool hr_trial_is_impossible(hr_status status) {
    return status == HR_ERR_OPTION || status == HR_ERR_DATA || status == HR_ERR_SHAPE ||
           status == HR_ERR_NUMERIC || status == HR_ERR_UNSUPPORTED;
}

/* The decision values of an output with so many classes. */
static inline int64_t hr_decision_width(int64_t n_classes) {
    return n_classes == 2 ? 1 : n_classes;
}

/* The same for all outputs together. */
static inline int64_t hr_count_decisions(const int64_t *class_starts, int64_t n_outputs) {
    int64_t n = 0;
    for (int64_t o = 0; o < n_outputs; o++)
        n += hr_decision_width(class_starts[o + 1] - class_starts[o]);
    return n;
}

typedef struct hr_trials {
    const hr_options *const *candidates; /* Of one learner and one task, the most wanted first. */
    int64_t n_candidates;
    const hr_row_split *splits;
    int64_t n_splits;
    hr_task_kind task; /* As settled on the whole data. */
    bool wants_decisions, wants_probabilities, wants_models_weighed;
    double deadline; /* On hr_now()'s clock; no later than the context's. */

    hr_status (*deliver)(void *user, const hr_trial *trial);
    void *user;
} hr_trials;
