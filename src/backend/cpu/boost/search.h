/* Finding a node's best cut. */
#pragma once

#include "backend/cpu/boost/grower.h"

/* Returns whether the best offer pays. Fills in the cells of the common bins. */
bool hr_node_search(const hr_boost_grower *g, int32_t node, hr_gh *histogram, hr_offer *best);
