/* The learner of linear models, and the rows of its option table. */
#pragma once

#include "data/learner.h"

extern const hr_learner hr_linear_learner;
extern const hr_option_table hr_linear_options;

enum {
    HR_LINEAR_TASK,
    HR_LINEAR_LOSS,
    HR_LINEAR_PENALTY,
    HR_LINEAR_L1_RATIO,
    HR_LINEAR_MULTI_CLASS,
    HR_LINEAR_C,
    HR_LINEAR_EPSILON,
    HR_LINEAR_NU,
    HR_LINEAR_HUBER_WIDTH,
    HR_LINEAR_FIT_INTERCEPT,
    HR_LINEAR_INTERCEPT_SCALING,
    HR_LINEAR_PENALIZE_INTERCEPT,
    HR_LINEAR_CLASS_WEIGHT,
    HR_LINEAR_SCALE,
    HR_LINEAR_STANDARDIZE,
    HR_LINEAR_ALPHAS,
    HR_LINEAR_N_FOLDS,
    HR_LINEAR_SEED,
    HR_LINEAR_SOLVER,
    HR_LINEAR_TOL,
    HR_LINEAR_MAX_ITER,
    HR_LINEAR_PRECISION,
    HR_LINEAR_LAYOUT,
    HR_LINEAR_CLASS_ORDER,
    HR_LINEAR_DECISION_SHAPE,
    HR_LINEAR_BREAK_TIES,
    HR_LINEAR_N_OPTIONS
};

/* The words of some options, in their order. */
typedef enum hr_linear_kind {
    HR_AUTO_LOSS,
    HR_SQUARED_HINGE,
    HR_HINGE,
    HR_HUBER_HINGE,
    HR_LOGISTIC_LOSS,
    HR_INSENSITIVE,
    HR_SQUARED_INSENSITIVE,
    HR_ONE_CLASS_LOSS
} hr_linear_kind;
typedef enum hr_scheme { HR_OVR, HR_OVO, HR_ALL_MARGINS, HR_MULTINOMIAL, HR_N_SCHEMES } hr_scheme;
typedef enum hr_method { HR_AUTO_METHOD, HR_NEWTON, HR_BARZILAI, HR_ACCELERATED } hr_method;
enum { HR_L2, HR_L1, HR_ELASTIC_NET, HR_NO_PENALTY };
enum { HR_AS_THE_DATA, HR_IN_FLOAT, HR_IN_DOUBLE };
enum { HR_AUTO_LAYOUT, HR_DENSE_LAYOUT, HR_FIRST_SPARSE_LAYOUT };
enum { HR_LINEAR_NONE, HR_LINEAR_BALANCED }; /* Of class_weight; the first also of alphas. */
enum { HR_BY_CLASS, HR_BY_PAIR };

/* The loss, with "auto" worked out. */
hr_linear_kind hr_linear_kind_of(const hr_options *options);
const char *hr_linear_kind_name(hr_linear_kind kind);
const char *hr_scheme_name(hr_scheme scheme);
hr_purpose hr_linear_purpose(const hr_options *options);
hr_status hr_linear_settle(hr_context *ctx, hr_options *options, hr_task_kind task);

/* The vectors of weights in a model of so many classes, or of none. */
int64_t hr_count_vectors(hr_scheme scheme, int64_t n_classes);

hr_status hr_linear_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays);
hr_status hr_linear_run_trials(hr_context *ctx, const hr_training *training,
                               const hr_trials *trials);
