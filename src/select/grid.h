/* The candidates of a search. */
#pragma once

#include "select/problem.h"

/* A copy of `options` with the first value of each axis. The caller frees it, also on failure. */
hr_status hr_grid_first(hr_context *ctx, const hr_axes *axes, const hr_options *options,
                        hr_options **first);

/* Appends the candidates that `search` was given, or those of its grid laid over `first`, or else
 * those of the default search, whose axes go to `defaults`; and to `varied`, the names of the
 * options that tell them apart. The last axis of a grid varies fastest. */
hr_status hr_grid_list(hr_context *ctx, const hr_search *search, const hr_problem *problem,
                       const hr_options *first, hr_axes *defaults, hr_candidates *candidates,
                       hr_strings *varied);

/* Lists the candidates by number, those likely to train fastest first. Unless NULL, `centred` has
 * the axes of their grid, and those nearer to its centre go before all others. */
hr_status hr_grid_order(hr_context *ctx, const hr_candidates *candidates, const hr_axes *centred,
                        int64_t *order);
