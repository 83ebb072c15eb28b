/* A stream as blocks of whole lines in UTF-8. */
#pragma once

#include <iconv.h>

#include "io/line.h"
#include "io/stream.h"

/* All zeros is closed. */
typedef struct hr_text {
    hr_stream *stream;
    int64_t line;   /* Of the next block, from 1. Whoever takes a block adds its lines. */
    int64_t offset; /* Of the next block, in bytes of UTF-8. */

    hr_bytes buffer;
    int64_t n_taken; /* The bytes of `buffer` that the last block held. */
    bool at_end;     /* Whether `buffer` reaches to the end of the stream. */

    char *encoding; /* NULL for UTF-8, which needs neither of the following. */
    iconv_t converter;
    hr_bytes encoded;
} hr_text;

/* Borrows `stream`. The caller closes `text`, even on failure. */
hr_status hr_text_open(hr_context *ctx, hr_stream *stream, const char *encoding, hr_text *text);
void hr_text_close(hr_text *text);

/* Gives the lines that start within the next `size` bytes, from 1 to HR_LONGEST_LINE; none at the
 * end. Every line has its end, and all last until the next call. */
hr_status hr_text_next(hr_context *ctx, hr_text *text, int64_t size, hr_token *lines);

/* Makes the last `n` bytes of the last block, which are whole lines, the start of the next. */
void hr_text_give_back(hr_text *text, int64_t n);

/* Threads share a block as slices. This size keeps it in their caches, and within `max_memory`. */
enum { HR_SLICE_BYTES = 1 << 16, HR_MAX_SLICES = 256 };
int64_t hr_text_block_bytes(const hr_context *ctx);

bool hr_text_is_over(const hr_text *text);

/* For a token of the last block that cannot be read: if it is not text at all, fails with why. */
hr_status hr_text_refuse_binary(hr_context *ctx, const hr_text *text, int64_t line, hr_token token);
