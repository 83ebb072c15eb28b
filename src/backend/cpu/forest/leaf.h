/* What a leaf holds. */
#pragma once

#include "backend/cpu/forest/grower.h"

/* Makes the node that was opened last a leaf of the draft. */
hr_status hr_add_leaf(hr_grower *g, const hr_node *node);
