/* The points of Gauss-Legendre quadrature: roots of a Legendre polynomial, by Newton's method. */
#include "tree/quadrature.h"

#include <math.h>

/* From the first guess below, each step doubles the correct digits. */
enum { NEWTON_STEPS = 5 };

/* P_n(x) and its derivative, for |x| < 1. */
static double legendre(int64_t n, double x, double *slope) {
    double earlier = 1.0;
    double value = x;
    for (int64_t k = 2; k <= n; k++) {
        const double next = x * value + (1.0 - 1.0 / (double)k) * (x * value - earlier);
        earlier = value;
        value = next;
    }
    *slope = (double)n * (earlier - x * value) / ((1.0 - x) * (1.0 + x));
    return value;
}

void hr_gauss_point(int64_t n, int64_t index, double *t, double *weight) {
    double x = -cos(M_PI * ((double)index + 0.75) / ((double)n + 0.5));
    double slope = 0.0;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        const double value = legendre(n, x, &slope);
        x -= value / slope;
    }
    *t = 0.5 * (1.0 + x);
    *weight = 1.0 / ((1.0 - x) * (1.0 + x) * slope * slope);
}
