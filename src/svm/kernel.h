/* Kernel functions. Valid as C17 and as CUDA.
 *
 * Each is a function of a product P(a, b), a sum over columns in which a zero on either side adds
 * nothing, and of the rows' products with themselves, their squared norms. So one matrix product
 * feeds a whole tile, and sparse rows cost only their shared columns. P is the dot product, except
 * for the chi-square kernels, where it is the sum of a b / (a + b): their distance, the sum of
 * (a - b)^2 / (a + b), is then 2 (P(a, a) + P(b, b) - 2 P(a, b)). */
#pragma once

#include <math.h>

#include "core/base.h"

typedef enum hr_kernel_kind {
    HR_LINEAR,
    HR_POLY,
    HR_RBF,
    HR_SIGMOID,
    HR_CHI2,
    HR_NORMALIZED_CHI2,
    HR_EXP_CHI2,
    HR_PRECOMPUTED /* P(a, b) is looked up. */
} hr_kernel_kind;

typedef struct hr_kernel {
    hr_kernel_kind kind;
    int32_t degree;
    float gamma, coef0;
    double wide_gamma, wide_coef0; /* The same two, for arithmetic in double. */
} hr_kernel;

HR_HD hr_kernel hr_kernel_of(hr_kernel_kind kind, double gamma, double coef0, int32_t degree) {
    const hr_kernel kernel = {kind, degree, (float)gamma, (float)coef0, gamma, coef0};
    return kernel;
}

HR_HD bool hr_kernel_is_chi2(hr_kernel_kind kind) {
    return kind == HR_CHI2 || kind == HR_NORMALIZED_CHI2 || kind == HR_EXP_CHI2;
}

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

HR_HD float hr_kernel_value(hr_kernel kernel, float sq_a, float sq_b, float product) {
    const float distance = hr_squared_distance(sq_a, sq_b, product);
    switch (kernel.kind) {
    case HR_POLY: return hr_power(kernel.gamma * product + kernel.coef0, kernel.degree);
    case HR_RBF: return expf(-kernel.gamma * distance);
    case HR_SIGMOID: return tanhf(kernel.gamma * product + kernel.coef0);
    case HR_CHI2: return 1.0F - distance;
    case HR_EXP_CHI2: return expf(-kernel.gamma * (2.0F * distance));
    default: return product;
    }
}

HR_HD double hr_kernel_value_wide(hr_kernel kernel, double sq_a, double sq_b, double product) {
    const double unclamped = (sq_a + sq_b) - 2.0 * product;
    const double distance = unclamped < 0.0 ? 0.0 : unclamped;
    const double affine = kernel.wide_gamma * product + kernel.wide_coef0;
    switch (kernel.kind) {
    case HR_POLY: return pow(affine, (double)kernel.degree);
    case HR_RBF: return exp(-kernel.wide_gamma * distance);
    case HR_SIGMOID: return tanh(affine);
    case HR_CHI2: return 1.0 - distance;
    case HR_EXP_CHI2: return exp(-kernel.wide_gamma * (2.0 * distance));
    default: return product;
    }
}
