/* Keeping squares within the range of a double. */
#pragma once

#include <float.h>
#include <math.h>

/* A power of two near a finite `size`, or 1 for 0. Dividing by it is exact, and lets numbers of
 * about that size be squared without overflow or underflow. */
static inline double hr_unit_for(double size) {
    return size > 0.0 ? ldexp(1.0, ilogb(fmax(size, DBL_MIN))) : 1.0;
}
