/* Elementary functions of vectors, good to a few units in the last place. NaN stays NaN. */
#pragma once

#include <float.h>
#include <math.h>

#include "backend/cpu/vector/simd.h"

/* 2^t = scale (1 + r slope(r)), where scale is a power of two and |r| <= 1/2. */
typedef struct exp2_parts {
    reals scale, r;
} exp2_parts;

/* For t <= 0. The scale is 0 where 2^t is below the normal range. */
INLINE exp2_parts exp2_split(reals t) {
    const int n_bits = HR_BY_PRECISION(FLT_MANT_DIG, DBL_MANT_DIG) - 1;
    const hr_real bias = HR_BY_PRECISION(FLT_MAX_EXP, DBL_MAX_EXP) - 1;
    /* Adding 1.5 x 2^n_bits rounds to an integer, and leaves it in the low bits with its bias. */
    const hr_real rounder = (hr_real)((word)3 << (n_bits - 1)) + bias;
    t = greater(splat(-bias), t);
    const reals biased = t + rounder;
    return (exp2_parts){(reals)((words)biased << n_bits), t - (biased - rounder)};
}

#ifdef HR_WIDE
/* (2^r - 1) / r, from Taylor's series of exp(r ln 2), whose first term left out is below 5e-18. */
INLINE reals exp2_slope(reals r) {
    const reals x = r * M_LN2;
    double coefficient = 1.0 / 6227020800.0; /* 1 / 13! */
    reals sum = splat(coefficient);
    _Pragma("GCC unroll 12") for (int n = 13; n > 1; n--) {
        coefficient *= n;
        sum = mul_add(sum, x, splat(coefficient));
    }
    return sum * M_LN2;
}
#else
/* (2^r - 1) / r: the polynomial that minimises the largest relative error of 2^r, at 2e-9. */
INLINE reals exp2_slope(reals r) {
    reals sum = splat(0.00015353362F);
    sum = mul_add(sum, r, splat(0.00133988739F));
    sum = mul_add(sum, r, splat(0.00961843692F));
    sum = mul_add(sum, r, splat(0.0555033237F));
    sum = mul_add(sum, r, splat(0.240226477F));
    return mul_add(sum, r, splat(0.693147182F));
}
#endif

/* 2^t for t <= 0; exactly 1 at 0. */
INLINE reals exp2_reals(reals t) {
#if defined(__AVX512F__) && !defined(HR_WIDE)
    const reals r = _mm512_reduce_ps(t, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
    return _mm512_scalef_ps(mul_add(exp2_slope(r), r, splat(1.0F)), t - r);
#else
    const exp2_parts parts = exp2_split(t);
    return mul_add(exp2_slope(parts.r), parts.r, splat(1.0F)) * parts.scale;
#endif
}

/* tanh |x| = -m / (2 + m) with m = exp(-2 |x|) - 1, formed so that it is accurate near 0. */
INLINE reals tanh_reals(reals x) {
    const words sign = (words)x & (words)splat(-0.0F);
    const exp2_parts parts = exp2_split((reals)((words)x ^ sign) * (hr_real)(-2.0 * M_LOG2E));
    const reals minus_m = mul_add(exp2_slope(parts.r) * parts.r, -parts.scale, 1.0F - parts.scale);
    return (reals)((words)(minus_m / (2.0F - minus_m)) | sign);
}

INLINE reals power_reals(reals base, int32_t degree) {
    reals result = splat(1.0F);
    for (; degree > 0; degree /= 2) {
        if (degree % 2) result *= base;
        base *= base;
    }
    return result;
}
