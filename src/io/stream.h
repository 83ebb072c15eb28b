/* The contents of a data file, decompressed if its name says so. */
#pragma once

#include "io/codec.h"
#include "io/file.h"

#define HR_NPY_MAGIC "\x93NUMPY"

/* All zeros is a closed stream. */
typedef struct hr_stream {
    hr_file file;
    const hr_codec *codec; /* NULL for a plain file. */
    void *state;
    int64_t most_window; /* The bytes of past output that the codec may keep. */
    bool started;        /* Whether `state` is inside a compressed stream. */
    hr_bytes packed;
    int64_t n_unpacked; /* How much of `packed` the codec has taken. */
} hr_stream;

/* `path` "-" is standard input. The caller closes `stream`, even on failure. */
hr_status hr_stream_open(hr_context *ctx, const char *path, hr_stream *stream);
void hr_stream_close(hr_stream *stream);

/* Appends to `bytes` until it holds `wanted` in all; fewer mean that the contents have ended. */
hr_status hr_stream_fill(hr_context *ctx, hr_stream *stream, hr_bytes *bytes, int64_t wanted);

/* Whether `stream->file` has a size, can seek, and holds the contents as they are. */
bool hr_stream_is_plain_file(const hr_stream *stream);

/* Whether the name ends in `suffix`, apart from that of its compression. */
bool hr_stream_is_named(const hr_stream *stream, const char *suffix);

/* For contents that cannot be read: if their first bytes are those of a compressed file or an
 * archive, fails with that as the cause. */
hr_status hr_stream_refuse_packed(hr_context *ctx, const hr_stream *stream, const hr_bytes *head);
