/* Seeded random numbers for generated cases, the same on every machine. */
#pragma once

#include <math.h>
#include <stdint.h>

/* SplitMix64; any seed will do. */
static inline uint64_t random_bits(uint64_t *seed) {
    uint64_t z = *seed += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
}

/* In [0, n). */
static inline int64_t random_below(uint64_t *seed, int64_t n) {
    return (int64_t)(random_bits(seed) % (uint64_t)n);
}

/* In [low, high). */
static inline double random_between(uint64_t *seed, double low, double high) {
    return low + (high - low) * ldexp((double)(random_bits(seed) >> 11U), -53);
}
