/* Dividing the search of a wave among ranks. Each gets the sums of its own features, searches
 * those, and hears the best offers of the others. */
#pragma once

#include "boost/backend.h"

/* All zeros without other ranks. */
typedef struct hr_division {
    hr_context *ctx;
    const hr_boost_plan *plan;
    int64_t *first_features; /* Of each rank, and the end of the last's. */

    hr_wave batch; /* A few of a wave's nodes, whose whole histograms stay in the cache. */
    int32_t batch_size;
    int32_t *built; /* The places in the wave of the nodes that are built. */

    uint64_t *out, *in; /* A message for each rank, and one from each. */
    hr_span *spans;     /* Of the first, so far. */
    int64_t room;       /* For each of the second. */
    int64_t *offsets;   /* Nodes x ranks: where a node's cells are in a message. */
    hr_offer *offers;   /* Ranks x nodes. */
} hr_division;

/* The caller clears it, also on failure. */
hr_status hr_division_new(hr_context *ctx, const hr_boost_plan *plan, int32_t batch_size,
                          hr_division *division);
void hr_division_clear(hr_context *ctx, hr_division *division);

/* This rank's features. */
hr_span hr_division_features(const hr_division *division);

/* As the back end's `build`, but with the sums of all ranks, and only in those features' cells. */
hr_status hr_division_build(hr_division *division, const hr_boost_backend *backend,
                            hr_boost_grower *grower, const hr_thicket *thicket,
                            const hr_wave *wave);

/* Gives each node the best offer of all ranks. */
hr_status hr_division_choose(const hr_division *division, const hr_wave *wave);
