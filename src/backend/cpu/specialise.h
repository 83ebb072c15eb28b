/* Having the compiler make several versions of a function. */
#pragma once

/* Marks a function whose callers pass constants, so that each gets a loop without their tests. */
#define HR_SPECIALISED static inline __attribute__((always_inline))

/* Marks a function of plain loops, to be compiled for each vector unit and chosen at load time. */
#ifdef __x86_64__
#define HR_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define HR_VECTORISED
#endif
