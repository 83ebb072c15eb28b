/* A round as an entry of a checkpoint: the held-out losses before it, its lanes and its twigs.
 * Scores are not kept, so an entry does not grow with the rows, or depend on how they are spread.
 */
#pragma once

#include "boost/backend.h"
#include "io/journal.h"

/* There is a loss for each output. */
hr_status hr_record_round(hr_context *ctx, const hr_boost_plan *plan, const hr_thicket *thicket,
                          const double *losses, hr_journal *journal);

/* Reads the round at byte `*at`, and moves that on. False if it is no round of this plan. */
bool hr_recall_round(const hr_boost_plan *plan, const hr_bytes *entries, int64_t *at,
                     hr_thicket *thicket, double *losses);
