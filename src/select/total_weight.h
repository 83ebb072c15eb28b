/* The sum of row weights that a score is divided by. */
#pragma once

#include <math.h>

#include "core/context.h"

/* Refuses one by which no mean can be taken. */
static inline hr_status hr_check_total_weight(hr_context *ctx, double total) {
    if (isinf(total)) return hr_fail(ctx, HR_ERR_NUMERIC, "the sum of the row weights overflows");
    if (total == 0.0) return hr_fail(ctx, HR_ERR_DATA, "every row to score has a weight of 0");
    return HR_OK;
}
