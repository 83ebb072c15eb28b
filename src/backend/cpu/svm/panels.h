/* Copies rows into the panels that tiles read. */
#pragma once

#include "backend/cpu/svm/tile.h"

static inline int64_t hr_panel_width(const hr_isa *isa, bool sparse) {
    return sparse ? isa->tile->sparse_width : isa->tile->dense_width;
}

/* Fills `panels`, whose `n` is that of the list, padded to whole vectors. Only the entries of
 * sparse rows are written, so for those the panels must hold zeros. */
void hr_panels_fill(const hr_panels *panels, hr_row_list list);

/* After sparse rows, puts those zeros back, which is cheaper than clearing everything. */
void hr_panels_erase(const hr_panels *panels, hr_row_list list);
