/* The rows of a node: drawing the root's, summing them, and parting them between the children. */
#pragma once

#include "backend/cpu/forest/column.h"

enum { HR_TOTAL_COPIES = 4 }; /* The grower's totals have room for so many sets. */

/* The root of the grower's tree. */
hr_node hr_rows_draw(hr_grower *g);

/* Sums a node's rows, into the node and the grower. Returns whether their answers differ. */
bool hr_rows_open(hr_grower *g, hr_node *node);

/* Makes copies of the node one level down, each with the rows on its side of a cut. */
void hr_rows_part(const hr_grower *g, const hr_node *node, const hr_column_reading *column,
                  const hr_cut *cut, hr_node children[2]);
