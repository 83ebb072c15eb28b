/* Vectors as wide as the instruction set being compiled has them. Arithmetic uses the compiler's
 * vector extensions; only what they cannot say is spelt out for each instruction set. */
#pragma once

#include <string.h>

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
enum { LANES = 16, REGISTERS = 32 };
#elif defined(__AVX2__)
enum { LANES = 8, REGISTERS = 16 };
#elif defined(__aarch64__)
enum { LANES = 4, REGISTERS = 32 };
#else
enum { LANES = 4, REGISTERS = 16 };
#endif
enum { DOUBLE_LANES = LANES / 2 };

typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef uint32_t words __attribute__((vector_size(sizeof(floats))));
typedef double doubles __attribute__((vector_size(sizeof(floats))));

INLINE floats load(const float *from) {
    floats x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE doubles load_doubles(const double *from) {
    doubles x;
    memcpy(&x, from, sizeof x);
    return x;
}

INLINE void store(float *to, floats x) { memcpy(to, &x, sizeof x); }
INLINE void store_doubles(double *to, doubles x) { memcpy(to, &x, sizeof x); }

/* Subtracting zero changes nothing, not even the sign of a zero, so it compiles to nothing. */
INLINE floats splat(float x) { return x - (floats){0}; }
INLINE doubles splat_double(double x) { return x - (doubles){0}; }

INLINE floats lane_numbers(void) {
    static const float numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers);
}

/* Each instruction set defines:
 *
 *     mul_add(a, b, c)      a b + c, rounded once if the processor can; also for doubles
 *     if_less(a, b, x, y)   a < b ? x : y
 *     lesser(a, b)          a < b ? a : b, so a NaN in b survives; likewise greater(a, b)
 *     least(x)              the smallest lane
 *     widen(from)           DOUBLE_LANES floats from memory, as doubles
 *     rough_ratio(a, b)     a / b to at least 14 bits */
#ifdef __AVX512F__

INLINE floats mul_add(floats a, floats b, floats c) { return _mm512_fmadd_ps(a, b, c); }
INLINE doubles mul_add_doubles(doubles a, doubles b, doubles c) { return _mm512_fmadd_pd(a, b, c); }
INLINE floats if_less(floats a, floats b, floats x, floats y) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), y, x);
}
INLINE floats lesser(floats a, floats b) { return _mm512_min_ps(a, b); }
INLINE floats greater(floats a, floats b) { return _mm512_max_ps(a, b); }
INLINE float least(floats x) { return _mm512_reduce_min_ps(x); }
INLINE doubles widen(const float *from) { return _mm512_cvtps_pd(_mm256_loadu_ps(from)); }
INLINE floats rough_ratio(floats a, floats b) { return a * _mm512_rcp14_ps(b); }

#elif defined(__AVX2__)

INLINE floats mul_add(floats a, floats b, floats c) { return _mm256_fmadd_ps(a, b, c); }
INLINE doubles mul_add_doubles(doubles a, doubles b, doubles c) { return _mm256_fmadd_pd(a, b, c); }
INLINE floats if_less(floats a, floats b, floats x, floats y) {
    return _mm256_blendv_ps(y, x, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
}
INLINE floats lesser(floats a, floats b) { return _mm256_min_ps(a, b); }
INLINE floats greater(floats a, floats b) { return _mm256_max_ps(a, b); }
INLINE float least(floats x) {
    x = lesser(x, _mm256_permute2f128_ps(x, x, 1));
    x = lesser(x, _mm256_permute_ps(x, _MM_SHUFFLE(1, 0, 3, 2)));
    return lesser(x, _mm256_movehdup_ps(x))[0];
}
INLINE doubles widen(const float *from) { return _mm256_cvtps_pd(_mm_loadu_ps(from)); }
INLINE floats rough_ratio(floats a, floats b) { return a / b; }

#else

#ifdef __aarch64__
INLINE floats mul_add(floats a, floats b, floats c) { return vfmaq_f32(c, a, b); }
INLINE doubles mul_add_doubles(doubles a, doubles b, doubles c) { return vfmaq_f64(c, a, b); }
#else
INLINE floats mul_add(floats a, floats b, floats c) { return a * b + c; }
INLINE doubles mul_add_doubles(doubles a, doubles b, doubles c) { return a * b + c; }
#endif
INLINE floats if_less(floats a, floats b, floats x, floats y) {
    const words less = (words)(a < b);
    return (floats)((less & (words)x) | (~less & (words)y));
}
INLINE floats lesser(floats a, floats b) { return if_less(a, b, a, b); }
INLINE floats greater(floats a, floats b) { return if_less(b, a, a, b); }
INLINE float least(floats x) {
    x = lesser(x, (floats){x[2], x[3], x[0], x[1]});
    return x[1] < x[0] ? x[1] : x[0];
}
INLINE doubles widen(const float *from) { return (doubles){from[0], from[1]}; }
INLINE floats rough_ratio(floats a, floats b) { return a / b; }

#endif
