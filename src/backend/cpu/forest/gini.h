/* Gini's scores for all cuts of a column at once, from a table with a mass for each class and rank.
 * It finds the cut that hr_sweep_column() would, in the usual case and where ranks are few. */
#pragma once

#include "backend/cpu/forest/column.h"

/* Each of these searches replaces `best`, which is of an earlier column, by a cut that beats it. */

bool hr_gini_suits_reading(const hr_grower *g, const hr_node *node,
                           const hr_column_reading *reading);
void hr_gini_search_reading(hr_grower *g, const hr_node *node, const hr_column_reading *reading,
                            hr_cut *best);

/* A large node fills the table straight from a dense column. Returns whether that varies. */
bool hr_gini_suits_column(const hr_grower *g, const hr_node *node, int64_t column);
bool hr_gini_search_column(hr_grower *g, const hr_node *node, int64_t column, hr_cut *best);
