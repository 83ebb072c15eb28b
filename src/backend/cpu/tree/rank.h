/* Replacing a column's values by their ranks. The distinct values are numbered from 0, rising, and
 * the missing value has the rank after the last. */
#pragma once

#include <math.h>
#include <string.h>

#include "backend/cpu/tree/sort.h"

#define HR_ZERO_KEY UINT32_C(0x80000000)

/* An integer that is ordered as finite floats are, with -0 as 0 and NaN where infinity would be.
 * Trailing zero bits stay zero. */
static inline uint32_t hr_float_key(float x) {
    uint32_t bits = 0;
    const float above_all = INFINITY;
    memcpy(&bits, isnan(x) ? &above_all : &x, sizeof bits);
    return bits >= HR_ZERO_KEY ? 0U - bits : HR_ZERO_KEY + bits;
}

/* Turns `n` of hr_float_key() into ranks, and returns the rank of the missing value. `values` gets
 * the value of each rank up to that one, which is at most n. */
uint32_t hr_rank(const hr_sorter *sorter, uint32_t *keys, int64_t n, float *values);
