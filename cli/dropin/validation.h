/* Cross-validation on the originals' folds, which the library solves as one batch. */
#pragma once

#include "folds.h"
#include "scores.h"
#include "training.h"

/* A search whose splits are the folds in [first, last). */
hr_search *search_over(const folds *f, int64_t first, int64_t last, const hr_options *settings);

/* Scores each row's prediction by the model that did not see it, over all rows at once. */
scores validate(const training *t, const folds *f, bool by_probability);

/* The result of -v, in LIBSVM's and LIBLINEAR's words. */
void print_validation(scores s, bool regresses);
