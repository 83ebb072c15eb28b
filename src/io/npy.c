/* Reading a .npy file as a dense matrix, in the order that it is stored in. */
#include <stdlib.h>

#include "core/context.h"
#include "core/memory.h"
#include "io/format.h"
#include "io/npy_array.h"

static int64_t row_bytes(const hr_npy *npy) { return npy->n_cols * npy->item_size; }

/* How many rows start before a byte of the file. Fortran order is shared out as if it were C's. */
static int64_t rows_before(const hr_npy *npy, int64_t offset) {
    return hr_ceil_div(hr_min(hr_max(offset - npy->start, 0), npy->size), row_bytes(npy));
}

static hr_status check_matrix(hr_context *ctx, const hr_npy *npy) {
    const char *name = npy->stream->file.name;
    if (hr_npy_is_text(npy))
        return hr_fail(ctx, HR_ERR_DATA, "%s holds strings (dtype %s), but features are numbers",
                       name, npy->descr.text);
    if (npy->n_dims != 2)
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s is %" PRId64 "-dimensional, but data is rows x columns; "
                       "x.reshape(len(x), -1) gives that",
                       name, npy->n_dims);
    if (npy->size == 0)
        return hr_fail(ctx, HR_ERR_DATA, "%s has no %s", name, npy->n_rows ? "columns" : "rows");
    return HR_OK;
}

static hr_status npy_open(hr_context *ctx, const hr_options *options, hr_input *input) {
    (void)options;
    hr_npy *npy = NULL;
    HR_CHECK(HR_ALLOC(ctx, &npy, 1));
    input->state = npy;
    HR_CHECK(hr_npy_open(ctx, &input->stream, npy));
    HR_CHECK(check_matrix(ctx, npy));
    input->n_rows = npy->n_rows;
    input->next_row = rows_before(npy, input->byte_start);
    input->offset = npy->start + input->next_row * row_bytes(npy);
    input->n_bytes = npy->start + npy->size;
    return HR_OK;
}

static hr_status read_rows(hr_context *ctx, hr_npy *npy, int64_t first, int64_t n_rows,
                           hr_bytes *bytes) {
    const int64_t size = n_rows * row_bytes(npy);
    if (hr_stream_is_plain_file(npy->stream)) {
        /* The size is borne out, so the values can go straight to their final, aligned home. */
        HR_CHECK(HR_ALLOC(ctx, &bytes->data, size));
        bytes->capacity = size;
    }
    if (n_rows == 0) return HR_OK;
    if (!npy->fortran_order || n_rows == npy->n_rows)
        return hr_npy_read(ctx, npy, first * row_bytes(npy), size, bytes);
    for (int64_t col = 0; col < npy->n_cols; col++)
        HR_CHECK(hr_npy_read(ctx, npy, (col * npy->n_rows + first) * npy->item_size,
                             n_rows * npy->item_size, bytes));
    return HR_OK;
}

static hr_status npy_read(hr_context *ctx, hr_input *input, int64_t size, hr_data *chunk) {
    hr_npy *npy = input->state;
    int64_t n_rows = rows_before(npy, input->byte_end) - input->next_row;
    /* In Fortran order, some of the rows cannot be had without seeking. */
    if (!npy->fortran_order || hr_stream_is_plain_file(npy->stream))
        n_rows = hr_min(n_rows, hr_max(size / row_bytes(npy), 1));

    hr_bytes bytes = {0};
    const hr_dtype dtype = hr_npy_real_type(npy);
    hr_status status = read_rows(ctx, npy, input->next_row, n_rows, &bytes);
    if (status == HR_OK) status = hr_npy_to_real(ctx, npy, dtype, &bytes);
    input->offset += n_rows * row_bytes(npy);
    chunk->owned[0] = bytes.data;
    chunk->matrix = (hr_matrix){.n_rows = n_rows,
                                .n_cols = npy->n_cols,
                                .layout = HR_DENSE,
                                .dtype = dtype,
                                .values = bytes.data,
                                .row_stride = npy->fortran_order ? 1 : npy->n_cols,
                                .col_stride = npy->fortran_order ? n_rows : 1,
                                .gpu = HR_ON_HOST};
    return status;
}

const hr_format hr_npy_format = {".npy", npy_open, npy_read, free};
