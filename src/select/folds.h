/* The splits of a search. */
#pragma once

#include "select/problem.h"

/* Appends the splits that `search` was given, or else those of its settings, in which rows ascend.
 * `*kind` is a literal that names the way taken. Warns of classes with fewer rows than folds. */
hr_status hr_folds_make(hr_context *ctx, const hr_search *search, const hr_problem *problem,
                        hr_splits *splits, const char **kind);
