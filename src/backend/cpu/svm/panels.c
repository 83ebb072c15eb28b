/* Transposes rows into panels. */
#include "backend/cpu/svm/panels.h"

#include <string.h>

enum {
    GROUP = HR_BY_PRECISION(4, 2), /* Divides the length of every vector. */
    /* Sparse panels grow with the square of their width, so long rows get narrower ones. */
    SPARSE_PANEL_BYTES = 4 << 20
};

int64_t hr_panel_width(const hr_isa *isa, hr_row_form form) {
    return form == HR_FORM_DENSE ? isa->tile->dense_width : isa->tile->sparse_width;
}

/* No `n` rows use more columns than this. A few long rows count once, and not n times. */
static int64_t most_columns(const hr_rows *rows, int64_t n) {
    const int64_t usual = 2 * hr_ceil_div(rows->n_entries, hr_max(1, rows->n_rows));
    int64_t longest = 0;
    int64_t excess = 0;
    for (int64_t i = 0; i < rows->n_rows; i++) {
        longest = hr_max(longest, rows->sparse->lengths[i]);
        excess += hr_max(0, rows->sparse->lengths[i] - usual);
    }
    return hr_min(hr_min(rows->n_cols, rows->n_entries), hr_min(n * longest, n * usual + excess));
}

hr_panel_shape hr_panel_shape_of(const hr_isa *isa, const hr_rows *rows, int64_t most) {
    int64_t width = hr_min(hr_panel_width(isa, rows->form), hr_round_up(most, isa->n_lanes));
    if (rows->form != HR_FORM_SPARSE)
        return (hr_panel_shape){width, rows->form == HR_FORM_TABLE ? 0 : rows->n_cols, 0};
    const int64_t length = rows->n_entries / hr_max(1, rows->n_rows);
    while (width > isa->n_lanes &&
           hr_min(rows->n_cols, width * length) * width * (int64_t)sizeof(hr_real) >
               SPARSE_PANEL_BYTES)
        width = hr_round_up(width / 2, isa->n_lanes);
    return (hr_panel_shape){width, 1 + most_columns(rows, hr_min(width, most)), rows->n_cols};
}

void hr_panels_carve(hr_panels *room, hr_arena *arena, int64_t n, int64_t n_cols, int64_t n_slots) {
    *room = (hr_panels){.n = n, .n_cols = n_cols};
    HR_CARVE(arena, room->values, hr_product(n, n_cols));
    HR_CARVE(arena, room->norms, n);
    HR_CARVE(arena, room->slots, n_slots);
    HR_CARVE(arena, room->offsets, n);
    if (arena->memory) memset(room->slots, 0, n_slots * sizeof *room->slots);
}

void hr_panels_clear(const hr_panels *panels) {
    memset(panels->values, 0, panels->n * panels->n_cols * sizeof *panels->values);
}

static int64_t row_at(hr_row_list list, int64_t i) { return list.ids[hr_min(i, list.n - 1)]; }

/* Where row i begins, and the distance between its columns. */
static hr_real *place_of(const hr_panels *panels, int64_t i, int64_t *stride) {
    const int64_t lane = i % panels->width;
    const hr_panels panel = hr_panels_part(panels, i - lane, panels->width);
    *stride = panel.n;
    return panel.values + lane;
}

static void copy_dense(const hr_panels *panels, hr_row_list list) {
    const int64_t n_cols = panels->n_cols;
    for (int64_t i = 0; i < panels->n; i += GROUP) {
        const hr_real *from[GROUP];
        for (int g = 0; g < GROUP; g++) from[g] = list.rows->values + row_at(list, i + g) * n_cols;
        int64_t stride = 0;
        hr_real *restrict to = place_of(panels, i, &stride);
        for (int64_t c = 0; c < n_cols; c++, to += stride)
            for (int g = 0; g < GROUP; g++) to[g] = from[g][c];
    }
}

static void scatter(const hr_panels *panels, hr_row_list list, bool erase) {
    const hr_rows *rows = list.rows;
    for (int64_t i = 0; i < panels->n; i++) {
        const int64_t row = row_at(list, i);
        int64_t stride = 0;
        hr_real *to = place_of(panels, i, &stride);
        for (int64_t e = rows->starts[row]; e < rows->starts[row + 1]; e++)
            to[rows->entries[e].column * stride] = erase ? 0.0F : rows->entries[e].value;
    }
}

/* Gives each column that the rows use a slot of one panel, in the order that they are met. */
static void fill_slots(const hr_panels *panel, hr_row_list list) {
    const hr_sparse *sparse = list.rows->sparse;
    const hr_real *values = sparse->values;
    uint32_t n_slots = 0;
    memset(panel->values, 0, panel->n * sizeof(hr_real));
    for (int64_t i = 0; i < list.n; i++) {
        const hr_sparse_row row = hr_sparse_row_of(sparse, list.ids[i]);
        for (int32_t j = 0; j < row.length; j++) {
            const int64_t at = hr_sparse_slot(row, j);
            uint32_t *slot = &panel->slots[sparse->columns[at]];
            if (*slot == 0) {
                *slot = ++n_slots;
                memset(panel->values + n_slots * panel->n, 0, panel->n * sizeof(hr_real));
            }
            panel->values[*slot * panel->n + i] = values[at];
        }
    }
}

static void erase_slots(const hr_panels *panel, hr_row_list list) {
    const hr_sparse *sparse = list.rows->sparse;
    for (int64_t i = 0; i < list.n; i++) {
        const hr_sparse_row row = hr_sparse_row_of(sparse, list.ids[i]);
        for (int32_t j = 0; j < row.length; j++)
            panel->slots[sparse->columns[hr_sparse_slot(row, j)]] = 0;
    }
}

static void for_each_panel(const hr_panels *panels, hr_row_list list,
                           void (*act)(const hr_panels *panel, hr_row_list list)) {
    for (int64_t first = 0; first < list.n; first += panels->width) {
        const hr_panels panel = hr_panels_part(panels, first, panels->width);
        act(&panel, hr_row_list_part(list, first, panels->width));
    }
}

static void find_offsets(const hr_panels *panels, hr_row_list list) {
    const hr_kernel_table *table = &list.rows->table;
    for (int64_t i = 0; i < panels->n; i++) {
        const int64_t row = row_at(list, i);
        panels->offsets[i] = (table->rows ? table->rows[row] : row) * table->row_stride;
    }
}

void hr_panels_fill(const hr_panels *panels, hr_row_list list) {
    switch (list.rows->form) {
    case HR_FORM_TABLE: find_offsets(panels, list); return;
    case HR_FORM_DENSE: copy_dense(panels, list); break;
    case HR_FORM_COMPACT: scatter(panels, list, false); break;
    case HR_FORM_SPARSE: for_each_panel(panels, list, fill_slots); break;
    }
    for (int64_t i = 0; i < panels->n; i++) panels->norms[i] = list.rows->norms[row_at(list, i)];
}

void hr_panels_erase(const hr_panels *panels, hr_row_list list) {
    if (list.rows->form == HR_FORM_COMPACT) scatter(panels, list, true);
    if (list.rows->form == HR_FORM_SPARSE) for_each_panel(panels, list, erase_slots);
}
