/* Arrays in the memory of GPU 0, which last until the test ends. */
#pragma once

#include "support/sample.h"

void *gpu_copy(const void *values, size_t size);
void gpu_read(void *to, const void *from, size_t size);

/* As sample_dense(), over a copy there. */
hr_data *rows_on_gpu(hr_context *ctx, const sample *s);
