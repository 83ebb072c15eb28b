/* Putting a query about trees to the worker that suits it. */
#pragma once

#include "data/data.h"
#include "tree/backend.h"

/* A number for hr_tree_query that no other ensemble has had. */
uint64_t hr_trees_new_identity(const hr_ensemble *trees);

/* Chooses a worker, and has it answer as hr_tree_query says. `data` may have no rows. */
hr_status hr_trees_ask(hr_context *ctx, const hr_ensemble *trees, uint64_t identity,
                       const hr_data *data, hr_tree_output output, void *out);

/* HR_ERR_DATA, with its place, for a value that is infinite as a float. */
hr_status hr_trees_check_rows(hr_context *ctx, const hr_data *data);

/* Passes on a back end's status, but turns HR_ERR_NUMERIC into the place of the infinite value. */
hr_status hr_trees_explain(hr_context *ctx, const hr_data *data, hr_status status);
