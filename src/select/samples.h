/* Samples of the rows, each within the next, on which a search is narrowed. */
#pragma once

#include "select/problem.h"

/* Gives each row a level: the sample of some share of the rows is those whose level is below it.
 * Each class has that share of its rows, but at least `least`; queries to rank stay whole. */
hr_status hr_samples_draw(hr_context *ctx, const hr_problem *problem, uint64_t seed, int64_t least,
                          double *levels);

/* Appends `whole` without the rows outside a sample. A list that would be empty stays as it is. */
hr_status hr_samples_cut(hr_context *ctx, const hr_splits *whole, const double *levels,
                         double share, hr_splits *splits);
