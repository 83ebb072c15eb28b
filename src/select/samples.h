/* Samples of the rows, each within the next, on which a search is narrowed. */
#pragma once

#include "select/problem.h"

enum { HR_LEAST_CLASS_ROWS = 20 };

/* Gives each row a level: the sample of some share of the rows is those whose level is below it.
 * Each class has that share of its rows, but at least `least`; queries to rank stay whole. */
hr_status hr_samples_draw(hr_context *ctx, const hr_problem *problem, uint64_t seed, int64_t least,
                          double *levels);

int64_t hr_samples_count(const double *levels, int64_t n_rows, double share);

/* Appends `whole` with samples of its training and its test rows. A list that would be empty stays
 * as it is. */
hr_status hr_samples_cut(hr_context *ctx, const hr_splits *whole, const double *levels,
                         double train_share, double test_share, hr_splits *splits);
