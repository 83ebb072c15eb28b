/* Kernel functions of a dot product and two squared norms, so that one matrix product feeds a
 * whole tile. Valid as C17 and as CUDA. */
#pragma once

#include <math.h>

#include "core/base.h"

typedef enum hr_kernel_kind { HR_LINEAR, HR_POLY, HR_RBF, HR_SIGMOID } hr_kernel_kind;

typedef struct hr_kernel {
    hr_kernel_kind kind;
    int32_t degree;
    float gamma, coef0;
} hr_kernel;

/* |a - b|^2. If the norms come from the same arithmetic as `dot`, equal rows give exactly 0. */
HR_HD float hr_squared_distance(float sq_a, float sq_b, float dot) {
    const float distance = (sq_a + sq_b) - 2.0F * dot;
    /* Cancellation can leave near-equal rows below zero. Not fmaxf, which would hide a NaN. */
    return distance < 0.0F ? 0.0F : distance;
}

HR_HD float hr_power(float base, int32_t degree) {
    float result = 1.0F;
    for (; degree > 0; degree /= 2) {
        if (degree % 2) result *= base;
        base *= base;
    }
    return result;
}

HR_HD float hr_kernel_value(hr_kernel kernel, float sq_a, float sq_b, float dot) {
    switch (kernel.kind) {
    case HR_POLY: return hr_power(kernel.gamma * dot + kernel.coef0, kernel.degree);
    case HR_RBF: return expf(-kernel.gamma * hr_squared_distance(sq_a, sq_b, dot));
    case HR_SIGMOID: return tanhf(kernel.gamma * dot + kernel.coef0);
    default: return dot;
    }
}
