/* What the methods of hr_model_explain() share. The rows are sampled and transformed once, and all
 * further work is on the learner's features, of which those of one column always move together. */
#pragma once

#include "core/context.h"
#include "model/explain_options.h"
#include "model/model.h"
#include "select/scoring.h"

/* The streams of random numbers. */
enum { HR_STREAM_SAMPLE, HR_STREAM_SHUFFLES };

typedef struct hr_explainer {
    hr_context *ctx;
    const hr_model *model;
    const hr_option_value *settings; /* Of the group "explain". */
    hr_options *model_options;       /* The model's, but with a decision for each class. */
    hr_strings columns;              /* Their names. */

    const hr_data *data;
    int64_t n_rows, *rows; /* Those of the sample, rising. */
    hr_data *sample;
    hr_plain plain; /* The sample's features: dense and row-major, or CSR; on the host. */
    double *shares; /* Each row's part of the sample's weight. */
    void *packed;   /* Dense features. */

    hr_arrays *results;
} hr_explainer;

static inline uint64_t hr_explainer_seed(const hr_explainer *e) {
    return (uint64_t)e->settings[HR_EXPLAIN_SEED].number;
}

/* Begins the phase for some of `n` equal parts of the running one. */
static inline hr_phase hr_explainer_phase(const hr_explainer *e, hr_span parts, int64_t n) {
    return hr_phase_begin(e->ctx, (double)parts.first / (double)n, (double)parts.last / (double)n,
                          INFINITY);
}

/* The most bytes that one request to the learner should take. */
int64_t hr_explainer_batch_bytes(const hr_explainer *e);

/* Fills in all from `n_rows` to `packed`. The caller clears those, also on failure. */
hr_status hr_sample_take(hr_explainer *e);
void hr_sample_clear(hr_explainer *e);

/* Each of these adds its arrays to the results. */
hr_status hr_explain_permutation(const hr_explainer *e, const hr_problem *problem,
                                 hr_metric metric);
hr_status hr_explain_shap(const hr_explainer *e);
hr_status hr_explain_weights(const hr_explainer *e, const hr_array *coef);
hr_status hr_explain_dependence(const hr_explainer *e, const int64_t *columns, int64_t n_columns);
