/* Cross-validating unlike learners, each on as many training rows as time allows. */
#pragma once

#include "select/contest.h"

/* Fills in the cards and fates of the first `n_learners` candidates, but for those that have failed
 * already. All are tested on every test row. `shares` receives the share of the rows, by `levels`,
 * that each was trained on. */
hr_status hr_ladder_climb(hr_context *ctx, hr_contest *contest, int64_t n_learners,
                          const double *levels, double *shares);

/* The share for one more fit of a learner that was scored on `share`: as large as should fit in so
 * many seconds, and no smaller. Without a limit it stays. */
double hr_ladder_last_share(const hr_contest *contest, int64_t c, double share, double seconds);
