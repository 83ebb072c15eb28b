/* Rows that are spread over several ranks, which threads play. */
#pragma once

#include "hedgerow.h"

enum { MOST_RANKS = 3 };

/* Calls `work` on every rank at once, with a context that has their collective, and expects HR_OK.
 * It must make no assertions, and may change its context's settings. */
void run_on_ranks(int n_ranks, hr_status (*work)(hr_context *ctx, int rank, void *user),
                  void *user);

/* What a rank is given. A NULL `device` is the one under test. */
typedef struct rank_part {
    const hr_options *options;
    const hr_data *data;
    const char *device, *threads;
} rank_part;

/* Trains on all parts together, and returns the one model that every rank must end with. */
hr_model *fit_on_ranks(const rank_part *parts, int n_ranks);
