/* The best guess that looks at no column. */
#pragma once

#include "select/contest.h"

/* Scores on every split, by row weight, the mean target of its training rows, or their commonest
 * class with the classes' shares as probabilities. `card` is open. */
hr_status hr_baseline_score(hr_context *ctx, const hr_contest *contest, hr_card *card);
