/* Rows that are spread over several ranks, which threads play. */
#pragma once

#include "core/joint.h"

enum { MOST_RANKS = 3 };

/* It must make no assertions, and may change its context's settings. */
typedef hr_status rank_work(hr_context *ctx, int rank, void *user);

typedef struct rank_ending {
    hr_status status;
    const char *message;
} rank_ending;

/* Calls `work` on every rank at once, as one joint call, and checks that all end alike. */
rank_ending try_on_ranks(int n_ranks, hr_sharing sharing, rank_work *work, void *user);

/* The same by rows, where it must succeed. */
void run_on_ranks(int n_ranks, rank_work *work, void *user);

/* What a rank is given. A NULL `device` is the one under test. */
typedef struct rank_part {
    const hr_options *options;
    const hr_data *data;
    const char *device, *threads;
} rank_part;

/* Trains on all parts together, and returns the one model that every rank must end with. */
hr_model *fit_on_ranks(const rank_part *parts, int n_ranks);
