/* Sharing the classes of a round among GPUs, which are ranks that share by tasks. Each has all rows
 * and all scores, and grows the trees of its own classes. Otherwise these do nothing. */
#pragma once

#include "boost/waves.h"
#include "data/learner.h"

/* The operation of hr_learner. */
int64_t hr_boost_count_shares(const hr_training *training);

/* Before the draw: the lanes of the others draw no rows, and so get a lone leaf of 0. */
void hr_boost_divide_classes(const hr_waves *waves);

/* After the growth: brings in their lanes and trees, and harvests those. */
hr_status hr_boost_join_classes(hr_waves *waves);
