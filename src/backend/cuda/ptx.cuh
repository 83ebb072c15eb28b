/* The instructions that differ between GPU generations, each with its form for sm_75. */
#pragma once

#include <stdint.h>

enum { WARP = 32 };
constexpr unsigned ALL_LANES = 0xffffffffU;

__device__ inline int hr_warp_max(int value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, value);
#else
    for (int step = WARP / 2; step > 0; step /= 2)
        value = max(value, __shfl_xor_sync(ALL_LANES, value, step));
    return value;
#endif
}

__device__ inline int hr_warp_sum(int value) {
#if __CUDA_ARCH__ >= 800
    return (int)__reduce_add_sync(ALL_LANES, (unsigned)value);
#else
    for (int step = WARP / 2; step > 0; step /= 2) value += __shfl_xor_sync(ALL_LANES, value, step);
    return value;
#endif
}

/* Loads that the compiler issues where they stand, and not just before their values are needed. */
__device__ inline float hr_load_now(const float *global) {
    float v;
    asm volatile("ld.relaxed.cta.global.f32 %0, [%1];" : "=f"(v) : "l"(global));
    return v;
}

__device__ inline double hr_load_now(const double *global) {
    double v;
    asm volatile("ld.relaxed.cta.global.f64 %0, [%1];" : "=d"(v) : "l"(global));
    return v;
}

__device__ inline void hr_load_now(const float *global, float (&v)[4]) {
    asm volatile("ld.relaxed.cta.global.v4.f32 {%0,%1,%2,%3}, [%4];"
                 : "=f"(v[0]), "=f"(v[1]), "=f"(v[2]), "=f"(v[3])
                 : "l"(global));
}

__device__ inline void hr_load_now(const double *global, double (&v)[2]) {
    asm volatile("ld.relaxed.cta.global.v2.f64 {%0,%1}, [%2];"
                 : "=d"(v[0]), "=d"(v[1])
                 : "l"(global));
}

/* __syncthreads() for warps that play different parts, and so reach it in different places. */
__device__ inline void hr_meet() { asm volatile("bar.sync 1, %0;" ::"r"(blockDim.x) : "memory"); }

/* Starts a copy of 16 bytes to shared memory. Copies are committed in groups. */
__device__ inline void hr_copy_start(uint4 *shared, const uint4 *global) {
#if __CUDA_ARCH__ >= 800
    const unsigned address = (unsigned)__cvta_generic_to_shared(shared);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(global)
                 : "memory");
#else
    *shared = __ldg(global);
#endif
}

__device__ inline void hr_copy_commit() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/* Waits for all of this thread's groups but the newest N_PENDING. */
template <int N_PENDING> __device__ inline void hr_copy_wait() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(N_PENDING) : "memory");
#endif
}

/* Loads four 8 x 8 matrices of halves; lanes 8m to 8m + 7 point at the rows of matrix m. */
__device__ inline uint4 hr_load_matrices(const uint4 *shared_row) {
    uint4 m;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w)
                 : "r"((unsigned)__cvta_generic_to_shared(shared_row))
                 : "memory");
    return m;
}

__device__ inline float4 hr_mma_k8(unsigned a0, unsigned a1, unsigned b, float4 c) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)
        : "r"(a0), "r"(a1), "r"(b));
    return c;
}

/* c + a b' on the tensor cores, for a warp's 16 x 16 halves a and 8 x 16 halves b. */
__device__ inline float4 hr_mma(uint4 a, unsigned b0, unsigned b1, float4 c) {
#if __CUDA_ARCH__ >= 800
    float4 d;
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%10,%11,%12,%13};"
        : "=f"(d.x), "=f"(d.y), "=f"(d.z), "=f"(d.w)
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1), "f"(c.x), "f"(c.y), "f"(c.z),
          "f"(c.w));
    return d;
#else
    return hr_mma_k8(a.z, a.w, b1, hr_mma_k8(a.x, a.y, b0, c));
#endif
}

/* One instruction each, good to about 2 ulp, with tiny values flushed to zero. */
__device__ inline float hr_fast_exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ inline float hr_reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ inline double hr_reciprocal(double x) { return __drcp_rn(x); }
