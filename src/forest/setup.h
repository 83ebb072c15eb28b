/* From options and data to the plan of a forest. */
#pragma once

#include "data/learner.h"
#include "forest/plan.h"
#include "tree/prune.h"

/* A plan with the arrays behind it. */
typedef struct hr_forest_setup {
    hr_forest_plan plan;
    hr_pruning pruning; /* No limit is INT64_MAX leaves. */

    double *row_weights; /* Times the class weights; NULL if there are neither. */
    int64_t most_weight; /* In any tree, as the plan counts it. */
    int unit_exponent;   /* The widest step of a target is 2 to this power. */

    uint64_t *chances;
    int32_t *weights;
    int64_t *targets;
    hr_target_scale *scales;
    int8_t *monotone;
} hr_forest_setup;

/* The caller clears the set-up, also on failure. */
hr_status hr_forest_set_up(hr_context *ctx, const hr_training *training, hr_forest_setup *setup);
void hr_forest_setup_clear(hr_context *ctx, hr_forest_setup *setup);

/* Its two larger steps, in this order. */
hr_status hr_forest_weigh_rows(hr_context *ctx, const hr_training *training,
                               hr_forest_setup *setup);
hr_status hr_forest_fix_targets(hr_context *ctx, const hr_training *training,
                                hr_forest_setup *setup);

/* An ensemble of the plan's columns, outputs and classes, as yet without trees. */
static inline hr_ensemble hr_forest_shape(const hr_forest_plan *plan) {
    return (hr_ensemble){.n_cols = plan->matrix->n_cols,
                         .n_outputs = plan->n_outputs,
                         .n_classes = plan->n_classes,
                         .class_starts = plan->class_starts,
                         .categorical = plan->categorical};
}
