/* Marks a function whose callers pass constants, so that each gets a loop without their tests. */
#pragma once

#define HR_SPECIALISED static inline __attribute__((always_inline))
