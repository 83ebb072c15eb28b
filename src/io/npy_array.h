/* The one array in a .npy file, as numpy.lib.format lays it out. */
#pragma once

#include "io/stream.h"
#include "io/token.h"

typedef struct hr_npy {
    hr_stream *stream;

    hr_quoted descr; /* The dtype as written, such as '<f8'. */
    char kind;       /* NumPy's letter: one of "fiub" for numbers, or of "US" for strings. */
    int64_t item_size;
    bool big_endian, fortran_order;

    int64_t n_dims;
    int64_t n_rows, n_cols; /* The first size, and the product of the others. */

    int64_t start, size; /* The offset of the values, and their bytes. */
    int64_t n_read;      /* How many of those lie behind the stream. */
} hr_npy;

static inline bool hr_npy_is_text(const hr_npy *npy) {
    return npy->kind == 'U' || npy->kind == 'S';
}

/* Reads the header of a stream, which it borrows, and refuses other dtypes than the above. */
hr_status hr_npy_open(hr_context *ctx, hr_stream *stream, hr_npy *npy);

/* Appends `n` bytes of values, from `offset` among them. Only a plain file can leave its order.
 * With the last of them it checks that the file ends there. */
hr_status hr_npy_read(hr_context *ctx, hr_npy *npy, int64_t offset, int64_t n, hr_bytes *bytes);

/* HR_F32 if that holds every value of the array's numeric type, else HR_F64. */
hr_dtype hr_npy_real_type(const hr_npy *npy);

/* Turns a buffer of the array's numbers into one of `dtype`, in place where they are as wide. */
hr_status hr_npy_to_real(hr_context *ctx, const hr_npy *npy, hr_dtype dtype, hr_bytes *bytes);
