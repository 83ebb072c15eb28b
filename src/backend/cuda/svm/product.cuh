/* The products of svm/kernel.h, a column at a time, for the kernels that do not use tensor cores.
 */
#pragma once

#include "backend/cuda/ptx.cuh"
#include "backend/cuda/svm/rows.cuh"

template <class Real_> struct hr_dot {
    using Real = Real_;
    static __device__ Real operand(Real x) { return x; }
    static __device__ Real add(Real sum, Real a, Real b) { return fma(a, b, sum); }
};

/* a b / (a + b) is 1 / (1/a + 1/b). With reciprocals as the operands a term is one more of those,
 * and a zero, being infinite, adds nothing. A negative value spoils its row's norm, and is caught.
 */
template <class Real_> struct hr_harmonic {
    using Real = Real_;
    static __device__ Real operand(Real x) { return x < 0 ? (Real)NAN : hr_reciprocal(fabs(x)); }
    static __device__ Real add(Real sum, Real a, Real b) { return sum + hr_reciprocal(a + b); }
};

/* Returns launch(product), where the type of `product` is that of the rows. */
template <class Launch> hr_status hr_with_product(const hr_rows &rows, Launch launch) {
    if (rows.wide) return rows.chi2 ? launch(hr_harmonic<double>()) : launch(hr_dot<double>());
    return rows.chi2 ? launch(hr_harmonic<float>()) : launch(hr_dot<float>());
}

__device__ inline float hr_apply(const hr_kernel &kernel, float sq_a, float sq_b, float product) {
    return hr_kernel_value(kernel, sq_a, sq_b, product);
}

__device__ inline double hr_apply(const hr_kernel &kernel, double sq_a, double sq_b,
                                  double product) {
    return hr_kernel_value_wide(kernel, sq_a, sq_b, product);
}
