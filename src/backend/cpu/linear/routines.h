/* The inner loops of linear models, which vector/ compiles for each instruction set. */
#pragma once

#include "backend/cpu/precision.h"
#include "linear/pieces.h"
#include "linear/steps.h"

enum {
    HR_N_KNOBS = sizeof(hr_knobs) / sizeof(double),
    HR_LINE_REALS = 64 / sizeof(hr_real),
    HR_VISITED_LANES = 8 * HR_LINE_REALS
};

/* A step on lines of cells. They are taken as one run, in which the lanes repeat every `period`
 * cells. So the loop is as long for one lane as for many, and never sums across a vector. */
typedef struct hr_sweep {
    hr_step step;
    hr_cell cell;
    int64_t stride, period, n_slots;
    double *knobs; /* HR_N_KNOBS x period. */
    double *sums;  /* HR_N_SUMS x period, which are added to. */
} hr_sweep;

/* c = a b, or c += that, where a(m, t) = a[m * m_stride + t * t_stride] and b and c have lines of
 * `stride` values: whole vectors. It may take the squares of b's values. */
typedef struct hr_gemm {
    const hr_real *a;
    int64_t n_lines, depth, m_stride, t_stride;
    const hr_real *b;
    hr_real *c;
    int64_t stride;
    bool adds, squares;
} hr_gemm;

enum { HR_LISTED_ROWS = 4 }; /* So many are taken together. */

/* Some rows of a block, whose length is whole vectors, with one lane's cells. */
typedef struct hr_listed {
    const hr_real *x;
    int64_t pitch;
    const int32_t *rows; /* HR_LISTED_ROWS more follow, which are only fetched from memory. */
    int64_t n_rows;
    hr_real *cells;
    int64_t stride;
} hr_listed;

enum { HR_OUTER_ROWS = 24, HR_MOST_OUTER_PITCH = 128 };

/* Some rows, whose length is whole vectors, with a factor for each. */
typedef struct hr_outer {
    const hr_real *x[HR_OUTER_ROWS];
    double factors[HR_OUTER_ROWS];
    int64_t n_rows, pitch;
} hr_outer;

/* Of the pieces of a sparse matrix with lines of 1 value, or of whole vectors. */
typedef struct hr_gather {
    const hr_sparse *entries;
    const int64_t *targets; /* As in hr_pieces. */
    const hr_real *in;
    hr_real *out, *partials;
    int64_t stride;
    bool squares;
} hr_gather;

/* A row of CSR, and its cells in up to HR_VISITED_LANES lanes. Those whose knob a is 0 are left
 * alone. */
typedef struct hr_visit {
    const hr_sparse *entries;
    hr_span row, next_row; /* Among those. */
    hr_cell cell;
    const hr_knobs *knobs;
    int64_t n_lanes;
    hr_real *weights;
    int64_t stride;
} hr_visit;

typedef struct hr_linear_routines {
    void (*sweep)(const hr_sweep *sweep, int64_t first_line, int64_t last_line);
    void (*gemm)(const hr_gemm *gemm);
    /* For so many lanes, whose weights follow each other. */
    void (*dot_listed)(const hr_listed *listed, const hr_real *weights, int64_t n_lanes);
    void (*add_listed)(const hr_listed *listed, bool squares, hr_real *sums);
    /* sums += each row, times its cell, times its product with the weights. */
    void (*bend_listed)(const hr_listed *listed, const hr_real *weights, hr_real *sums);
    /* Adds factor x x' to the lower triangle of a matrix, and factor x to the line after it. */
    void (*add_outer)(const hr_outer *outer, double *matrix);
    void (*gather)(const hr_gather *gather, int64_t first_piece, int64_t last_piece);
    void (*descend)(const hr_visit *visit);
} hr_linear_routines;
