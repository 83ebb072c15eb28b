/* Turning NumPy's numeric types into float or double. */
#include <math.h>
#include <string.h>

#include "core/context.h"
#include "core/memory.h"
#include "io/npy_array.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "only big-endian items are swapped");

enum {
    ROUND = 1 << 22, /* Items between polls of the context. */
    WORTH_THREADS = 1 << 15,
};

/* IEEE binary16: a sign, 5 bits of exponent and 10 of fraction. */
static double half_value(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 0x1f);
    const double fraction = (double)(bits & 0x3ff);
    double magnitude = fraction * 0x1p-24;
    if (exponent == 0x1f) magnitude = fraction == 0 ? INFINITY : NAN;
    else if (exponent > 0) magnitude = (fraction + 0x1p10) * 0x1p-25 * (1 << exponent);
    return bits >> 15 ? -magnitude : magnitude;
}

static inline double item_value(const char *item, char kind, int size, bool big_endian) {
    union {
        uint64_t bits;
        double f64;
        float f32;
    } raw = {0};
    memcpy(&raw.bits, item, size);
    const int n_spare = 64 - 8 * size;
    if (big_endian) raw.bits = __builtin_bswap64(raw.bits) >> n_spare;

    if (kind == 'b') return raw.bits != 0;
    if (kind == 'u') return (double)raw.bits;
    if (kind == 'i') return (double)((int64_t)(raw.bits << n_spare) >> n_spare);
    if (size == 2) return half_value(raw.bits);
    return size == 4 ? raw.f32 : raw.f64;
}

static double value_at(const hr_npy *npy, const char *items, int64_t i) {
    /* With a constant size, the copy above is one load. */
    switch (npy->item_size) {
    case 1: return item_value(items + i, npy->kind, 1, false);
    case 2: return item_value(items + 2 * i, npy->kind, 2, npy->big_endian);
    case 4: return item_value(items + 4 * i, npy->kind, 4, npy->big_endian);
    default: return item_value(items + 8 * i, npy->kind, 8, npy->big_endian);
    }
}

static hr_status convert(hr_context *ctx, const hr_npy *npy, const char *items, int64_t n,
                         hr_dtype dtype, void *out) {
    for (int64_t first = 0; first < n; first += ROUND) {
        HR_CHECK(hr_poll(ctx));
        const int64_t last = hr_min(first + ROUND, n);
#pragma omp parallel for num_threads(hr_threads(ctx)) if (last - first > WORTH_THREADS)
        for (int64_t i = first; i < last; i++) {
            const double value = value_at(npy, items, i);
            if (dtype == HR_F32) ((float *)out)[i] = (float)value;
            else ((double *)out)[i] = value;
        }
    }
    return HR_OK;
}

hr_dtype hr_npy_real_type(const hr_npy *npy) {
    return npy->item_size <= (npy->kind == 'f' ? 4 : 2) ? HR_F32 : HR_F64;
}

hr_status hr_npy_to_real(hr_context *ctx, const hr_npy *npy, hr_dtype dtype, hr_bytes *bytes) {
    const int64_t n = bytes->size / npy->item_size;
    const int64_t width = hr_dtype_size(dtype);
    if (width == npy->item_size) {
        if (npy->kind == 'f' && !npy->big_endian) return HR_OK;
        return convert(ctx, npy, bytes->data, n, dtype, bytes->data);
    }
    char *wider = NULL;
    HR_CHECK(hr_alloc(ctx, n, width, false, &wider));
    const hr_status status = convert(ctx, npy, bytes->data, n, dtype, wider);
    hr_free(ctx, bytes->data);
    *bytes = (hr_bytes){wider, n * width, n * width};
    return status;
}
