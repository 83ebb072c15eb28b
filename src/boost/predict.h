/* A booster's answers for new rows. */
#pragma once

#include "boost/intervals.h"

/* What hr_boost_learner opens a model as. */
typedef struct hr_boost_predictor {
    hr_booster booster;
    uint64_t identity;
    const double *temperatures; /* NULL if it has none. */
    hr_intervals intervals;
} hr_boost_predictor;

/* Those that apply under a model's options; NULL means all 1. */
const double *hr_boost_temperatures(const hr_boost_predictor *model, const hr_options *options);

/* The operations of hr_learner. */
hr_status hr_boost_predict(hr_context *ctx, const void *predictor, const hr_prediction *prediction);
hr_status hr_boost_plan_row(hr_context *ctx, const void *predictor, const hr_prediction *prediction,
                            hr_row_plan *plan);
hr_status hr_boost_predict_row(const hr_row_plan *plan, const double *features, double *out);
