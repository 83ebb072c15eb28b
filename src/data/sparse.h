/* Sparse rows in the layouts that kernels read. Valid as C17 and as CUDA.
 *
 * ELLPACK-R, ERTILP and SERTILP are one structure. Rows are cut into slices; within a slice, each
 * row is padded to the longest, and the rows take turns to store `run` entries each, so that GPU
 * threads on neighbouring rows read neighbouring memory. Padding is value 0 in column 0. */
#pragma once

#include "core/base.h"

typedef enum hr_sparse_layout {
    HR_SPARSE_CSR,
    HR_SPARSE_ELLPACK_R,
    HR_SPARSE_ERTILP,
    HR_SPARSE_SERTILP
} hr_sparse_layout;

/* The three parameters of the ELLPACK family. */
typedef struct hr_ellpack {
    int32_t run;        /* T, the threads that share a row. */
    int32_t prefetch;   /* P, the entries that each loads ahead; rows are padded to T P. */
    int64_t slice_rows; /* H. */
} hr_ellpack;

enum { HR_ELLPACK_RUN = 4, HR_ELLPACK_PREFETCH = 2, HR_ELLPACK_SLICE_ROWS = 64 };

HR_HD hr_ellpack hr_ellpack_of(hr_sparse_layout layout, int64_t n_rows) {
    hr_ellpack shape = {HR_ELLPACK_RUN, HR_ELLPACK_PREFETCH, n_rows};
    if (layout == HR_SPARSE_ELLPACK_R) shape.run = shape.prefetch = 1;
    if (layout == HR_SPARSE_SERTILP) shape.slice_rows = HR_ELLPACK_SLICE_ROWS;
    return shape;
}

typedef struct hr_sparse {
    hr_sparse_layout layout;
    hr_dtype dtype; /* Of `values`: HR_F32 or HR_F64. */
    int64_t n_rows, n_cols;
    int64_t n_slots; /* In `columns` and `values`, padding included. */

    int64_t *starts;  /* The first slot of each row (CSR) or slice, and then n_slots. */
    int32_t *lengths; /* The entries of each row, without padding. */
    int32_t *columns; /* They rise strictly within a row. */
    void *values;
} hr_sparse;

HR_HD int64_t hr_sparse_n_starts(const hr_sparse *m) {
    if (m->layout == HR_SPARSE_CSR) return m->n_rows + 1;
    return m->layout == HR_SPARSE_SERTILP ? hr_ceil_div(m->n_rows, HR_ELLPACK_SLICE_ROWS) + 1 : 2;
}

/* Where a row's entries are: entry j is in slot first + j / run * stride + j % run. */
typedef struct hr_sparse_row {
    int64_t first, stride;
    int32_t run, length;
} hr_sparse_row;

HR_HD hr_sparse_row hr_sparse_row_of(const hr_sparse *m, int64_t row) {
    hr_sparse_row found = {0, 1, 1, m->lengths[row]};
    if (m->layout == HR_SPARSE_CSR) {
        found.first = m->starts[row];
        return found;
    }
    const hr_ellpack shape = hr_ellpack_of(m->layout, m->n_rows);
    const int64_t slice = m->layout == HR_SPARSE_SERTILP ? row / HR_ELLPACK_SLICE_ROWS : 0;
    found.first = m->starts[slice] + (row - slice * shape.slice_rows) * shape.run;
    found.stride = shape.slice_rows * shape.run;
    found.run = shape.run;
    return found;
}

HR_HD int64_t hr_sparse_slot(hr_sparse_row row, int32_t j) {
    return row.first + j / row.run * row.stride + j % row.run;
}

/* The slot of entry j + 1 from that of entry j, without a division. */
HR_HD int64_t hr_sparse_slot_after(hr_sparse_row row, int32_t j, int64_t slot) {
    const int32_t in_run = row.run - 1;
    return slot + ((j & in_run) == in_run ? row.stride - in_run : 1);
}

/* The slots in all and, if `starts` is given, where each slice begins. CSR is the case of one row
 * to a slice, with nothing to round up to. */
static inline int64_t hr_sparse_lay_out(hr_sparse_layout layout, const int32_t *lengths,
                                        int64_t n_rows, int64_t *starts) {
    const hr_ellpack by_rows = {1, 1, 1};
    const hr_ellpack shape = layout == HR_SPARSE_CSR ? by_rows : hr_ellpack_of(layout, n_rows);
    const int64_t step = (int64_t)shape.run * shape.prefetch;
    int64_t n_slots = 0;
    for (int64_t first = 0; first < n_rows; first += shape.slice_rows) {
        int64_t width = 0;
        for (int64_t row = first; row < hr_min(n_rows, first + shape.slice_rows); row++)
            width = hr_max(width, lengths[row]);
        if (starts) *starts++ = n_slots;
        n_slots += (step > 1 ? hr_round_up(width, step) : width) * shape.slice_rows;
    }
    return n_slots;
}
