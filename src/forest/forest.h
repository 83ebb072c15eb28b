/* The random forest learner: its options, and the operations that make it up. */
#pragma once

#include "data/learner.h"

enum {
    HR_FOREST_TASK,
    HR_FOREST_N_ESTIMATORS,
    HR_FOREST_CRITERION,
    HR_FOREST_SPLITTER,
    HR_FOREST_MAX_FEATURES,
    HR_FOREST_SKIP_CONSTANT,
    HR_FOREST_MAX_DEPTH,
    HR_FOREST_MIN_SAMPLES_SPLIT,
    HR_FOREST_MIN_SAMPLES_LEAF,
    HR_FOREST_MIN_WEIGHT_FRACTION_LEAF,
    HR_FOREST_MIN_IMPURITY_DECREASE,
    HR_FOREST_MAX_LEAF_NODES,
    HR_FOREST_CCP_ALPHA,
    HR_FOREST_BOOTSTRAP,
    HR_FOREST_MAX_SAMPLES,
    HR_FOREST_CLASS_WEIGHT,
    HR_FOREST_MONOTONIC_CST,
    HR_FOREST_OOB_SCORE,
    HR_FOREST_SEED,
    HR_FOREST_WARM_START,
    HR_FOREST_CHECKPOINT,
    HR_FOREST_BFS_THRESHOLD,
    HR_FOREST_N_OPTIONS
};

/* The positions of the options' words. */
enum { HR_FOREST_INFER, HR_FOREST_CLASSIFY, HR_FOREST_REGRESS };
enum {
    HR_CRITERION_AUTO,
    HR_CRITERION_GINI,
    HR_CRITERION_ENTROPY,
    HR_CRITERION_LOG_LOSS,
    HR_CRITERION_SQUARED_ERROR,
    HR_CRITERION_FRIEDMAN_MSE,
    HR_CRITERION_POISSON,
    HR_CRITERION_ABSOLUTE_ERROR
};
enum { HR_SPLITTER_BEST, HR_SPLITTER_RANDOM };
enum { HR_FEATURES_AUTO, HR_FEATURES_SQRT, HR_FEATURES_LOG2, HR_FEATURES_ALL };
enum { HR_CLASSES_UNWEIGHTED, HR_CLASSES_BALANCED, HR_CLASSES_BALANCED_SUBSAMPLE };

extern const hr_option_table hr_forest_options;
extern const hr_learner hr_forest_learner;

/* The trees of what hr_forest_learner opens a model as. */
const struct hr_ensemble *hr_forest_trees(const void *predictor);

/* The operations of hr_learner. */
hr_purpose hr_forest_purpose(const hr_options *options);
hr_status hr_forest_train(hr_context *ctx, const hr_training *training, hr_arrays *arrays);
