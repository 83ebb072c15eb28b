/* How near a variable is to the nearest of some others, where every row's kernel with itself is 1.
 *
 * Near rows are what makes a problem hard, and they are only put right by a step between them. So
 * beside the worst violators, working sets take the neighbours of what has just moved. */
#pragma once

#include "backend/cuda/ptx.cuh"
#include "svm/kernel.h"

HR_HD bool hr_has_nearness(hr_kernel kernel) {
    return kernel.kind == HR_RBF || kernel.kind == HR_EXP_CHI2;
}

/* Falls as the kernel value rises, but wraps around at 1: no row is its own neighbour. */
typedef unsigned hr_remoteness;
constexpr hr_remoteness HR_REMOTEST = 0x3f7fffff; /* The bits of the last float below 1. */

__device__ inline hr_remoteness hr_remoteness_of(float kernel_value) {
    return HR_REMOTEST - __float_as_uint(kernel_value);
}

/* In proportion to the inverse curvature of a step with that neighbour. */
__device__ inline float hr_nearness_of(hr_remoteness least) {
    return hr_reciprocal(1.0F - __uint_as_float(HR_REMOTEST - least));
}
