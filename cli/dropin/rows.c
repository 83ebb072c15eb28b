/* A whole file of LIBSVM text in memory. */
#include "rows.h"

#include <stdlib.h>

#include "lines.h"
#include "tool.h"

/* Makes room for element `n` of an array that is filled in order, by doubling at powers of two. */
static void *with_room(void *array, int64_t n, size_t size) {
    if (n & (n - 1)) return array;
    return need(reallocarray(array, n ? 2 * n : 1, size));
}

static void read_row(lines *in, rows *r) {
    r->labels = with_room(r->labels, r->n_rows, sizeof *r->labels);
    if (!lines_label(in, &r->labels[r->n_rows])) lines_refuse(in);
    int64_t n_entries = r->starts[r->n_rows];
    int64_t index = 0;
    for (double value = 0.0; lines_entry(in, &index, &value); n_entries++) {
        r->indices = with_room(r->indices, n_entries, sizeof *r->indices);
        r->values = with_room(r->values, n_entries, sizeof *r->values);
        r->indices[n_entries] = index;
        r->values[n_entries] = value;
        if (index == 0) r->has_index_zero = true;
    }
    if (index > r->max_index) r->max_index = index;
    r->starts = with_room(r->starts, ++r->n_rows, sizeof *r->starts);
    r->starts[r->n_rows] = n_entries;
}

rows rows_read(FILE *file, const char *path, int64_t min_index) {
    rows r = {.path = path,
              .starts = need(calloc(1, sizeof *r.starts)),
              .indices = need(malloc(sizeof *r.indices)),
              .values = need(malloc(sizeof *r.values))};
    lines in = {.file = file, .path = path, .min_index = min_index};
    while (lines_next(&in)) read_row(&in, &r);
    free(in.text);
    fclose(file);
    if (r.n_rows == 0) quit("ERROR: %s has no rows", path);
    return r;
}

hr_data *rows_to_data(rows *r, int64_t base, int64_t n_cols) {
    int64_t n_kept = 0;
    for (int64_t row = 0, e = 0; row < r->n_rows; row++) {
        for (; e < r->starts[row + 1]; e++) {
            const int64_t column = r->indices[e] < base ? n_cols - 1 : r->indices[e] - base;
            if (column >= n_cols) continue;
            r->indices[n_kept] = column;
            r->values[n_kept++] = r->values[e];
        }
        r->starts[row + 1] = n_kept;
    }
    hr_data *data = NULL;
    must(hr_data_from_csr(tool_context(), r->values, HR_F64, r->indices, r->starts, HR_I64,
                          r->n_rows, n_cols, &data));
    return data;
}

void rows_forget_entries(rows *r) {
    free(r->starts);
    free(r->indices);
    free(r->values);
    r->starts = r->indices = NULL;
    r->values = NULL;
}
