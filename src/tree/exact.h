/* Arithmetic that gives the same bits on every processor. Valid as C17 and as CUDA.
 *
 * IEEE 754 fixes +, -, * and /, but not whether a product is fused with a sum, nor any logarithm.
 * C sources are built with -ffp-contract=off; CUDA sources need no flag if they use hr_mul(). */
#pragma once

#include <string.h>

#include "core/base.h"

/* a * b, rounded before anything is added to it. */
HR_HD double hr_mul(double a, double b) {
#ifdef __CUDA_ARCH__
    return __dmul_rn(a, b);
#else
    return a * b;
#endif
}

/* log2 of a positive, normal number, within a few ulp and exact for powers of two. With x = m 2^e
 * and m near 1, ln m = 2 (z + z^3/3 + z^5/5 ...) for z = (m - 1)/(m + 1), and |z| < 0.172. */
HR_HD double hr_log2(double x) {
    const int64_t root_of_half = INT64_C(0x3FE6A09E667F3BCD);
    int64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    const int64_t exponent = (bits - root_of_half) >> 52;
    bits -= exponent * (INT64_C(1) << 52);
    double m = 0.0;
    memcpy(&m, &bits, sizeof m);

    const double z = (m - 1.0) / (m + 1.0);
    const double z2 = hr_mul(z, z);
    double series = 1.0 / 19;
    series = hr_mul(series, z2) + 1.0 / 17;
    series = hr_mul(series, z2) + 1.0 / 15;
    series = hr_mul(series, z2) + 1.0 / 13;
    series = hr_mul(series, z2) + 1.0 / 11;
    series = hr_mul(series, z2) + 1.0 / 9;
    series = hr_mul(series, z2) + 1.0 / 7;
    series = hr_mul(series, z2) + 1.0 / 5;
    series = hr_mul(series, z2) + 1.0 / 3;
    series = hr_mul(series, z2) + 1.0;
    const double two_over_ln2 = 2.8853900817779268;
    return (double)exponent + hr_mul(hr_mul(z, series), two_over_ln2);
}

/* e^x within a few ulp. With x = k ln 2 + r and |r| < 0.35, it is 2^k times the series of e^r.
 * The result is 0 below e^-708, so never denormal. */
HR_HD double hr_exp(double x) {
    if (!(x > -708.0)) return x != x ? x : 0.0;
    if (x > 710.0) x = 710.0; /* Overflows all the same. */
    const double rounder = 0x1.8p52;
    const double k = (hr_mul(x, 1.4426950408889634) + rounder) - rounder;
    const double r = (x - hr_mul(k, 0x1.62e42feep-1)) - hr_mul(k, 0x1.a39ef35793c76p-33);
    const double terms[] = {1.0 / 6227020800,
                            1.0 / 479001600,
                            1.0 / 39916800,
                            1.0 / 3628800,
                            1.0 / 362880,
                            1.0 / 40320,
                            1.0 / 5040,
                            1.0 / 720,
                            1.0 / 120,
                            1.0 / 24,
                            1.0 / 6,
                            0.5,
                            1.0,
                            1.0};
    double series = 0.0;
    for (int i = 0; i < HR_COUNT_OF(terms); i++) series = hr_mul(series, r) + terms[i];

    const bool huge = k > 1023.0;
    const int64_t bits = ((int64_t)k + 1023 - huge) * (INT64_C(1) << 52);
    double power = 0.0;
    memcpy(&power, &bits, sizeof power);
    return hr_mul(hr_mul(series, power), huge ? 2.0 : 1.0);
}

HR_HD double hr_log(double x) { return hr_mul(hr_log2(x), 0.6931471805599453); }
