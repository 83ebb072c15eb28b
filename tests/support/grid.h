/* A learner's batches of trials, against models that are trained and asked one at a time. */
#pragma once

#include "data/learner.h"
#include "support/harness.h"

enum { N_SPLITS = 3, MAX_CANDIDATES = 64 };

typedef struct grid {
    hr_context *ctx;
    const hr_data *data;
    const hr_learner *learner;
    const hr_options *candidates[MAX_CANDIDATES];
    hr_row_split splits[N_SPLITS];
    hr_trials trials;
    int n_delivered[MAX_CANDIDATES * N_SPLITS];
    int n_failed;
    int64_t checked_every; /* Of the trials, to compare with a separate fit. */
} grid;

/* Each of the last settings with three values of C, which are out of order. Splits leave out the
 * last `n_unused` rows, and list the others backwards. */
#define NEW_GRID(n_unused, learner, exact, ctx, data, common, ...)                                 \
    new_grid(ctx, data, n_unused, learner, common " " exact, (const char *[]){__VA_ARGS__, NULL})
grid *new_grid(hr_context *ctx, const hr_data *data, int64_t n_unused, const char *learner,
               const char *common, const char **axis);

/* Checks the trials that batches settle, and returns how many they are. */
int64_t run_batches(grid *g);
void assert_all_batched(grid *g);
