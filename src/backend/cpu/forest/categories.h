/* Putting a node's categories in the order in which it cuts them. */
#pragma once

#include "backend/cpu/forest/column.h"

/* Lists the categories of a reading of every row in the grower, and replaces ranks by places. */
void hr_place_categories(hr_grower *g, const hr_node *node, hr_column_reading *reading);
