/* Transposes rows into panels. */
#include "backend/cpu/svm/panels.h"

enum { GROUP = 4 }; /* Divides the length of every vector. */

static int64_t row_at(hr_row_list list, int64_t i) { return list.ids[hr_min(i, list.n - 1)]; }

/* Where row i begins, and the distance between its columns. */
static float *place_of(const hr_panels *panels, int64_t i, int64_t *stride) {
    const int64_t lane = i % panels->width;
    const hr_panels panel = hr_panels_part(panels, i - lane, panels->width);
    *stride = panel.n;
    return panel.values + lane;
}

static void copy_dense(const hr_panels *panels, hr_row_list list) {
    const int64_t n_cols = panels->n_cols;
    for (int64_t i = 0; i < panels->n; i += GROUP) {
        const float *from[GROUP];
        for (int g = 0; g < GROUP; g++) from[g] = list.rows->values + row_at(list, i + g) * n_cols;
        int64_t stride = 0;
        float *restrict to = place_of(panels, i, &stride);
        for (int64_t c = 0; c < n_cols; c++, to += stride)
            for (int g = 0; g < GROUP; g++) to[g] = from[g][c];
    }
}

static void scatter(const hr_panels *panels, hr_row_list list, bool erase) {
    const hr_rows *rows = list.rows;
    for (int64_t i = 0; i < panels->n; i++) {
        const int64_t row = row_at(list, i);
        int64_t stride = 0;
        float *to = place_of(panels, i, &stride);
        for (int64_t e = rows->starts[row]; e < rows->starts[row + 1]; e++)
            to[rows->entries[e].column * stride] = erase ? 0.0F : rows->entries[e].value;
    }
}

void hr_panels_fill(const hr_panels *panels, hr_row_list list) {
    for (int64_t i = 0; i < panels->n; i++) panels->norms[i] = list.rows->norms[row_at(list, i)];
    if (list.rows->sparse) scatter(panels, list, false);
    else copy_dense(panels, list);
}

void hr_panels_erase(const hr_panels *panels, hr_row_list list) {
    if (list.rows->sparse) scatter(panels, list, true);
}
