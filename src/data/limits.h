/* The most rows, columns or classes that a learner takes. */
#pragma once

#include "core/context.h"

/* Where each pair of classes is a problem of its own: 33.5 million of them. */
enum { HR_MOST_PAIRED_CLASSES = 1 << 13 };

/* HR_ERR_UNSUPPORTED, in words such as "a forest takes at most 9 columns", if n exceeds `most`. */
static inline hr_status hr_check_count(hr_context *ctx, const char *learner, const char *what,
                                       int64_t n, int64_t most) {
    if (n <= most) return HR_OK;
    return hr_fail(ctx, HR_ERR_UNSUPPORTED,
                   "%s takes at most %" PRId64 " %s, and there are %" PRId64, learner, most, what,
                   n);
}
