/* Instruction sets. The code in vector/ is written once and compiled for each of them. */
#pragma once

#include "backend/cpu/precision.h"
#include "core/base.h"

/* No instruction set has vectors of more floats. */
enum { HR_MAX_LANES = 16 };

/* A stride for rows of n values: an odd number of the longest vectors, or neighbouring rows would
 * compete for the same cache sets. */
static inline int64_t hr_odd_stride(int64_t n) {
    return (hr_ceil_div(n, HR_MAX_LANES) | 1) * HR_MAX_LANES;
}

typedef struct hr_isa {
    const char *key;  /* As HEDGEROW_CPU spells it. */
    const char *name; /* As people do. */
    int64_t n_lanes;  /* Reals in a vector. */
    const struct hr_tile_routines *tile;
    const struct hr_smo_routines *smo;
    const struct hr_linear_routines *linear;
} hr_isa;

extern const hr_isa hr_isa_avx512, hr_isa_avx2, hr_isa_baseline;

/* The instruction sets that this processor has, best first; NULL past the last. */
const hr_isa *hr_isa_available(int rank);

/* The one that the environment variable HEDGEROW_CPU names, or else the best; NULL if this
 * processor has none of that name, which hr_isa_choose() explains. */
const hr_isa *hr_isa_requested(void);
hr_status hr_isa_choose(hr_context *ctx, const hr_isa **isa);
