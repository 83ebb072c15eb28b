/* Gauss-Legendre quadrature on [0, 1]: n points are exact for polynomials of a degree below 2n. */
#pragma once

#include "core/base.h"

/* Point `index` of `n`, rising, with its weight. Costs O(n). */
void hr_gauss_point(int64_t n, int64_t index, double *t, double *weight);
