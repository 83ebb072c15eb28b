/* The vector routines, compiled for any processor: SSE2 on x86-64, Neon on arm64. */
#include "backend/cpu/vector/linear.h"
#include "backend/cpu/vector/smo.h"
#include "backend/cpu/vector/tile.h"

const hr_isa hr_isa_baseline = {"baseline",     "baseline",    LANES,
                                &tile_routines, &smo_routines, &linear_routines};
