/* What a file format supplies to the reader. A new one is a row in reader.c's table, a word of
 * the option `format`, and these three functions. */
#pragma once

#include "data/data.h"
#include "io/faults.h"
#include "io/reader_options.h"
#include "io/text.h"

typedef struct hr_input {
    hr_stream stream;
    int64_t byte_start, byte_end; /* Only rows that start in this range are read. */
    int64_t next_row;             /* Counted in the whole file, as is the following. */
    int64_t n_rows;               /* HR_UNKNOWN until the format knows. */
    bool is_part;                 /* Then the range may be of bytes that are unpacked or recoded. */
    hr_text *text;                /* That the format reads. Without one, it sets the next two: */
    int64_t offset, n_bytes;      /* where the next row starts, and the last one ends. */
    hr_faults faults;
    bool lists_faults; /* Whether a format that can is to go on after one. */
    void *state;       /* The format's own. */
} hr_input;

static inline bool hr_input_is_ranged(const hr_input *input) {
    return input->byte_start > 0 || input->byte_end < INT64_MAX;
}

/* For a format of text: opens the input in the encoding of the options. */
hr_status hr_input_open_text(hr_context *ctx, const hr_options *options, hr_input *input,
                             hr_text *text);

typedef struct hr_format {
    const char *suffix; /* Which chooses this format if the option does not. */
    /* Sets `state`, and goes to the first row of the range. It may not keep `options`. */
    hr_status (*open)(hr_context *ctx, const hr_options *options, hr_input *input);
    /* Puts the rows of about `size` more bytes in an empty data set; no rows mean the end. */
    hr_status (*read)(hr_context *ctx, hr_input *input, int64_t size, hr_data *chunk);
    void (*close)(void *state); /* Also after a failed open. */
} hr_format;

extern const hr_format hr_libsvm_format, hr_npy_format, hr_csv_format, hr_tsv_format;
