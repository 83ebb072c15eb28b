/* Elementary functions of vectors, good to a few units in the last place. NaN stays NaN. */
#pragma once

#include <math.h>

#include "backend/cpu/vector/simd.h"

/* 2^t = scale (1 + r slope(r)), where scale is a power of two and |r| <= 1/2. */
typedef struct exp2_parts {
    floats scale, r;
} exp2_parts;

/* For t <= 0. The scale is 0 where 2^t is below the normal range. */
INLINE exp2_parts exp2_split(floats t) {
    /* Adding 1.5 x 2^23 rounds to an integer, and leaves it in the low bits with its bias. */
    const float rounder = 0x1.8p23F + 127.0F;
    t = greater(splat(-127.0F), t);
    const floats biased = t + rounder;
    return (exp2_parts){(floats)((words)biased << 23), t - (biased - rounder)};
}

/* (2^r - 1) / r: the polynomial that minimises the largest relative error of 2^r, at 2e-9. */
INLINE floats exp2_slope(floats r) {
    floats sum = splat(0.00015353362F);
    sum = mul_add(sum, r, splat(0.00133988739F));
    sum = mul_add(sum, r, splat(0.00961843692F));
    sum = mul_add(sum, r, splat(0.0555033237F));
    sum = mul_add(sum, r, splat(0.240226477F));
    return mul_add(sum, r, splat(0.693147182F));
}

/* 2^t for t <= 0; exactly 1 at 0. */
INLINE floats exp2_floats(floats t) {
#ifdef __AVX512F__
    const floats r = _mm512_reduce_ps(t, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
    return _mm512_scalef_ps(mul_add(exp2_slope(r), r, splat(1.0F)), t - r);
#else
    const exp2_parts parts = exp2_split(t);
    return mul_add(exp2_slope(parts.r), parts.r, splat(1.0F)) * parts.scale;
#endif
}

/* tanh |x| = -m / (2 + m) with m = exp(-2 |x|) - 1, formed so that it is accurate near 0. */
INLINE floats tanh_floats(floats x) {
    const words sign = (words)x & 0x80000000U;
    const exp2_parts parts = exp2_split((floats)((words)x ^ sign) * (float)(-2.0 * M_LOG2E));
    const floats minus_m = mul_add(exp2_slope(parts.r) * parts.r, -parts.scale, 1.0F - parts.scale);
    return (floats)((words)(minus_m / (2.0F - minus_m)) | sign);
}

INLINE floats power_floats(floats base, int32_t degree) {
    floats result = splat(1.0F);
    for (; degree > 0; degree /= 2) {
        if (degree % 2) result *= base;
        base *= base;
    }
    return result;
}
