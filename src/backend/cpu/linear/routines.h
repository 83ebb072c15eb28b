/* The inner loops of linear models, which vector/ compiles for each instruction set. */
#pragma once

#include "backend/cpu/precision.h"
#include "linear/pieces.h"
#include "linear/steps.h"

enum { HR_N_KNOBS = sizeof(hr_knobs) / sizeof(double), HR_LINE_REALS = 64 / sizeof(hr_real) };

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
 * `stride` values: whole vectors. */
typedef struct hr_gemm {
    const hr_real *a;
    int64_t n_lines, depth, m_stride, t_stride;
    const hr_real *b;
    hr_real *c;
    int64_t stride;
    bool adds, squares;
} hr_gemm;

/* Some rows of a block, whose length is whole vectors, with one lane's cells. */
typedef struct hr_listed {
    const hr_real *x;
    int64_t pitch;
    const int32_t *rows;
    int64_t n_rows;
    hr_real *cells;
    int64_t stride;
} hr_listed;

/* Of the pieces of a sparse matrix with lines of 1 value, or of whole vectors. */
typedef struct hr_gather {
    const hr_pieces *pieces;
    const hr_real *in;
    hr_real *out, *partials;
    int64_t stride;
    bool squares;
} hr_gather;

/* A row's cells in up to HR_LINE_REALS lanes, of which those whose knob a is 0 are left alone. */
typedef struct hr_visit {
    hr_cell cell;
    const hr_knobs *knobs;
    int64_t n_lanes;
    hr_real *weights;
    int64_t stride;
} hr_visit;

typedef struct hr_linear_routines {
    void (*sweep)(const hr_sweep *sweep, int64_t first_line, int64_t last_line);
    void (*gemm)(const hr_gemm *gemm);
    void (*dot_listed)(const hr_listed *listed, const hr_real *weights);
    void (*add_listed)(const hr_listed *listed, bool squares, hr_real *sums);
    void (*gather)(const hr_gather *gather, int64_t first_piece, int64_t last_piece);
    void (*descend)(const hr_visit *visit, const int32_t *columns, const hr_real *values,
                    int64_t n_entries);
} hr_linear_routines;
