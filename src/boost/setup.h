/* Everything that is settled before the first round, and the memory behind the plan. */
#pragma once

#include <math.h>

#include "boost/model.h"
#include "boost/plan.h"
#include "core/ranks.h"

/* A score is the base plus so many working units, and a loss is so many working ones. */
typedef struct hr_units {
    double score, loss;
} hr_units;

typedef struct hr_boost_setup {
    const hr_training *training;
    const hr_option_value *values; /* Of the options. */
    uint64_t seed;
    hr_booster booster; /* With the trees of warm_start, if any. */
    hr_boost_plan plan;

    /* These six are of the rows of all ranks. */
    int64_t n_weighted;  /* The training rows of any weight, */
    double total_weight; /* and their sum of it. */
    double weight_unit;  /* The weight that counts as 1. */
    double held_share;   /* Of the training rows, by each member. */
    double held_weight;
    int64_t n_held;

    int64_t n_own_held;

    hr_units *units; /* For each output. */
    double *base;
    hr_output *outputs;
    hr_feature *features;
    uint64_t *groups;
    float *edges, *targets, *weights, *bases, *scores;
    uint8_t *holders, *folds;
} hr_boost_setup;

/* The streams of random numbers that the seed is the key of. */
enum { HR_STREAM_HOLDING, HR_STREAM_FOLDS, HR_STREAM_CUTS, HR_STREAM_TREES };

/* `arrays` has the "transform/" of the new model. The caller clears the setup, also on failure. */
hr_status hr_boost_set_up(hr_context *ctx, const hr_training *training, const hr_arrays *arrays,
                          hr_boost_setup *setup);
void hr_boost_setup_clear(hr_context *ctx, hr_boost_setup *setup);

/* Its parts, in their order. */
hr_status hr_boost_weigh_rows(hr_context *ctx, hr_boost_setup *setup);
hr_status hr_boost_find_features(hr_context *ctx, hr_boost_setup *setup);
hr_status hr_boost_constrain(hr_context *ctx, hr_boost_setup *setup);
hr_status hr_boost_hold_out(hr_context *ctx, hr_boost_setup *setup);
hr_status hr_boost_fix_targets(hr_context *ctx, hr_boost_setup *setup);

/* A scalar from the report of the model of warm_start, or `absent`. */
double hr_boost_inherit(const hr_boost_setup *setup, const char *name, double absent);

#define HR_HELD_SHARE "report/held_out_share"

static inline double hr_boost_weight(const hr_boost_setup *setup, int64_t row) {
    return setup->weights ? setup->weights[row] : 1.0;
}

/* The weighted mean of a value for each training row. */
static inline hr_status hr_boost_mean(hr_context *ctx, const hr_boost_setup *setup,
                                      const double *values, double *mean) {
    return hr_ranks_mean(ctx, values, setup->weights, setup->plan.n_training_rows,
                         setup->total_weight, mean);
}

/* The training data or eval_set, whichever a row of the plan is from. It becomes a row of that. */
static inline const hr_training *hr_boost_source(const hr_boost_setup *setup, int64_t *row) {
    if (*row < setup->plan.n_training_rows) return setup->training;
    *row -= setup->plan.n_training_rows;
    return setup->training->valid;
}

/* Passes on a failure whose message names a row of `source`, and says so if that is eval_set. */
hr_status hr_boost_blame(hr_context *ctx, const hr_boost_setup *setup, const hr_training *source,
                         hr_status status);

/* A row's target as it was given. A class is its index within its output. */
static inline double hr_boost_target(const hr_boost_setup *setup, int64_t row, int64_t output) {
    const hr_training *source = hr_boost_source(setup, &row);
    const int64_t at = row * setup->plan.n_outputs + output;
    if (!source->row_class) return source->targets[at];
    return (double)(source->row_class[at] - setup->training->class_starts[output]);
}
