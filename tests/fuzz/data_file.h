/* An input as a data file. Its first line has a byte for each of the reader's settings. Then come
 * the file and, after two form feeds, a file of labels, weights or groups. */
#pragma once

#include "fuzz/fuzzer.h"

typedef struct data_format {
    const char *name;
    /* To choose from, as "header=false", and ended by NULL. "labels" names the second file. */
    const char *const *settings;
    bool is_text; /* The first vertical tab may then stand for enough spaces to end a slice. */
} data_format;

typedef struct data_file {
    const char *path;
    hr_options *options;
    int64_t size;
    int64_t cut; /* A place in the file, which varies with its contents. */
} data_file;

data_file data_file_of(hr_context *ctx, const data_format *format, blob input);

/* `settings` is as "header=false labels". */
void sow_data(hr_context *ctx, const data_format *format, const char *settings, blob data,
              blob side);

/* The whole file, or NULL if it is refused. In chunks, or as two byte ranges, it must give the same
 * rows. */
const hr_data *read_every_way(hr_context *ctx, const data_file *file);
