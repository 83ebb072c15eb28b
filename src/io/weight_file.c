/* Row weights that come in a file of their own. */
#include "io/weight_file.h"

#include <string.h>

#include "core/context.h"
#include "core/memory.h"

hr_status hr_weight_file_read(hr_context *ctx, const char *path, const char *encoding,
                              hr_label_file *weights) {
    weights->holds_weights = true;
    HR_CHECK(hr_label_file_read(ctx, path, encoding, weights));
    if (weights->n_rows == 0) return HR_OK; /* The reader says how many there should be. */
    if (!weights->target.numbers)
        return hr_fail(ctx, HR_ERR_DATA, "%s holds strings, and weights are numbers",
                       weights->origin.name);
    return hr_weights_check(ctx, &weights->origin, 0, weights->target.numbers, weights->n_rows,
                            false);
}

hr_status hr_weight_file_attach(hr_context *ctx, const hr_label_file *weights, hr_data *chunk) {
    const int64_t n = chunk->matrix.n_rows;
    if (n == 0) return HR_OK;
    HR_CHECK(HR_ALLOC(ctx, &chunk->weights, n));
    memcpy(chunk->weights, weights->target.numbers + chunk->first_row, n * sizeof *chunk->weights);
    return HR_OK;
}
