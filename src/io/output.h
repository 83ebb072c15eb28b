/* Writing a file so that a failure never costs the one it replaces. */
#pragma once

#include "core/base.h"

typedef struct hr_piece {
    const void *bytes;
    int64_t size;
} hr_piece;

/* Makes `path` hold the pieces, end to end. A regular file is written under a temporary name,
 * synced and renamed; it keeps its mode, and symbolic links to it stay links. Anything else, such
 * as a pipe or /dev/stdout, is written in place. */
hr_status hr_output_write(hr_context *ctx, const char *path, const hr_piece *pieces,
                          int64_t n_pieces);
