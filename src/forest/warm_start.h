/* Taking over the trees of an earlier forest. */
#pragma once

#include "core/arrays.h"
#include "tree/tree.h"

/* Gives `trees`, as yet without any, a view of those of `model`. Fails unless that is a forest of
 * at most `n_wanted` trees which reads and predicts what the "transform/" of `arrays` says. */
hr_status hr_forest_start_from(hr_context *ctx, const hr_model *model, int64_t n_wanted,
                               const hr_arrays *arrays, hr_ensemble *trees);
