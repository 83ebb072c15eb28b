/* The search for a node's best cut. */
#pragma once

#include "backend/cpu/forest/grower.h"

/* Of an opened node; its score is HR_NO_SCORE if no cut is allowed, or the tree is dropped. */
hr_cut hr_best_cut(hr_grower *g, const hr_node *node);
