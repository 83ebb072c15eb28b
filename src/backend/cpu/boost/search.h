/* Finding a node's best cut. */
#pragma once

#include "backend/cpu/boost/grower.h"

/* Returns whether the best offer pays. If not, it has only its feature, gain and merit. */
bool hr_node_search(const hr_boost_grower *g, int32_t node, const hr_profile *profile,
                    hr_offer *best);
