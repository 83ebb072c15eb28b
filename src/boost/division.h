/* Dividing the search of a wave among ranks. Each gets the sums of its own features, searches
 * those, and hears the best offers of the others. */
#pragma once

#include "boost/backend.h"

/* All zeros without other ranks, and then the functions do nothing. */
typedef struct hr_division {
    int64_t *first_cells; /* Of each rank's features, and the end of the last's. */
    int64_t *starts;      /* Of each rank's share of what is being exchanged. */
    uint64_t *marks;      /* For each node, a bit for each cell that has rows on any rank. */
    int64_t *sums;        /* Of those cells, one rank's after another. */
    hr_offer *offers;     /* Ranks x nodes. */
} hr_division;

/* The caller clears it, also on failure. */
hr_status hr_division_new(hr_context *ctx, const hr_boost_plan *plan, hr_division *division);
void hr_division_clear(hr_context *ctx, hr_division *division);

/* Sums the histograms that were built. The cells of other ranks' features become zeros, in which a
 * search finds no cut. */
hr_status hr_division_sum(hr_context *ctx, const hr_boost_plan *plan, const hr_division *division,
                          const hr_wave *wave);

/* Gives each node the best offer of all ranks. */
hr_status hr_division_choose(hr_context *ctx, const hr_division *division, const hr_wave *wave);
