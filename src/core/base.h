/* The vocabulary of every source file; valid as C17 and as CUDA. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hedgerow.h"

/* A formula that both back ends compile. */
#ifdef __CUDACC__
#define HR_HD static inline __host__ __device__
#else
#define HR_HD static inline
#endif

#define HR_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define HR_COUNT_OF(array) ((int64_t)(sizeof(array) / sizeof *(array)))

/* Entries [first, last) of a CSR matrix. */
typedef struct hr_span {
    int64_t first, last;
} hr_span;

/* On failure, sets the local `status` and goes to `done`, where the function releases things. */
#define HR_TRY(call)                                                                               \
    do {                                                                                           \
        status = (call);                                                                           \
        if (status != HR_OK) goto done;                                                            \
    } while (0)

/* On failure, returns: for functions that hold nothing. */
#define HR_CHECK(call)                                                                             \
    do {                                                                                           \
        const hr_status checked_ = (call);                                                         \
        if (checked_ != HR_OK) return checked_;                                                    \
    } while (0)

HR_HD int64_t hr_min(int64_t a, int64_t b) { return a < b ? a : b; }
HR_HD int64_t hr_max(int64_t a, int64_t b) { return a > b ? a : b; }
HR_HD int64_t hr_ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
HR_HD int64_t hr_round_up(int64_t a, int64_t b) { return hr_ceil_div(a, b) * b; }

/* a * b for counts, saturating, so that an absurd size is refused instead of wrapping. */
HR_HD int64_t hr_product(int64_t a, int64_t b) {
    return b != 0 && a > INT64_MAX / b ? INT64_MAX : a * b;
}

HR_HD int64_t hr_dtype_size(hr_dtype dtype) {
    return dtype == HR_U8 ? 1 : dtype == HR_F32 || dtype == HR_I32 ? 4 : 8;
}

/* Element i of an HR_F32 or HR_F64 array. */
HR_HD double hr_real_at(const void *values, hr_dtype dtype, int64_t i) {
    return dtype == HR_F32 ? ((const float *)values)[i] : ((const double *)values)[i];
}

HR_HD void hr_set_real(void *values, hr_dtype dtype, int64_t i, double value) {
    if (dtype == HR_F32) ((float *)values)[i] = (float)value;
    else ((double *)values)[i] = value;
}

/* Element i of an HR_I32 or HR_I64 array. */
HR_HD int64_t hr_index_at(const void *values, hr_dtype dtype, int64_t i) {
    return dtype == HR_I32 ? ((const int32_t *)values)[i] : ((const int64_t *)values)[i];
}
