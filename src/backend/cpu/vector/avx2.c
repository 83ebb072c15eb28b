/* The vector routines, compiled for AVX2 with FMA. */
#include "backend/cpu/vector/linear.h"
#include "backend/cpu/vector/smo.h"
#include "backend/cpu/vector/tile.h"

const hr_isa hr_isa_avx2 = {"avx2", "AVX2", LANES, &tile_routines, &smo_routines, &linear_routines};
