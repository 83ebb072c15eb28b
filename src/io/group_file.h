/* The groups of rows, from text or from a file of their own in the formats of a label file. */
#pragma once

#include "io/label_file.h"
#include "io/token.h"

/* The same in every chunk and range: a whole number itself, and other text by a 63-bit hash. */
int64_t hr_group_of(hr_token text);

/* Reads and checks all of the file. The caller clears `groups`, even on failure. */
hr_status hr_group_file_read(hr_context *ctx, const char *path, const char *encoding,
                             hr_label_file *groups);

/* Gives a chunk the groups of its rows, which must exist, in place of any that it has. */
hr_status hr_group_file_attach(hr_context *ctx, const hr_label_file *groups, hr_data *chunk);
