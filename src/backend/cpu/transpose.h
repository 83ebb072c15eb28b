/* Transposing a matrix, in squares that the compiler turns with a few shuffles. */
#pragma once

#include <string.h>

#include "backend/cpu/precision.h"
#include "core/base.h"

enum { HR_TURNED = 4 };

/* to[j][at + i] = from[i * stride + j], within one square. */
static inline void hr_turn_square(const hr_real *from, int64_t stride, hr_real *const *to,
                                  int64_t at) {
    typedef hr_real quad __attribute__((vector_size(HR_TURNED * sizeof(hr_real))));
    quad q[HR_TURNED];
    for (int i = 0; i < HR_TURNED; i++) memcpy(&q[i], from + i * stride, sizeof(quad));
    for (int pass = 0; pass < 2; pass++) {
        const quad a = q[0];
        const quad b = q[1];
        const quad c = q[2];
        const quad d = q[3];
        q[0] = (quad){a[0], c[0], a[1], c[1]};
        q[1] = (quad){a[2], c[2], a[3], c[3]};
        q[2] = (quad){b[0], d[0], b[1], d[1]};
        q[3] = (quad){b[2], d[2], b[3], d[3]};
    }
    for (int j = 0; j < HR_TURNED; j++) memcpy(to[j] + at, &q[j], sizeof(quad));
}

/* to[j * to_stride + i] = from[i * from_stride + j], for i < n_rows and j < n_cols. */
static inline void hr_transpose(const hr_real *from, int64_t from_stride, int64_t n_rows,
                                int64_t n_cols, hr_real *to, int64_t to_stride) {
    for (int64_t j = 0; j < n_cols; j += HR_TURNED) {
        const int64_t n_lines = hr_min(HR_TURNED, n_cols - j);
        hr_real *lines[HR_TURNED];
        for (int64_t k = 0; k < n_lines; k++) lines[k] = to + (j + k) * to_stride;
        int64_t i = 0;
        for (; n_lines == HR_TURNED && i + HR_TURNED <= n_rows; i += HR_TURNED)
            hr_turn_square(from + i * from_stride + j, from_stride, lines, i);
        for (int64_t k = 0; k < n_lines; k++)
            for (int64_t rest = i; rest < n_rows; rest++)
                lines[k][rest] = from[rest * from_stride + j + k];
    }
}
