/* Where a node has many rows for the ranks that they span, counting takes the place of sorting. */
#pragma once

#include "backend/cpu/forest/column.h"

void hr_histogram_carve(hr_grower *g, hr_arena *arena);

bool hr_histogram_pays(const hr_grower *g, const hr_node *node, const hr_column_reading *reading);

/* As hr_keys_sort() of the reading's ranks, but rows of one rank and class become one tally. */
void hr_histogram_merge(hr_grower *g, const hr_node *node, hr_column_reading *reading);
