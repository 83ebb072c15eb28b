/* The SHAP values of an ensemble. tree/shap_walk.h defines them. */
#pragma once

#include "data/data.h"
#include "tree/shap_plan.h"

/* One for each of a row's sums, except that the first of two classes has none. */
int64_t hr_shap_count_outputs(const hr_ensemble *trees);

/* Writes to the host rows x outputs runs: a value for each player, and then the base value. A run
 * adds up to the row's mean over the trees, plus that output's entry of `offsets` unless that is
 * NULL. The bits are the same on every device. */
hr_status hr_trees_shap(hr_context *ctx, const hr_ensemble *trees, hr_players players,
                        const double *offsets, const hr_data *data, double *out);
