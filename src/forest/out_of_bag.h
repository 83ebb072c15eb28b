/* Scoring each training row by the trees that did not draw it. */
#pragma once

#include "data/learner.h"
#include "forest/plan.h"
#include "tree/tree.h"

/* A hash of all that decides which rows a tree of a given number draws. */
int64_t hr_forest_draws_hash(const hr_forest_plan *plan);

/* Adds "report/oob_prediction" and "report/oob_score", from the trees that the plan has drawn the
 * rows of: `first` and later. Its matrix must be on the host. */
hr_status hr_forest_out_of_bag(hr_context *ctx, const hr_training *training,
                               const hr_forest_plan *plan, const hr_ensemble *trees, int64_t first,
                               hr_arrays *arrays);
