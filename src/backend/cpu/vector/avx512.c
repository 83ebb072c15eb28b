/* The vector routines, compiled for AVX-512. */
#include "backend/cpu/vector/linear.h"
#include "backend/cpu/vector/smo.h"
#include "backend/cpu/vector/tile.h"

const hr_isa hr_isa_avx512 = {"avx512",       "AVX-512",     LANES,
                              &tile_routines, &smo_routines, &linear_routines};
