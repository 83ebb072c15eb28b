/* Orders for qsort(). */
#pragma once

#include <stdint.h>

/* Ascending, for items that are an int64_t or start with one. */
static inline int hr_by_int64(const void *a, const void *b) {
    const int64_t left = *(const int64_t *)a;
    const int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

/* Ascending, for doubles of which none is NaN. */
static inline int hr_by_double(const void *a, const void *b) {
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}
