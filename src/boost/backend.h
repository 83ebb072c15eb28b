/* What boosting needs from a back end, beside tree/backend.h. Valid as C17 and as CUDA.
 *
 * A round is measure, draw, plant, waves until no node is open, and harvest. Each of the four reads
 * its part of the lanes, and adds its results to them. */
#pragma once

#include "boost/node.h"

/* A back end's state for one fit. */
typedef struct hr_boost_grower hr_boost_grower;

/* A round's trees in host memory, until the next round. Lane l's root is twigs[l * stride]. */
typedef struct hr_harvest {
    const hr_twig *twigs;
    int64_t stride;
} hr_harvest;

typedef struct hr_boost_backend {
    /* Bins the rows. The plan outlives the grower, which the caller closes if it is set, also on
     * failure. The worker gets no other job meanwhile. Returns HR_ERR_NUMERIC, with no message, if
     * a value is infinite as a float. A GPU never gets very sparse rows. */
    hr_status (*open)(const hr_worker *worker, const hr_boost_plan *plan, hr_boost_grower **grower);
    void (*close)(hr_boost_grower *grower);

    /* Copies out the lanes x rows scores. */
    hr_status (*read_scores)(hr_boost_grower *grower, float *scores);

    /* Finds every row's slopes, their tally and the held-out loss. If the loss is given, `given`
     * has the weighted slopes, all g and then all h, each lanes x rows. */
    hr_status (*measure)(hr_boost_grower *grower, const float *given, hr_boost_lane *lanes);
    hr_status (*draw)(hr_boost_grower *grower, hr_boost_lane *lanes);
    hr_status (*plant)(hr_boost_grower *grower, hr_boost_lane *lanes);

    /* A wave takes the open nodes of all lanes one level down. It builds histograms, sums them over
     * the ranks, searches them, and commits the splits. `reduce` is NULL where the back end's nodes
     * have no order that ranks would agree on. A back end may return before the work is done, and
     * so claim that nodes are open for a wave or two after the last. It may also set small nodes
     * aside, to grow them at the harvest. */
    hr_status (*build)(hr_boost_grower *grower);
    hr_status (*reduce)(hr_boost_grower *grower);
    hr_status (*search)(hr_boost_grower *grower);
    hr_status (*commit)(hr_boost_grower *grower, bool *any_open);

    /* Settles the leaves, adds them to the scores of all rows, and sums the held-out gain. */
    hr_status (*harvest)(hr_boost_grower *grower, hr_boost_lane *lanes, hr_harvest *trees);
} hr_boost_backend;
