/* Scoring every cut of a column whose tallies are in order of rank. */
#pragma once

#include "backend/cpu/forest/column.h"

/* Replaces `best`, which is of an earlier column, by any allowed cut that beats it. */
void hr_sweep_column(hr_grower *g, const hr_node *node, const hr_column_reading *reading,
                     hr_cut *best);
