/* The scores of a trial that predicts classes. */
#pragma once

#include "select/scoring.h"

/* Sets those of one output in `scores`, which has a place for each hr_metric. */
hr_status hr_trial_score_classes(hr_context *ctx, const hr_problem *problem,
                                 const hr_scoring *scoring, const hr_row_split *split,
                                 const hr_trial *trial, int64_t output, double *scores);
