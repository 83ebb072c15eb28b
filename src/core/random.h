/* Counter-based random numbers: any number of a stream can be had without those before it. The
 * generator is SplitMix64 (Steele, Lea and Flood, 2014). Valid as C17 and as CUDA. */
#pragma once

#include "core/base.h"

/* Number `index` of the stream `key`. It serves as the key of a further stream. */
HR_HD uint64_t hr_random(uint64_t key, uint64_t index) {
    uint64_t bits = key + (index + 1) * UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30U) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27U) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31U;
}

/* Random bits as a whole number in [0, n). */
HR_HD uint64_t hr_random_below(uint64_t bits, uint64_t n) {
#ifdef __CUDA_ARCH__
    return __umul64hi(bits, n);
#else
    return (uint64_t)((unsigned __int128)bits * n >> 64U);
#endif
}

/* The upper 53 bits as a number in [0, 1). */
HR_HD double hr_random_unit(uint64_t bits) { return (double)(int64_t)(bits >> 11U) * 0x1p-53; }
