/* A stream as blocks of whole lines in UTF-8. */
#include "io/text.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "core/context.h"
#include "core/memory.h"

enum {
    LOOK_AHEAD = 1 << 12, /* Read past a block, in the hope that its last line ends there. */
    LONGEST_LOOK_AHEAD = 1 << 22,
    ENCODED_BYTES = 1 << 16,
    MOST_GROWTH = 12, /* Bytes of UTF-8 for one of any encoding; TSCII is the worst. */
};

hr_status hr_text_open(hr_context *ctx, hr_stream *stream, const char *encoding, hr_text *text) {
    *text = (hr_text){.stream = stream, .line = 1};
    if (strcasecmp(encoding, "UTF-8") == 0 || strcasecmp(encoding, "UTF8") == 0) return HR_OK;
    HR_CHECK(hr_strdup(ctx, encoding, &text->encoding));
    iconv_t converter = iconv_open("UTF-8", encoding);
    /* To iconv, no name at all means the locale's encoding. */
    if ((intptr_t)converter != -1) text->converter = converter;
    if (text->converter && *encoding) return HR_OK;
    return hr_fail(ctx, HR_ERR_OPTION, "encoding %s is unknown; `iconv -l` lists the names",
                   hr_quote(hr_token_of(encoding)).text);
}

void hr_text_close(hr_text *text) {
    if (text->converter) iconv_close(text->converter);
    free(text->encoding);
    free(text->encoded.data);
    free(text->buffer.data);
    *text = (hr_text){0};
}

/* The number of the line that holds position `at` of the buffer. */
static int64_t line_at(const hr_text *text, int64_t at) {
    int64_t line = text->line;
    for (int64_t i = 0; i < at; i++) line += hr_is_line_end(text->buffer.data + i);
    return line;
}

/* Fails at the bytes that follow the buffer, which the converter did not accept. */
static hr_status refuse_encoded(hr_context *ctx, const hr_text *text) {
    const hr_bytes *buffer = &text->buffer;
    buffer->data[buffer->size] = '\0';
    const hr_token bad = {text->encoded.data, text->encoded.data + hr_min(text->encoded.size, 4)};
    return hr_fail(
        ctx, HR_ERR_DATA, "%s, line %" PRId64 ": %s is not %s text; check the option encoding",
        text->stream->file.name, line_at(text, buffer->size), hr_quote(bad).text, text->encoding);
}

static hr_status convert_some(hr_context *ctx, hr_text *text) {
    hr_bytes *buffer = &text->buffer;
    hr_bytes *encoded = &text->encoded;
    HR_CHECK(hr_stream_fill(ctx, text->stream, encoded, ENCODED_BYTES));
    text->at_end = encoded->size < ENCODED_BYTES;
    const int64_t room = MOST_GROWTH * ENCODED_BYTES;
    if (buffer->capacity - buffer->size <= room)
        HR_CHECK(hr_bytes_reserve(ctx, buffer, buffer->size + 2 * room));

    char *in = encoded->data;
    char *out = buffer->data + buffer->size;
    size_t n_in = encoded->size;
    size_t n_out = room;
    const bool stopped = iconv(text->converter, &in, &n_in, &out, &n_out) == (size_t)-1;
    /* EINVAL is a character cut in two, whose rest may be still to come. */
    const bool invalid = stopped && (errno != EINVAL || text->at_end);
    /* Encodings with combining marks hold back their last character. */
    if (text->at_end) iconv(text->converter, NULL, NULL, &out, &n_out);
    buffer->size = out - buffer->data;
    hr_bytes_drop(encoded, encoded->size - (int64_t)n_in);
    return invalid ? refuse_encoded(ctx, text) : HR_OK;
}

/* Makes the buffer hold at least `wanted` bytes, or the rest of the text and a line end. */
static hr_status fill(hr_context *ctx, hr_text *text, int64_t wanted) {
    hr_bytes *buffer = &text->buffer;
    while (buffer->size < wanted && !text->at_end) {
        if (text->converter) {
            HR_CHECK(convert_some(ctx, text));
        } else {
            HR_CHECK(hr_stream_fill(ctx, text->stream, buffer, wanted));
            text->at_end = buffer->size < wanted;
        }
    }
    if (text->at_end && buffer->size > 0 && buffer->data[buffer->size - 1] != '\n') {
        HR_CHECK(hr_bytes_reserve(ctx, buffer, buffer->size + 1));
        buffer->data[buffer->size++] = '\n';
    }
    return HR_OK;
}

static hr_status refuse_long_line(hr_context *ctx, const hr_text *text, int64_t start) {
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s, line %" PRId64 ": a line may have at most %d bytes, and this one has more",
                   text->stream->file.name, line_at(text, start), HR_LONGEST_LINE);
}

/* Gives the length of the buffer up to the first line end at or after position `at`. */
static hr_status find_cut(hr_context *ctx, hr_text *text, int64_t at, int64_t *length) {
    const hr_bytes *buffer = &text->buffer;
    HR_CHECK(fill(ctx, text, at + LOOK_AHEAD));
    at = hr_min(at, buffer->size - 1);
    int64_t start = at;
    while (start > 0 && !hr_is_line_end(buffer->data + start - 1)) start--;
    for (int64_t ahead = LOOK_AHEAD;; ahead = hr_min(2 * ahead, LONGEST_LOOK_AHEAD)) {
        HR_CHECK(fill(ctx, text, at + ahead));
        /* Not the last byte: if it is a CR, an LF may follow. */
        while (at < buffer->size - 1 && !hr_is_line_end(buffer->data + at)) at++;
        if (at - start >= HR_LONGEST_LINE) return refuse_long_line(ctx, text, start);
        if (at < buffer->size - 1 || text->at_end) break;
    }
    *length = at + 1;
    return HR_OK;
}

hr_status hr_text_next(hr_context *ctx, hr_text *text, int64_t size, hr_token *lines) {
    HR_CHECK(hr_poll(ctx));
    hr_bytes_drop(&text->buffer, text->n_taken);
    text->n_taken = 0;
    HR_CHECK(find_cut(ctx, text, size - 1, &text->n_taken));
    *lines = (hr_token){text->buffer.data, text->buffer.data + text->n_taken};
    text->offset += text->n_taken;
    return HR_OK;
}

void hr_text_give_back(hr_text *text, int64_t n) {
    text->n_taken -= n;
    text->offset -= n;
}

int64_t hr_text_block_bytes(const hr_context *ctx) {
    /* Threads meet twice for each block, and on a busy machine that costs time slices. */
    enum { SLICES_PER_THREAD = 64, CAP_PER_BLOCK_BYTE = 64 };
    int64_t n_slices = hr_min(SLICES_PER_THREAD * hr_threads(ctx), HR_MAX_SLICES);
    const int64_t cap = hr_memory_cap(ctx);
    if (cap > 0) n_slices = hr_min(n_slices, hr_ceil_div(cap, CAP_PER_BLOCK_BYTE * HR_SLICE_BYTES));
    return n_slices * HR_SLICE_BYTES;
}

bool hr_text_is_over(const hr_text *text) {
    return text->at_end && text->n_taken == text->buffer.size;
}

hr_status hr_text_refuse_binary(hr_context *ctx, const hr_text *text, int64_t line,
                                hr_token token) {
    if (hr_token_is_text(token)) return HR_OK;
    const char *name = text->stream->file.name;
    const hr_bytes head = text->offset == text->n_taken ? text->buffer : (hr_bytes){0};
    HR_CHECK(hr_stream_refuse_packed(ctx, text->stream, &head));
    if (hr_bytes_start_with(&head, HR_NPY_MAGIC))
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s is a NumPy array and not text; end its name in .npy or, for data, set "
                       "the option format to npy",
                       name);
    if (hr_bytes_start_with(&head, "\xff\xfe") || hr_bytes_start_with(&head, "\xfe\xff"))
        return hr_fail(ctx, HR_ERR_DATA,
                       "%s, line 1: the text begins with the byte-order mark of UTF-16; set the "
                       "option encoding to UTF-16 (--encoding UTF-16), or save the file as UTF-8",
                       name);
    return hr_fail(ctx, HR_ERR_DATA,
                   "%s, line %" PRId64 ": %s is not %s text; if the file is text, set the option "
                   "encoding (--encoding CP1252 or UTF-16LE, for example)",
                   name, line, hr_quote(token).text, text->encoding ? text->encoding : "UTF-8");
}
