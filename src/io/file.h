/* Reading a file or a pipe, in a way that an interrupt can always stop. */
#pragma once

#include "io/bytes.h"

enum { HR_UNKNOWN = -1 };

/* All zeros is a closed file. */
typedef struct hr_file {
    char *name; /* As messages call it. */
    int fd;
    bool owns_fd, at_end;
    int64_t size;   /* Of a regular file, which can also seek; else HR_UNKNOWN. */
    int64_t offset; /* Of the next byte. Both count from where the file was when opened. */
} hr_file;

/* The caller closes `file`, which starts as all zeros, even on failure. */
hr_status hr_file_open(hr_context *ctx, const char *path, hr_file *file);
hr_status hr_file_open_stdin(hr_context *ctx, hr_file *file);
void hr_file_close(hr_file *file);

/* Appends to `bytes` until it holds `wanted` in all, or the file ends. Reports progress. */
hr_status hr_file_fill(hr_context *ctx, hr_file *file, hr_bytes *bytes, int64_t wanted);

hr_status hr_file_seek(hr_context *ctx, hr_file *file, int64_t offset);

/* HR_ERR_IO, explained as "cannot VERB NAME" and the cause in errno. */
hr_status hr_file_fail(hr_context *ctx, const char *verb, const char *name);
