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

/* The operation of hr_learner. */
hr_status hr_boost_predict(hr_context *ctx, const void *predictor, const hr_prediction *prediction);
