/* The scores of one trial. */
#pragma once

#include "select/scoring.h"

/* Fills `scores`, which has a place for each hr_metric, with the means over the outputs of at least
 * the metrics of `scoring`. One that the test rows leave undefined is NaN.
 * HR_ERR_UNSUPPORTED if a metric that was named needs probabilities, and there are none. */
hr_status hr_trial_score(hr_context *ctx, const hr_problem *problem, const hr_scoring *scoring,
                         const hr_row_split *split, const hr_trial *trial, double *scores);
