/* The container of a model file: named arrays in safetensors' layout, ended by a checksum.
 * docs/model-file.md is its specification. */
#pragma once

#include "core/arrays.h"
#include "io/file.h"
#include "io/output.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "arrays are stored as they lie in memory");

#define HR_FILE_FORMAT "hedgerow"
#define HR_FILE_METADATA "__metadata__"
#define HR_FILE_CHECKSUM "checksum"

/* How every header that we write begins. It tells a broken model from some other file. */
#define HR_FILE_SIGNATURE "{\"" HR_FILE_METADATA "\":{\"format\":\"" HR_FILE_FORMAT "\""

enum {
    HR_FILE_VERSION = 1,
    HR_FILE_LENGTH_BYTES = 8, /* The header's length, which the file starts with. */
    HR_FILE_CHECKSUM_BYTES = 4,

    /* A header has under 100 bytes for each array, and no model has 100 of those. */
    HR_FILE_LONGEST_HEADER = 1 << 18,
};

/* safetensors' name for a type, or NULL past the last one that a file can hold. */
static inline const char *hr_file_dtype_name(int dtype) {
    static const char *const names[] = {
        [HR_F32] = "F32", [HR_F64] = "F64", [HR_I32] = "I32", [HR_I64] = "I64", [HR_U8] = "U8"};
    return dtype < HR_COUNT_OF(names) ? names[dtype] : NULL;
}

/* The bytes of a file, as pieces that point into it and into the arrays it was made of. */
typedef struct hr_file_image {
    hr_piece *pieces;
    int64_t n_pieces, size;
    char *header;
    uint32_t checksum; /* Set by hr_file_image_seal(). */
} hr_file_image;

/* Lays out the arrays of sets that end in NULL. The caller clears `image`, even on failure. */
hr_status hr_file_image_make(hr_context *ctx, const hr_arrays *const *sets, hr_file_image *image);
void hr_file_image_seal(hr_file_image *image);
void hr_file_image_clear(hr_context *ctx, hr_file_image *image);

/* A file being loaded: all of it in `bytes`, or as much as has been needed of `file`. */
typedef struct hr_file_source {
    const char *name;
    hr_file *file; /* NULL if there is no more to read. */
    hr_bytes bytes;
} hr_file_source;

/* Receives an array whose values may be unaligned, and last only until it returns. */
typedef hr_status (*hr_file_visitor)(hr_context *ctx, const hr_array *array, void *user);

/* Checks that the source is a whole, undamaged file of a known version, then visits its arrays
 * in the order they were saved in. */
hr_status hr_file_visit(hr_context *ctx, hr_file_source *source, hr_file_visitor visit, void *user);
