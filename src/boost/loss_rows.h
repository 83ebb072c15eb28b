/* What a loss that is worked out on the host takes and gives, for each row of one lane. */
#pragma once

#include "core/memory.h"

typedef struct hr_loss_rows {
    double *y, *score;
    double *loss, *g, *h;
} hr_loss_rows;

/* All are one allocation, which the caller frees as `y`. */
static inline hr_status hr_loss_rows_new(hr_context *ctx, int64_t n, hr_loss_rows *rows) {
    enum { N_ARRAYS = 5 };
    HR_CHECK(HR_ALLOC(ctx, &rows->y, N_ARRAYS * n));
    rows->score = rows->y + n;
    rows->loss = rows->score + n;
    rows->g = rows->loss + n;
    rows->h = rows->g + n;
    return HR_OK;
}
