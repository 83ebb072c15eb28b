/* Growing a round's trees from their drawn rows, in waves.
 *
 * A wave takes some open nodes one level down: build their histograms, reduce those over the ranks,
 * search them, and commit the splits. Which nodes it has depends on sums over all ranks alone, so
 * ranks stay in step, whatever their back ends. */
#pragma once

#include "boost/division.h"

typedef struct hr_waves {
    hr_context *ctx;
    const hr_boost_plan *plan;
    const hr_boost_backend *backend;
    hr_boost_grower *grower;
    hr_thicket thicket; /* Its lanes start as zeros. */

    int32_t size;       /* The most nodes in a wave. */
    int64_t large_rows; /* The fewest in a node that takes its histogram from its parent's. */
    hr_wave wave, next_wave;
    int32_t *aside; /* Open nodes that are in neither. */
    int32_t n_aside;
    int64_t *residuals;
    hr_division division;
    bool is_driven; /* Else the back end grows the trees by itself, and there are no buds. */
} hr_waves;

/* Opens the worker's grower, whose failures it passes on. The caller closes the waves, also on
 * failure. */
hr_status hr_waves_open(const hr_worker *worker, const hr_boost_plan *plan, hr_waves *waves);
void hr_waves_close(hr_waves *waves);

/* The back end's operations of these names, with their results summed over the ranks. */
hr_status hr_waves_measure(hr_waves *waves, const float *given);
hr_status hr_waves_draw(hr_waves *waves);

/* Grows the thicket by the lanes' rules, and harvests it. */
hr_status hr_waves_grow(hr_waves *waves);

/* Harvests twigs that were grown elsewhere. The lanes stay as they are. */
hr_status hr_waves_adopt(hr_waves *waves);
