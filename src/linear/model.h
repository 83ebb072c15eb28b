/* A trained linear model, as a view of its arrays. */
#pragma once

#include "linear/linear.h"

typedef struct hr_linear_model {
    hr_task_kind task;
    hr_scheme scheme;
    bool is_logistic;
    int64_t n_cols, n_classes, n_vectors;
    const int64_t *class_order; /* Or NULL. */
    const double *coef, *intercepts;
} hr_linear_model;

int64_t hr_linear_n_decisions(const void *predictor, const hr_options *options);
hr_status hr_linear_predict(hr_context *ctx, const void *predictor,
                            const hr_prediction *prediction);
hr_status hr_linear_plan_row(hr_context *ctx, const void *predictor,
                             const hr_prediction *prediction, hr_row_plan *plan);
hr_status hr_linear_predict_row(const hr_row_plan *plan, const double *features, double *out);
