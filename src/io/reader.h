/* Reading a file, for the library's own use. */
#pragma once

#include "io/faults.h"

/* As hr_data_read(). Given `faults`, which the caller clears, a table is read on past them:
 * they are listed there, and their cells are gaps. */
hr_status hr_read_whole(hr_context *ctx, const char *path, const hr_options *options,
                        hr_faults *faults, hr_data **data);

/* As hr_reader_open(), and it can go on past faults in the same way. Unless `part` is NULL, it
 * reads only the rows that start within those bytes, counted unpacked and in UTF-8. */
hr_status hr_reader_start(hr_context *ctx, const char *path, const hr_options *options,
                          const hr_span *part, bool lists_faults, hr_reader **reader);

/* Reads the rows of about `size` bytes. At the end it gives a data set without rows. */
hr_status hr_reader_take(hr_context *ctx, hr_reader *reader, int64_t size, hr_data **chunk);

/* Where, in such bytes, the next row starts and the last one ends. Finding the end may use the
 * reader up. */
int64_t hr_reader_offset(const hr_reader *reader);
hr_status hr_reader_find_end(hr_context *ctx, hr_reader *reader, int64_t *end);
