/* Vectors as wide as the instruction set being compiled has them. Arithmetic uses the compiler's
 * vector extensions; only what they cannot say is spelt out for each instruction set. */
#pragma once

#include <string.h>

#include "backend/cpu/precision.h"
#include "core/base.h"

#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* For functions whose loop bounds become constants at the call, so that arrays are registers. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 8")

#ifdef __AVX512F__
enum { DOUBLE_LANES = 8, REGISTERS = 32 };
#elif defined(__AVX2__)
enum { DOUBLE_LANES = 4, REGISTERS = 16 };
#elif defined(__aarch64__)
enum { DOUBLE_LANES = 2, REGISTERS = 32 };
#else
enum { DOUBLE_LANES = 2, REGISTERS = 16 };
#endif
enum { LANES = HR_BY_PRECISION(2, 1) * DOUBLE_LANES };
enum { LINE_VECTORS = 64 / (LANES * sizeof(hr_real)) }; /* In a line of the cache. */

typedef hr_real reals __attribute__((vector_size(LANES * sizeof(hr_real))));
typedef HR_BY_PRECISION(uint32_t, uint64_t) word;
typedef word words __attribute__((vector_size(sizeof(reals))));
typedef double doubles __attribute__((vector_size(sizeof(reals))));

INLINE reals load(const hr_real *from) {
    reals x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE doubles load_doubles(const double *from) {
    doubles x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE void store(hr_real *to, reals x) { memcpy(to, &x, sizeof x); }
INLINE void store_doubles(double *to, doubles x) { memcpy(to, &x, sizeof x); }

/* Subtracting zero changes nothing, not even the sign of a zero, so it compiles to nothing. */
INLINE reals splat(hr_real x) { return x - (reals){0}; }
INLINE doubles splat_double(double x) { return x - (doubles){0}; }

INLINE reals lane_numbers(void) {
    static const hr_real numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers);
}

/* Each instruction set defines:
 *
 *     mul_add(a, b, c)      a b + c, rounded once if the processor can; also for doubles
 *     if_less(a, b, x, y)   a < b ? x : y
 *     lesser(a, b)          a < b ? a : b, so a NaN in b survives; likewise greater(a, b)
 *     least(x)              the smallest lane
 *     widen(from)           DOUBLE_LANES reals from memory, as doubles
 *     rough_ratio(a, b)     a / b to at least 14 bits
 *     add_ratio(a, b, c)    a / b + c to nearly all bits, for a normal b */
#ifdef __AVX512F__

INLINE reals mul_add(reals a, reals b, reals c) {
    return HR_BY_PRECISION(_mm512_fmadd_ps, _mm512_fmadd_pd)(a, b, c);
}
INLINE doubles mul_add_doubles(doubles a, doubles b, doubles c) { return _mm512_fmadd_pd(a, b, c); }
INLINE reals if_less(reals a, reals b, reals x, reals y) {
    return HR_BY_PRECISION(_mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), y, x),
                           _mm512_mask_blend_pd(_mm512_cmp_pd_mask(a, b, _CMP_LT_OQ), y, x));
}
INLINE reals lesser(reals a, reals b) {
    return HR_BY_PRECISION(_mm512_min_ps, _mm512_min_pd)(a, b);
}
INLINE reals greater(reals a, reals b) {
    return HR_BY_PRECISION(_mm512_max_ps, _mm512_max_pd)(a, b);
}
INLINE hr_real least(reals x) {
    return HR_BY_PRECISION(_mm512_reduce_min_ps, _mm512_reduce_min_pd)(x);
}
INLINE doubles widen(const hr_real *from) {
    return HR_BY_PRECISION(_mm512_cvtps_pd(_mm256_loadu_ps(from)), load(from));
}
INLINE reals rough_ratio(reals a, reals b) {
    return a * HR_BY_PRECISION(_mm512_rcp14_ps, _mm512_rcp14_pd)(b);
}
/* Newton's steps double the bits of the reciprocal, in half of the time that a division takes. */
INLINE reals add_ratio(reals a, reals b, reals c) {
    reals inverse = rough_ratio(splat(1), b);
    UNROLL for (int step = 0; step < HR_BY_PRECISION(1, 2); step++) {
        inverse = mul_add(mul_add(-b, inverse, splat(1)), inverse, inverse);
    }
    return mul_add(a, inverse, c);
}

#elif defined(__AVX2__)

INLINE reals mul_add(reals a, reals b, reals c) {
    return HR_BY_PRECISION(_mm256_fmadd_ps, _mm256_fmadd_pd)(a, b, c);
}
INLINE doubles mul_add_doubles(doubles a, doubles b, doubles c) { return _mm256_fmadd_pd(a, b, c); }
INLINE reals if_less(reals a, reals b, reals x, reals y) {
    return HR_BY_PRECISION(_mm256_blendv_ps, _mm256_blendv_pd)(y, x, (reals)(a < b));
}
INLINE reals lesser(reals a, reals b) {
    return HR_BY_PRECISION(_mm256_min_ps, _mm256_min_pd)(a, b);
}
INLINE reals greater(reals a, reals b) {
    return HR_BY_PRECISION(_mm256_max_ps, _mm256_max_pd)(a, b);
}
INLINE hr_real least(reals x) {
    x = lesser(x, (reals)_mm256_permute2f128_pd((doubles)x, (doubles)x, 1));
    x = lesser(x, (reals)_mm256_permute_pd((doubles)x, 5));
    return HR_BY_PRECISION(lesser(x, _mm256_movehdup_ps(x)), x)[0];
}
INLINE doubles widen(const hr_real *from) {
    return HR_BY_PRECISION(_mm256_cvtps_pd(_mm_loadu_ps(from)), load(from));
}
INLINE reals rough_ratio(reals a, reals b) { return a / b; }
INLINE reals add_ratio(reals a, reals b, reals c) { return a / b + c; }

#else

#ifdef __aarch64__
INLINE reals mul_add(reals a, reals b, reals c) {
    return HR_BY_PRECISION(vfmaq_f32, vfmaq_f64)(c, a, b);
}
INLINE doubles mul_add_doubles(doubles a, doubles b, doubles c) { return vfmaq_f64(c, a, b); }
#else
INLINE reals mul_add(reals a, reals b, reals c) { return a * b + c; }
INLINE doubles mul_add_doubles(doubles a, doubles b, doubles c) { return a * b + c; }
#endif
INLINE reals if_less(reals a, reals b, reals x, reals y) {
    const words less = (words)(a < b);
    return (reals)((less & (words)x) | (~less & (words)y));
}
INLINE reals lesser(reals a, reals b) { return if_less(a, b, a, b); }
INLINE reals greater(reals a, reals b) { return if_less(b, a, a, b); }
INLINE hr_real least(reals x) {
    x = HR_BY_PRECISION(lesser(x, (reals){x[2], x[3], x[0], x[1]}), x);
    return x[1] < x[0] ? x[1] : x[0];
}
INLINE doubles widen(const hr_real *from) { return (doubles){from[0], from[1]}; }
INLINE reals rough_ratio(reals a, reals b) { return a / b; }
INLINE reals add_ratio(reals a, reals b, reals c) { return a / b + c; }

#endif
