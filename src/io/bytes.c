/* A buffer that grows as input arrives. */
#include "io/bytes.h"

#include <string.h>

#include "core/memory.h"

enum { LEAST_GROWTH = 1 << 16 };

hr_status hr_bytes_reserve(hr_context *ctx, hr_bytes *bytes, int64_t capacity) {
    if (capacity <= bytes->capacity) return HR_OK;
    HR_CHECK(HR_RESIZE(ctx, &bytes->data, capacity));
    bytes->capacity = capacity;
    return HR_OK;
}

hr_status hr_bytes_make_room(hr_context *ctx, hr_bytes *bytes, int64_t wanted, int64_t expected) {
    if (bytes->size < bytes->capacity) return HR_OK;
    const int64_t growth = expected > 0 ? expected : hr_max(bytes->size, LEAST_GROWTH);
    return hr_bytes_reserve(ctx, bytes, bytes->size + hr_min(growth, wanted - bytes->size));
}

void hr_bytes_drop(hr_bytes *bytes, int64_t n) {
    if (n == 0) return;
    bytes->size -= n;
    memmove(bytes->data, bytes->data + n, bytes->size);
}

bool hr_bytes_start_with(const hr_bytes *bytes, const char *prefix) {
    const int64_t length = (int64_t)strlen(prefix);
    return bytes->size >= length && memcmp(bytes->data, prefix, length) == 0;
}
