/* The data sets of one split. */
#include "model/trial_rows.h"

#include "core/context.h"
#include "core/memory.h"
#include "data/take.h"
#include "svm/precomputed.h"

enum { BLOCK_ROWS = 256 };

/* Gives `view`, which is of these `rows`, their kernel values with the training rows. */
static hr_status cut_kernel(hr_context *ctx, const hr_matrix *kernel, const hr_row_split *split,
                            const int64_t *rows, hr_data *view) {
    const int64_t n_rows = view->matrix.n_rows;
    const int64_t width = split->n_train;
    const hr_dtype dtype = kernel->dtype;
    hr_status status = HR_OK;
    void *block = NULL;
    HR_TRY(hr_alloc(ctx, BLOCK_ROWS * kernel->n_cols, hr_dtype_size(dtype), false, &block));
    HR_TRY(hr_alloc(ctx, hr_product(n_rows, width), hr_dtype_size(dtype), false, &view->owned[1]));
    for (int64_t first = 0; first < n_rows; first += BLOCK_ROWS) {
        const int64_t n = hr_min(BLOCK_ROWS, n_rows - first);
        HR_TRY(hr_poll(ctx));
        HR_TRY(hr_matrix_take(ctx, kernel, rows + first, n, block));
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < width; j++)
                hr_set_real(view->owned[1], dtype, (first + i) * width + j,
                            hr_real_at(block, dtype, i * kernel->n_cols + split->train[j]));
    }
    view->matrix = (hr_matrix){.n_rows = n_rows,
                               .n_cols = width,
                               .layout = HR_DENSE,
                               .dtype = dtype,
                               .values = view->owned[1],
                               .row_stride = width,
                               .col_stride = 1,
                               .gpu = HR_ON_HOST};
    view->text_columns = (hr_text_columns){0};
    hr_strings_clear(&view->names);
done:
    hr_free(ctx, block);
    return status;
}

hr_status hr_split_take(hr_context *ctx, const hr_data *data, const hr_row_split *split,
                        bool pairwise, hr_data **train, hr_data **test) {
    HR_CHECK(hr_data_view(ctx, data, split->train, split->n_train, train));
    HR_CHECK(hr_data_view(ctx, data, split->test, split->n_test, test));
    if (!pairwise) return HR_OK;
    hr_status status = HR_OK;
    hr_precomputed kernel = {0};
    HR_TRY(hr_precomputed_for_training(ctx, data, &kernel));
    HR_TRY(cut_kernel(ctx, &kernel.matrix, split, split->train, *train));
    HR_TRY(cut_kernel(ctx, &kernel.matrix, split, split->test, *test));
done:
    hr_precomputed_clear(ctx, &kernel);
    return status;
}
