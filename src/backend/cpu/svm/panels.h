/* Copies rows into the panels that tiles read. */
#pragma once

#include "backend/cpu/arena.h"
#include "backend/cpu/svm/tile.h"

/* The panels that some rows need. */
typedef struct hr_panel_shape {
    int64_t width, n_cols, n_mapped;
} hr_panel_shape;

int64_t hr_panel_width(const hr_isa *isa, hr_row_form form);

/* For any of the rows, in panels no wider than `most` of them need. */
hr_panel_shape hr_panel_shape_of(const hr_isa *isa, const hr_rows *rows, int64_t most);

/* Room for `n` rows, in panels of up to `n_cols` with `n_slots` between them. */
void hr_panels_carve(hr_panels *room, hr_arena *arena, int64_t n, int64_t n_cols, int64_t n_slots);

/* Makes all of their values 0. */
void hr_panels_clear(const hr_panels *panels);

/* That room as panels for `n` rows, which it pads to whole vectors. */
static inline hr_panels hr_panels_in(hr_panels room, const hr_isa *isa, hr_panel_shape shape,
                                     int64_t n) {
    room.n = hr_round_up(n, isa->n_lanes);
    room.n_cols = shape.n_cols;
    room.width = shape.width;
    room.n_mapped = shape.n_mapped;
    return room;
}

/* Fills `panels`, whose `n` is that of the list, padded to whole vectors. Only the entries of
 * compact rows are written, so for those the values must be zeros; as must the slots for sparse
 * rows. */
void hr_panels_fill(const hr_panels *panels, hr_row_list list);

/* Puts those zeros back, which is cheaper than clearing everything. */
void hr_panels_erase(const hr_panels *panels, hr_row_list list);
