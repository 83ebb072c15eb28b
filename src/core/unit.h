/* Keeping squares within the range of a double. */
#pragma once

#include <float.h>
#include <math.h>

/* A power of two near a finite `size`, or 1 for 0. Dividing by it is exact, and lets numbers of
 * about that size be squared without overflow or underflow. */
static inline double hr_unit_for(double size) {
    return size > 0.0 ? ldexp(1.0, ilogb(fmax(size, DBL_MIN))) : 1.0;
}

/* hypot() of finite numbers. glibc's own has a version that would keep a wheel from RHEL 9. */
static inline double hr_hypot(double a, double b) {
    const double unit = hr_unit_for(fmax(fabs(a), fabs(b)));
    return unit * sqrt((a / unit) * (a / unit) + (b / unit) * (b / unit));
}
