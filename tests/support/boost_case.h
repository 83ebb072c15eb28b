/* Generated data and options for boosting, which last until the test ends. */
#pragma once

#include "boost/loss_kind.h"
#include "support/fit.h"
#include "support/forest_case.h"

typedef struct boost_spec {
    const char *settings; /* Further options, as "max_iter=3 budget=0.5". */
    hr_loss_kind loss;    /* HR_LOSS_AUTO is log_loss if there are classes, else squared_error. */
    int64_t n_classes;    /* Of the first output; each further one has one more. */
    int64_t n_outputs;    /* 0 is 1. */

    /* As in case_spec. Categories need a layout of floats. */
    int64_t n_rows, n_cols, n_categories;
    double zeros, missing;
    case_layout layout;
    bool on_gpu;

    int64_t n_valid; /* The rows of eval_set. */
    case_layout valid_layout;
    bool valid_on_gpu;

    bool weighted; /* Between 1/8 and 8, but for a tenth that are 0. */
    bool grouped;
    bool monotone;
    int64_t n_interaction_groups; /* 0, or at least 3. */
    uint64_t seed;
} boost_spec;

typedef struct boost_case {
    boost_spec spec; /* With its defaults filled in. */
    hr_data *data, *valid;
    hr_options *options;
} boost_case;

#define BOOST_CASE(ctx, ...) boost_case_of(ctx, (boost_spec){__VA_ARGS__})
boost_case boost_case_of(hr_context *ctx, boost_spec spec);

bool boost_is_categorical(const boost_spec *spec, int64_t column);
int boost_direction(const boost_spec *spec, int64_t column);
bool boost_group_has(const boost_spec *spec, int64_t group, int64_t column);

/* The custom loss of the cases: sqrt(1 + error^2). */
int pseudo_huber(void *user, int64_t n_rows, const double *targets, const double *scores,
                 double *loss, double *gradient, double *hessian);

static inline hr_model *fit_case(hr_context *ctx, const boost_case *c) {
    return fit_options(ctx, c->data, c->options);
}

static inline hr_status try_case(hr_context *ctx, const boost_case *c) {
    return try_options(ctx, c->data, c->options);
}
