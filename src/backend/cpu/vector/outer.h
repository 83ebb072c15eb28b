/* Sums of outer products, in double, for a linear model's Hessian. Bound by multiply-adds. */
#pragma once

#include "backend/cpu/linear/routines.h"
#include "backend/cpu/vector/simd.h"

enum { OUTER_LINES = HR_BY_PRECISION(4, 2), OUTER_VECTORS = LANES / DOUBLE_LANES };

INLINE void outer_tile(const double *scaled, const double *plain, int64_t n_rows, int64_t pitch,
                       double *tile) {
    doubles sums[OUTER_LINES][OUTER_VECTORS] = {0};
    for (int64_t t = 0; t < n_rows; t++, scaled += pitch, plain += pitch) {
        UNROLL for (int64_t m = 0; m < OUTER_LINES; m++) {
            UNROLL for (int64_t v = 0; v < OUTER_VECTORS; v++) {
                sums[m][v] = mul_add_doubles(splat_double(scaled[m]),
                                             load_doubles(plain + v * DOUBLE_LANES), sums[m][v]);
            }
        }
    }
    UNROLL for (int64_t m = 0; m < OUTER_LINES; m++) {
        UNROLL for (int64_t v = 0; v < OUTER_VECTORS; v++) {
            double *at = tile + m * pitch + v * DOUBLE_LANES;
            store_doubles(at, load_doubles(at) + sums[m][v]);
        }
    }
}

static void add_outer(const hr_outer *outer, double *matrix) {
    _Alignas(doubles) double plain[HR_OUTER_ROWS * HR_MOST_OUTER_PITCH];
    _Alignas(doubles) double scaled[HR_OUTER_ROWS * HR_MOST_OUTER_PITCH];
    const int64_t n_rows = outer->n_rows;
    const int64_t pitch = outer->pitch;
    double *totals = matrix + pitch * pitch;
    for (int64_t t = 0; t < n_rows; t++) {
        const hr_real *x = outer->x[t];
        const doubles factor = splat_double(outer->factors[t]);
        for (int64_t c = 0; c < pitch; c += DOUBLE_LANES) {
            const doubles values = widen(x + c);
            store_doubles(plain + t * pitch + c, values);
            store_doubles(scaled + t * pitch + c, factor * values);
            store_doubles(totals + c, load_doubles(totals + c) + factor * values);
        }
    }
    for (int64_t line = 0; line < pitch; line += OUTER_LINES)
        for (int64_t c = 0; c <= line; c += LANES)
            outer_tile(scaled + line, plain + c, n_rows, pitch, matrix + line * pitch + c);
}
