/* The boosting learner: its options, and the operations that make it up. */
#pragma once

#include "data/learner.h"

enum {
    HR_BOOST_TASK,
    HR_BOOST_BUDGET,
    HR_BOOST_LOSS,
    HR_BOOST_QUANTILE,
    HR_BOOST_DELTA,
    HR_BOOST_POWER,
    HR_BOOST_CUSTOM_LOSS,
    HR_BOOST_CLASS_WEIGHT,
    HR_BOOST_MONOTONIC_CST,
    HR_BOOST_INTERACTION_CST,
    HR_BOOST_MAX_ITER,
    HR_BOOST_EARLY_STOPPING,
    HR_BOOST_N_ITER_NO_CHANGE,
    HR_BOOST_EVAL_SET,
    HR_BOOST_CALIBRATE,
    HR_BOOST_SEED,
    HR_BOOST_WARM_START,
    HR_BOOST_CHECKPOINT,
    HR_BOOST_N_OPTIONS
};

/* The positions of the options' words. Those of `loss` are hr_loss_kind. */
enum { HR_BOOST_INFER, HR_BOOST_CLASSIFY, HR_BOOST_REGRESS, HR_BOOST_RANK };
enum { HR_BOOST_UNWEIGHTED, HR_BOOST_BALANCED };

extern const hr_option_table hr_boost_options;
extern const hr_learner hr_boost_learner;

/* The operations of hr_learner. */
hr_purpose hr_boost_purpose(const hr_options *options);
hr_status hr_boost_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays);
