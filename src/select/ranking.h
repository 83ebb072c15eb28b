/* Scores of the order that predictions give the rows of each query. */
#pragma once

#include "core/arrays.h"
#include "core/context.h"
#include "data/data.h"

/* Adds to `scores` what hr_model_evaluate() lists for ranking, over the queries of all ranks.
 * `data` has groups, each whole on one rank, and one finite number as each row's target. */
hr_status hr_score_ranking(hr_context *ctx, const hr_data *data, const double *predicted,
                           hr_arrays *scores);
