/* Tiles of kernel values: their two operands, and the vector routines that compute them.
 *
 * One operand is a list of rows, read where they lie, one number at a time. The other is copied
 * into panels, transposed, so that a vector holds one column of several rows.
 *
 * A product is always one chain of additions in the order of the columns. Skipping a zero
 * does not change that chain, so K(a, b) has the same bits as K(b, a), in any tile and in any
 * form of the rows, and equal rows are at a distance of exactly 0. */
#pragma once

#include "backend/cpu/isa.h"
#include "data/sparse.h"
#include "svm/kernel.h"

typedef struct hr_nonzero {
    uint32_t column;
    hr_real value;
} hr_nonzero;

typedef enum hr_row_form {
    HR_FORM_DENSE,
    HR_FORM_COMPACT, /* Dense rows without their zeros. Their panels are dense. */
    HR_FORM_SPARSE,  /* Their panels have only the columns that their own rows use. */
    HR_FORM_TABLE    /* No rows, but their kernel values. */
} hr_row_form;

/* K(a, b), for row a of a panel and row b of a list, is at rows[a] row_stride + columns[b]
 * col_stride. Where a map is NULL, the number itself is the place. */
typedef struct hr_kernel_table {
    const void *values;
    hr_dtype dtype;
    int64_t row_stride, col_stride;
    const int64_t *rows, *columns;
    int64_t cost; /* What hr_rows_cost() says, since it shapes the solver's path. */
} hr_kernel_table;

/* Rows less their shift. */
typedef struct hr_rows {
    int64_t n_rows, n_cols;
    hr_row_form form;
    bool chi2;           /* Which product they take part in. Chi-square rows are never dense. */
    hr_real *values;     /* Dense: row-major. */
    hr_nonzero *entries; /* Compact: those of row i, from starts[i] to starts[i + 1]. */
    int64_t *starts;
    const hr_sparse *sparse;
    hr_kernel_table table;
    int64_t n_entries; /* That are not 0: known for compact and sparse rows. */
    hr_real *norms;    /* Squared. A table has none. */
} hr_rows;

/* Some of those rows, by number. */
typedef struct hr_row_list {
    const hr_rows *rows;
    const int32_t *ids;
    int64_t n;
} hr_row_list;

/* `n` rows in panels of `width`, the last of which may be narrower. In a panel of w rows, column c
 * of row i is at c w + i. Rows with finite values pad n to whole vectors. */
typedef struct hr_panels {
    int64_t n, n_cols, width;
    hr_real *values, *norms;
    /* For sparse rows, each panel maps `n_mapped` columns to its own. Those that it lacks go to its
     * column 0, which holds zeros. */
    uint32_t *slots;
    int64_t n_mapped;
    int64_t *offsets; /* For a table, where each row starts. */
} hr_panels;

/* Sets of weights for the rows of some panels: set s starts at s * stride. Padding weighs 0. */
typedef struct hr_weights {
    const double *values;
    int64_t n_sets, stride;
} hr_weights;

enum {
    HR_STRIP_ROWS = 6, /* Lists are read this many rows at a time; the remainder is slower. */
    HR_MAX_PANEL_WIDTH = 8 * HR_MAX_LANES
};

typedef struct hr_tile_routines {
    /* The width that panels must have to meet dense rows, and at most for the others. */
    int64_t dense_width, sparse_width;

    /* Fills in the norms of rows [first, first + n). */
    void (*measure)(const hr_rows *rows, int64_t first, int64_t n);

    /* out[i * stride + j] = K(row i of the list, row j of the panels). */
    void (*values)(hr_kernel kernel, hr_row_list list, const hr_panels *panels, hr_real *out,
                   int64_t stride);

    /* sums[i * n_sets + s] = the sum over j of weight j of set s times that same value, in double.
     * The values never leave the first-level cache. `scratch` has room for HR_MAX_LANES / 2 times
     * as many numbers as `sums`. */
    void (*weigh)(hr_kernel kernel, hr_row_list list, const hr_panels *panels, hr_weights weights,
                  double *scratch, double *sums);

    /* sums[i] += weights[j] * lines[j][i] for each j in turn, for i < n padded to whole vectors. */
    void (*add_lines)(const hr_real *const *lines, const double *weights, int64_t n_lines,
                      int64_t n, double *sums);
} hr_tile_routines;

/* Rows [first, first + n) of `panels`, or as many as there are; `first` starts a panel. */
static inline hr_panels hr_panels_part(const hr_panels *panels, int64_t first, int64_t n) {
    hr_panels part = *panels;
    part.n = hr_min(n, panels->n - first);
    part.values += first * panels->n_cols;
    part.norms += first;
    if (part.n_mapped > 0) part.slots += first / panels->width * panels->n_mapped;
    if (part.offsets) part.offsets += first;
    return part;
}

static inline hr_row_list hr_row_list_part(hr_row_list list, int64_t first, int64_t n) {
    const hr_row_list part = {list.rows, list.ids + first, hr_min(n, list.n - first)};
    return part;
}
